#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Moves an element that code uses again and again into a variable. Only for code in which
/// different pointers are known to reach different data.
///
///   for (j...) y[i] += a[i][j];   =>   t = y[i]; for (j...) t += a[i][j]; y[i] = t;
///   x[i] = a[k]; y[i] = -a[k];    =>   t = a[k]; x[i] = t; y[i] = -t;
///
/// `movesStores` is only for code in which no two threads write one element.
void keepInRegisters(ir::Block &kernel, bool movesStores);

/// The same for one loop, in which no store reaches an element that another place names.
ir::Block keepSumsInRegisters(ir::For loop);

/// Whether a loop's pointers reach different data, as a launch plan can tell. It is null unless
/// all of them are known before the loop, and knowing that would spare it many loads.
ir::Expr pointersAreApart(const ir::Workshare &workshare);

} // namespace aclang::polyhedral
