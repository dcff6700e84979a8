#pragma once

#include "polyhedral/schedule/Part.h"

namespace aclang::polyhedral {

/// A nest in which each iteration of some loops has its own copy of a temporary, in scratch memory.
///
///   for (i) { t = a[i]; ...; b[i] = t; }   =>   for (i) { t[i] = a[i]; ...; b[i] = t[i]; }
///
/// Copies are made only along the dimensions of some array, so they are no larger than it.
struct Expansion {
  Scop scop;
  /// Plan code that allocates the copies.
  ir::Block setup;
  std::vector<ir::Var> expanded;
};

/// Expands all the locals, if they are all numbers. One that ends up in an array lives there.
std::optional<Expansion> expandLocals(const Part &part);

/// Moves into memory the locals that no loop encloses, so that they can cross from one kernel to
/// the next.
Expansion expandOutermostLocals(const Scop &scop);

/// Expands an array of which each iteration of the common loops reads only what it has written.
/// The last iteration's values are copied back.
std::optional<Expansion> expandArrays(const Part &part);

} // namespace aclang::polyhedral
