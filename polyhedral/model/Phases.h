#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Unrolls each loop whose steps take turns at a few buffers, so that its subscripts are affine.
///
///   for (t = 0; t < n; ++t) sweep(a[t % 2], a[(t + 1) % 2]);
///     =>   for (t = 0; t < n; t += 2) { sweep(a[0], a[1]); if (t + 1 < n) sweep(a[1], a[0]); }
void unrollPhases(ir::Block &nest);

} // namespace aclang::polyhedral
