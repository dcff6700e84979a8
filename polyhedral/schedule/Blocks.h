#pragma once

#include "polyhedral/schedule/Part.h"

namespace aclang::polyhedral {

/// A nest that runs in blocks of steps. Each loop that the step bounds is cut where it meets the
/// block, which parts the few instances that wait for each other from the many that do not.
///
///   for (k) for (i > k) for (j > k) A[i][j] -= A[i][k] * A[k][j];
///     =>   for (blocks of k) { i, j in the block;  i in it;  j in it;  i, j behind it }
///
/// That is the usual blocked form of LU, Cholesky and triangular solves and products.
struct Blocks {
  /// The first step of the current block, which a plan's loop is to count.
  ir::Var first;
  int64_t size = 0;
  /// The counters that are the steps of the original statements.
  std::vector<Polynomial> steps;
  /// The instances of one block. Those that depend on each other stand together.
  PartRef pieces;
  /// The pieces that are as deep as the nest, and in which no loop but the step is short.
  std::vector<size_t> bulk;
  /// Plan code that allocates the saved operands.
  ir::Block setup;
};

/// Blocks along this loop of the deepest statement, unless a dependence would lead to an earlier
/// block or there is nothing to cut. With `savesOperands`, there must be some to save.
std::optional<Blocks> cutIntoBlocks(const Part &part, size_t stepLoop, int64_t size,
                                    bool savesOperands);

} // namespace aclang::polyhedral
