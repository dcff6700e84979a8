#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Moves out of each automatic loop the integers that it only sets, such as an inner loop's counter
/// that outlives the nest.
///
///   for (i = 0; i < n; ++i) { A; j = i + m; }   =>   for (...) A;  if (0 < n) j = n - 1 + m;
void sinkLastValues(Block &body);

} // namespace aclang::ir
