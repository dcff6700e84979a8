#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Cuts a loop that divides its counter into rows, in each of which the quotients stay the same.
/// Returns nothing if it has no such division.
///
///   for (k = a; k < b; ++k) f(k / n, k % n);
///     =>   for each row [s, t): q = s / n; r = s % n; for (k = s; k < t; ++k) f(q, r + (k - s));
std::optional<ir::Block> splitRows(const ir::For &loop);

} // namespace aclang::polyhedral
