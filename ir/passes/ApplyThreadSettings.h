#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Hands each Configure statement's settings to the forks that follow it, and answers the queries
/// that follow from those settings and from the nesting of forks. Needs the calls inlined.
///
///   configure threads = n; fork { ... }   =>   threads = n; fork(threads) { ... }
void applyThreadSettings(Block &body);

} // namespace aclang::ir
