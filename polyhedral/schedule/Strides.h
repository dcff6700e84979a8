#pragma once

#include "ir/Walk.h"
#include "polyhedral/model/Scop.h"

namespace aclang::polyhedral {

enum class Stride : uint8_t { Zero, Unit, Other };

/// How an access moves from one iteration of a loop to the next.
inline Stride strideOf(const Scop &scop, const Access &access, size_t loop) {
  if (access.isLocal)
    return Stride::Zero;
  Polynomial step = access.offset.coefficientOf(scop.loops[loop].atom);
  if (step == static_cast<int64_t>(access.place->type.size()))
    return Stride::Unit;
  return ir::mentions(access.place, scop.loops[loop].counter) ? Stride::Other : Stride::Zero;
}

} // namespace aclang::polyhedral
