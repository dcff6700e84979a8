#pragma once

#include "polyhedral/parallel/LoopDependences.h"

namespace aclang::polyhedral {

/// Splits a loop that cannot run in parallel into several, if one of those can. `fast` holds them,
/// and `general` is left for the caller to fill.
///
///   for (i) { a[i] += a[i - 1]; b[i] = a[i]; }
///     =>   for (i) a[i] += a[i - 1];  for (i) b[i] = a[i];
std::optional<ir::Guard> distribute(const ir::Stmt &loop, const Surroundings &surroundings);

} // namespace aclang::polyhedral
