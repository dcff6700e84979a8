#pragma once

#include "advisor/Advice.h"

namespace aclang::advisor {

/// Gives the loop a variant for each legal shape, the simplest first, and says why the others are
/// not.
void findShapes(Loop &loop);

/// The loop's region as that shape would have it. Nothing if the loops cannot change places.
std::optional<ir::Region> reshape(const Loop &loop, const Shape &shape);

} // namespace aclang::advisor
