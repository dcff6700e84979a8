#include "ir/Walk.h"

#include "ir/Build.h"

#include <algorithm>

namespace aclang::ir {
namespace {

template <class Part, class Value>
void visitParts(Value &value, const std::function<void(Part &)> &visit) {
  if constexpr (std::is_same_v<Value, Part>) {
    if constexpr (!std::is_same_v<Part, Block>)
      if (!value)
        return;
    visit(value);
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](auto &...field) { (visitParts<Part>(field, visit), ...); }, value.fields());
  } else if constexpr (!std::is_same_v<Value, Block> && !std::is_same_v<Value, std::string> &&
                       std::ranges::range<Value>) {
    for (auto &element : value)
      visitParts<Part>(element, visit);
  }
}

template <class Part> void forEachPart(const Stmt &stmt, const std::function<void(Part &)> &visit) {
  // fields() has no const form; the const overloads below hand out const parts only.
  std::visit([&](auto &node) { visitParts<Part>(node, visit); }, const_cast<Stmt &>(stmt).node);
}

ExprRule ruleFor(const Substitution &values) {
  return [&values](const Expr &expr) -> Expr {
    auto found = expr->variable ? values.find(expr->variable) : values.end();
    return found == values.end() ? nullptr : found->second;
  };
}

} // namespace

void forEachExpr(Stmt &stmt, const std::function<void(Expr &)> &visit) {
  forEachPart<Expr>(stmt, visit);
}
void forEachExpr(const Stmt &stmt, const std::function<void(const Expr &)> &visit) {
  forEachPart<Expr>(stmt, std::cref(visit));
}
void forEachBlock(Stmt &stmt, const std::function<void(Block &)> &visit) {
  forEachPart<Block>(stmt, visit);
}
void forEachBlock(const Stmt &stmt, const std::function<void(const Block &)> &visit) {
  forEachPart<Block>(stmt, std::cref(visit));
}
void forEachDeclared(Stmt &stmt, const std::function<void(Var &)> &visit) {
  forEachPart<Var>(stmt, visit);
}
void forEachDeclared(const Stmt &stmt, const std::function<void(const Var &)> &visit) {
  forEachPart<Var>(stmt, std::cref(visit));
}

void walk(const Expr &expr, const std::function<void(const Expr &)> &visit) {
  if (!expr)
    return;
  visit(expr);
  for (const Expr &operand : expr->operands)
    walk(operand, visit);
}

void walk(Block &block, const std::function<void(Stmt &)> &visit) {
  for (Stmt &stmt : block) {
    visit(stmt);
    forEachBlock(stmt, [&](Block &inner) { walk(inner, visit); });
  }
}

void walk(const Block &block, const std::function<void(const Stmt &)> &visit) {
  for (const Stmt &stmt : block)
    walk(stmt, visit);
}

void walk(const Stmt &stmt, const std::function<void(const Stmt &)> &visit) {
  visit(stmt);
  forEachBlock(stmt, [&](const Block &inner) { walk(inner, visit); });
}

void walkExprs(const Stmt &stmt, const std::function<void(const Expr &)> &visit) {
  walk(stmt, [&](const Stmt &inner) {
    forEachExpr(inner, [&](const Expr &expr) { walk(expr, visit); });
  });
}

void walkExprs(const Block &block, const std::function<void(const Expr &)> &visit) {
  for (const Stmt &stmt : block)
    walkExprs(stmt, visit);
}

size_t statementCount(const Block &block) {
  size_t count = 0;
  walk(block, [&](const Stmt &) { ++count; });
  return count;
}

bool anyOf(const Expr &expr, const std::function<bool(const Expr &)> &test) {
  return expr && (test(expr) || std::ranges::any_of(expr->operands, [&](const Expr &operand) {
                    return anyOf(operand, test);
                  }));
}

bool mentions(const Expr &expr, const Var &variable) {
  return anyOf(expr, [&](const Expr &node) { return node->variable == variable; });
}

Expr rewrite(const Expr &expr, const ExprRule &rule) {
  if (!expr)
    return expr;
  if (Expr replacement = rule(expr))
    return replacement;
  std::vector<Expr> operands;
  operands.reserve(expr->operands.size());
  for (const Expr &operand : expr->operands)
    operands.push_back(rewrite(operand, rule));
  return rebuild(expr, std::move(operands));
}

void rewrite(Stmt &stmt, const ExprRule &rule) {
  forEachExpr(stmt, [&](Expr &expr) { expr = rewrite(expr, rule); });
  forEachBlock(stmt, [&](Block &block) { rewrite(block, rule); });
}

void rewrite(Block &block, const ExprRule &rule) {
  for (Stmt &stmt : block)
    rewrite(stmt, rule);
}

Expr substitute(const Expr &expr, const Substitution &values) {
  return rewrite(expr, ruleFor(values));
}

void substitute(Block &block, const Substitution &values) {
  if (!values.empty())
    rewrite(block, ruleFor(values));
}

void expandEach(Block &block, const std::function<void(Stmt, Block &)> &expand) {
  Block result;
  for (Stmt &stmt : block) {
    forEachBlock(stmt, [&](Block &inner) { expandEach(inner, expand); });
    expand(std::move(stmt), result);
  }
  block = std::move(result);
}

Block cloneWithFreshVariables(const Block &block) {
  Block copy = block;
  Substitution fresh;
  walk(copy, [&](Stmt &stmt) {
    forEachDeclared(stmt, [&](Var &variable) {
      auto [entry, isNew] = fresh.try_emplace(variable);
      if (isNew)
        entry->second = use(std::make_shared<const Variable>(*variable));
      variable = entry->second->variable;
    });
  });
  substitute(copy, fresh);
  return copy;
}

} // namespace aclang::ir
