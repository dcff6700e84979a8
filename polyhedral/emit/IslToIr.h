#pragma once

#include "polyhedral/model/Model.h"

namespace aclang::polyhedral {

/// Turns what isl generates into IR.
class IslToIr {
public:
  /// Gives the code of one instance of a statement, from the values of its dimensions.
  using Instance =
      std::function<ir::Block(size_t statement, const std::vector<ir::Expr> &counters)>;
  /// Gives the code for a generated loop, from its dimension of the schedule and a statement in it.
  using OnLoop = std::function<ir::Block(ir::For loop, size_t dimension, size_t statement)>;

  explicit IslToIr(const Scop &scop);

  /// Says what a parameter of isl's stands for.
  void bind(const std::string &name, const ir::Expr &value) { values[name] = value; }

  ir::Expr expr(const isl::ast_expr &source) const;
  /// Scans a flat schedule. The loops at `separated` are split so that no test remains inside them.
  ir::Block scan(const isl::union_map &schedule, const isl::set &context, size_t dimensions,
                 std::optional<size_t> separated, const Instance &instance, const OnLoop &onLoop);

private:
  ir::Block node(const isl::ast_node &source, const Instance &instance, const OnLoop &onLoop);
  ir::Block loop(const isl::ast_node_for &source, const Instance &instance, const OnLoop &onLoop);
  ir::Expr endOf(const isl::ast_expr &condition) const;

  const Scop &scop;
  std::map<std::string, ir::Expr> values;
  size_t lastStatement = 0;
};

} // namespace aclang::polyhedral
