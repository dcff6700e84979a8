#pragma once

#include "ir/Stmt.h"

namespace aclang::codegen {

/// The iterations of a workshare's loops, numbered from zero in their sequential order.
class IterationSpace {
public:
  /// Appends the declarations of the trip counts to `code`.
  IterationSpace(const ir::Workshare &workshare, ir::Block &code);

  const ir::Expr &size() const { return total; }
  /// The number of iterations as one expression, with nothing declared.
  static ir::Expr sizeOf(const ir::Workshare &workshare);

  ir::Block runOne(const ir::Expr &number) const;
  /// Runs [first, last), with the innermost loop kept as a loop that can be vectorized.
  ir::Block runRange(const ir::Expr &first, const ir::Expr &last) const;

private:
  /// Declares the counters of the outermost `depth` loops.
  ir::Block declareCounters(ir::Expr number, size_t depth) const;
  ir::Expr counterAt(size_t level, const ir::Expr &trip) const;

  std::vector<const ir::For *> loops;
  std::vector<ir::Accumulator> accumulators;
  std::vector<ir::Expr> trips;
  ir::Expr total;
};

} // namespace aclang::codegen
