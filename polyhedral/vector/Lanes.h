#pragma once

#include "ir/Stmt.h"

#include <map>

namespace aclang::polyhedral {

/// The code has no vector form.
struct NoVectorForm : std::exception {};

/// The lanes for which code runs.
struct Mask {
  /// A vector of bools. Null for all lanes.
  ir::Expr lanes;
  bool hasActiveLane = true;
};

ir::Expr anyLane(const ir::Expr &mask);
ir::Expr everyLane(const ir::Expr &mask);
/// Whether the expression is one of those two: `comparison` is Ne for the first, Eq for the second.
bool testsLanes(const ir::Expr &expr, ir::Op comparison);

/// Turns the expressions of one iteration into those of several consecutive iterations. Nothing is
/// accessed for a lane that is masked off, unless it is known to exist.
class Lanes {
public:
  Lanes(ir::Var counter, unsigned width) : counter(std::move(counter)), width(width) {}

  bool varies(const ir::Expr &expr) const;
  /// Whether a lane that would have skipped this can evaluate it without harm.
  bool isHarmless(const ir::Expr &expr) const;
  /// The place that holds all lanes of a variable of `vectors`, or of one of its elements.
  ir::Expr vectorPlace(const ir::Expr &place) const;
  /// Appends the masks that it needs to `out`.
  ir::Expr widen(const ir::Expr &expr, const Mask &mask, ir::Block &out) const;
  void store(const ir::Assign &assign, const Mask &mask, ir::Block &out) const;
  /// Each lane computes its value only when the one before it has stored.
  void storeInTurn(const ir::Assign &assign, const Mask &mask, ir::Block &out) const;
  bool isVectorAccess(const ir::Expr &place) const;
  /// Declares the mask of the active lanes in which a vector of bools is true.
  static Mask narrow(const Mask &mask, const ir::Expr &holds, ir::Block &out);

  const ir::Var counter;
  const unsigned width;
  /// For each variable that differs between lanes.
  std::map<ir::Var, ir::Var> vectors;
  /// Places that every lane is certain to access here, so they exist.
  std::vector<ir::Expr> accessed;

private:
  ir::Expr inLane(const ir::Expr &expr, unsigned number) const;
  ir::Expr laneByLane(const ir::Expr &expr, const Mask &mask) const;
  ir::Expr widenChoice(const ir::Expr &expr, const Mask &mask, ir::Block &out) const;
};

} // namespace aclang::polyhedral
