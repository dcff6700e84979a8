#pragma once

#include "polyhedral/parallel/Surroundings.h"

namespace aclang::polyhedral {

/// A loop in which no scalar from outside ties one iteration to the next.
struct FreedLoop {
  ir::For loop;
  std::vector<ir::Reduction> reductions;
  /// The partial results of those that the program itself makes.
  std::vector<ir::Var> reduced;
  /// Reads the first values of the variables that count along with the loop.
  ir::Block firstValues;
  ir::Block before;
  /// Is to end each iteration. It stores only what no other iteration touches.
  ir::Block lastValues;
  ir::Block after;
  /// The places in memory among the scalars. They are assumed to overlap nothing else.
  std::vector<ir::Expr> cells;
  bool needsIterations = false;
};

/// Makes each scalar that the loop changes a reduction, a function of the counter, or a private
/// variable whose last value is kept. With `takesCells`, a fixed place in memory counts as a
/// scalar. Throws NotModelled for a variable that is none of these.
///
///   s += a[i]; t = a[i]; b[k++] = t;
///     =>   reduction(s) { s += a[i]; t1 = a[i]; b[k + i] = t1; if (i == n - 1) t = t1; }  k += n;
FreedLoop freeScalars(ir::For loop, bool takesCells, const Surroundings &surroundings);

} // namespace aclang::polyhedral
