#pragma once

#include "polyhedral/model/Polynomial.h"

namespace aclang::polyhedral {

/// A conjunction over a region's integer parameters, kept short enough for a person to read.
class Conditions {
public:
  void add(const ir::Expr &condition);
  void addNotNegative(const Polynomial &value);
  /// These two may miss what is true.
  bool imply(const ir::Expr &condition);
  bool implyNotNegative(const Polynomial &value) const { return followsFrom(value, notNegative); }

  /// With the choices, minima and maxima that the conditions decide taken out.
  Polynomial read(const ir::Expr &expr);
  ir::Expr write(const Polynomial &value) const;
  /// Leaves out those that follow from the others, and from `known`.
  std::vector<ir::Expr> list(const std::vector<ir::Expr> &known = {});

private:
  /// What must not be negative for an inequality to hold.
  std::optional<Polynomial> slackOf(const ir::Expr &condition);
  bool followsFrom(const Polynomial &value, const std::vector<Polynomial> &facts) const;
  ir::Expr decide(const ir::Expr &expr);

  Atoms atoms;
  std::vector<Polynomial> notNegative;
  std::vector<ir::Expr> others;
};

} // namespace aclang::polyhedral
