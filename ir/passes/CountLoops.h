#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Turns the loops of C that count into For statements.
///
///   k = 0; for (; k < n; k += 1) ...   =>   For k in [0, n) ...
void countLoops(Block &body);

} // namespace aclang::ir
