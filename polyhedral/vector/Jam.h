#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Two neighbouring strips with their inner loops merged, since no vector type is wide enough to
/// hide the latency of a sum. Nothing if those loops differ between strips.
///
///   for (k) s += a[k][j];   =>   for (k) { s += a[k][j]; t += a[k][j + lanes]; }
std::optional<ir::Block> jamStrips(const ir::Block &strip, const ir::Var &counter, int64_t lanes);

} // namespace aclang::polyhedral
