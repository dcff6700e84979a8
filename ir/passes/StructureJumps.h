#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Replaces the `continue`, `break` and forward `goto` statements in the body of a loop by
/// conditions. The only jump that is left is an `if (...) break;` that ends an inner loop's body.
/// Returns nothing if there are other jumps.
///
///   if (c) continue; A;   =>   if (!c) A;
std::optional<Block> structureJumps(Block iteration);

} // namespace aclang::ir
