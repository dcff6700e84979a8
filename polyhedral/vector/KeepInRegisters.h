#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Moves an element that a loop uses in every iteration into a variable. Only for code in which
/// different pointers are known to reach different data, which a driver's compiler cannot know.
///
///   for (j...) y[i] += a[i][j];   =>   t = y[i]; for (j...) t += a[i][j]; y[i] = t;
void keepInRegisters(ir::Block &kernel);

} // namespace aclang::polyhedral
