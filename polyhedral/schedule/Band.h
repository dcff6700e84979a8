#pragma once

#include "polyhedral/schedule/Part.h"

namespace aclang::polyhedral {

/// Directions along which no dependence goes back. So a box of them can run as one tile, after the
/// tiles before it in each direction.
///
///   for (t) for (i) a[i] = a[i - 1] + a[i + 1];   =>   t and t + i
struct Band {
  /// By direction and then by statement: an affine function of its counters.
  std::vector<std::vector<Polynomial>> directions;
  /// The first direction is the loop around all statements, and each of its iterations goes over
  /// the same data.
  bool startsWithTime = false;
};

/// Has two directions or more.
std::optional<Band> findBand(const Part &part);

} // namespace aclang::polyhedral
