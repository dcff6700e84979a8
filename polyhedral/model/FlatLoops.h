#pragma once

#include "polyhedral/model/Nest.h"

namespace aclang::polyhedral {

/// Whether a loop seems to run over the rows of an array as one flat index.
bool isFlat(const ir::For &loop);

/// Makes such loops into loops over rows and columns. Returns what must hold for that to be right.
///
///   for (k = 0; k < size; ++k) f(k / n, k % n, k);
///     =>   for (i = 0; i < size / n; ++i) for (j = 0; j < n; ++j) f(i, j, i * n + j);
ir::Expr splitFlatLoops(Nest &nest);

} // namespace aclang::polyhedral
