#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// How many consecutive iterations may count on running in order, or null if none may.
Expr orderedChunk(const Workshare &workshare);

/// Sets `wantsVectors` on the loops whose directives promise that consecutive iterations can run
/// at once: `simd` loops, and those that several teams or threads share and keep no state in.
/// The mark stays on the loop when its directive is gone.
void markIndependentLoops(Block &body);

/// The same for one workshare that is known to have several participants, which cannot tell who
/// they are and own nothing but its `privates`.
void markIfStateless(Workshare &workshare);

} // namespace aclang::ir
