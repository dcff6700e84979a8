#pragma once

#include "clang-ext/lower/BodyLowering.h"

namespace clang {
class OMPAtomicDirective;
}

namespace aclang::frontend {

/// Lowers the read, write, update, capture and compare forms.
void lowerAtomic(BodyLowering &body, const clang::OMPAtomicDirective &directive);

} // namespace aclang::frontend
