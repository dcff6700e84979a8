#include "ir/passes/SplitDeepExpressions.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

namespace aclang::ir {
namespace {

/// A node is written with up to three pairs of brackets.
constexpr size_t deepest = 64;

struct Shallow {
  Expr expr;
  size_t depth;
};

bool mayFault(const Expr &expr) {
  return anyOf(expr, [](const Expr &node) {
    bool divides = (node->is(Op::Div) || node->is(Op::Rem)) && !node->type.isFloat();
    return (node->isPlace() && !node->variable) ||
           (divides && constantOf(node->operands[1]).value_or(0) <= 0);
  });
}

Shallow split(const Expr &expr, bool isConditional, Block &out) {
  bool isLazy = expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
  std::vector<Expr> operands;
  size_t depth = 0;
  for (const Expr &operand : expr->operands) {
    Shallow part = split(operand, isConditional || (isLazy && !operands.empty()), out);
    operands.push_back(part.expr);
    depth = std::max(depth, part.depth + 1);
  }
  Expr result = operands == expr->operands ? expr : rebuild(expr, std::move(operands));
  // A product stays with the sum that it may be fused into, if one follows.
  if (depth < deepest + (result->is(Op::Mul) ? 1 : 0) || result->isPlace() ||
      result->type.isPointer() || (isConditional && mayFault(result)))
    return {result, depth};
  return {let(out, "part", result), 0};
}

} // namespace

void splitDeepExpressions(Block &code) {
  expandEach(code, [](Stmt stmt, Block &out) {
    if (stmt.is<Decl, Assign, If, Call, Return, Switch, Print>())
      forEachExpr(stmt, [&](Expr &expr) { expr = split(expr, false, out).expr; });
    out.push_back(std::move(stmt));
  });
}

} // namespace aclang::ir
