#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Cuts each marked loop into strips of a vector's length, and a scalar loop for what is left over.
///
///   for (j = a; j < b; ++j)   =>   for (j = a; j + 4 <= b; j += 4) for (l = 0; l < 4; ++l) ...
///                                  for (; j < b; ++j) ...
///
/// With `useVectorTypes`, the strip becomes straight vector code. Loops inside it stay loops, which
/// unrolls the marked loop and jams it into them. Returns the most lanes that any loop got.
unsigned vectorizeLoops(ir::Block &kernel, int64_t vectorBytes, bool useVectorTypes);

} // namespace aclang::polyhedral
