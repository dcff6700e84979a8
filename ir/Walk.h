#pragma once

#include "ir/Stmt.h"

#include <functional>
#include <map>

namespace aclang::ir {

// A statement's own parts, without descending into nested statements. Null expressions are skipped.
void forEachExpr(Stmt &stmt, const std::function<void(Expr &)> &visit);
void forEachExpr(const Stmt &stmt, const std::function<void(const Expr &)> &visit);
void forEachBlock(Stmt &stmt, const std::function<void(Block &)> &visit);
void forEachBlock(const Stmt &stmt, const std::function<void(const Block &)> &visit);
void forEachDeclared(Stmt &stmt, const std::function<void(Var &)> &visit);
void forEachDeclared(const Stmt &stmt, const std::function<void(const Var &)> &visit);

// Everything at any depth, parents first.
void walk(const Expr &expr, const std::function<void(const Expr &)> &visit);
void walk(Block &block, const std::function<void(Stmt &)> &visit);
void walk(const Block &block, const std::function<void(const Stmt &)> &visit);
void walk(const Stmt &stmt, const std::function<void(const Stmt &)> &visit);
void walkExprs(const Block &block, const std::function<void(const Expr &)> &visit);
void walkExprs(const Stmt &stmt, const std::function<void(const Expr &)> &visit);

size_t statementCount(const Block &block);

bool anyOf(const Expr &expr, const std::function<bool(const Expr &)> &test);
bool mentions(const Expr &expr, const Var &variable);

/// Whether a statement of one of these kinds stands anywhere in a block or statement.
template <class... Nodes, class Code> bool contains(const Code &code) {
  bool found = false;
  walk(code, [&](const Stmt &stmt) { found = found || stmt.is<Nodes...>(); });
  return found;
}

/// Whether an expression that passes the test stands anywhere in a block or statement.
template <class Code, class Test> bool containsExpr(const Code &code, const Test &test) {
  bool found = false;
  walkExprs(code, [&](const Expr &expr) { found = found || test(expr); });
  return found;
}

/// Returns a replacement, or null to keep the node and look at its operands.
using ExprRule = std::function<Expr(const Expr &)>;
Expr rewrite(const Expr &expr, const ExprRule &rule);
void rewrite(Block &block, const ExprRule &rule);
void rewrite(Stmt &stmt, const ExprRule &rule);

using Substitution = std::map<Var, Expr>;
Expr substitute(const Expr &expr, const Substitution &values);
void substitute(Block &block, const Substitution &values);

/// Visits every statement, children first. `expand` appends what should stand in its place.
void expandEach(Block &block, const std::function<void(Stmt, Block &)> &expand);

/// A copy with variables of its own.
Block cloneWithFreshVariables(const Block &block);

} // namespace aclang::ir
