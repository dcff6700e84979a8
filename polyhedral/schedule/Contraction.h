#pragma once

#include "polyhedral/schedule/Group.h"

namespace aclang::polyhedral {

/// A statement that folds values of (row, sum) and of (sum, column) into one at (row, column).
///
///   C[i][j] += alpha * A[i][k] * B[k][j]      or      t = min(t, D[k][i] + E[j][k])
///
/// It is found by what its accesses depend on, so the operators, the order of the loops and the
/// layout of the arrays are all free. Any further axes are batches.
struct Contraction {
  /// A largest subexpression that depends on only one of the two sides.
  struct Operand {
    ir::Expr value;
    /// Stands for it in `update`.
    ir::Var variable;
  };

  size_t statement = 0;
  /// Numbers of axes. Vectors run along the columns.
  size_t rowAxis = 0;
  size_t columnAxis = 0;
  /// Numbers of the loops that are summed over, outermost first.
  std::vector<size_t> sumLoops;
  /// An array element, or a local variable.
  Access accumulator;
  std::vector<Operand> rowOperands;
  std::vector<Operand> columnOperands;
  /// The statement in terms of the operands' variables and of `sum`, with no access to memory.
  ir::Block update;
  ir::Var sum;
};

/// Whether it is worth a closer look. This needs no dependences.
bool mayBeContraction(const Statement &statement);

/// The group's contraction, if every other statement can run wholly before or wholly after it.
std::optional<Contraction> findContraction(const Model &model, const Group &group);

} // namespace aclang::polyhedral
