#include "ir/passes/Simplify.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "ir/analysis/Slices.h"

#include <algorithm>

namespace aclang::ir {
namespace {

const Assign *loneAssignment(const Block &block) {
  return block.size() == 1 ? block.front().as<Assign>() : nullptr;
}

/// Past this, an `else if` stays one, which takes no brackets however it is checked.
bool isLongChoice(Expr value) {
  constexpr int mostChoices = 32;
  int choices = 0;
  for (; value->is(Op::Select); value = Expr(value->operands[2]))
    ++choices;
  return choices >= mostChoices;
}

void simplifyBranches(Block &body) {
  expandEach(body, [](Stmt stmt, Block &out) {
    if (auto *branch = stmt.as<If>()) {
      if (branch->then.empty() && branch->otherwise.empty())
        return;
      if (branch->condition->is(Op::Int) && !contains<Label, Case>(stmt))
        return append(out, branch->condition->integer != 0 ? branch->then : branch->otherwise);
      const Assign *a = loneAssignment(branch->then);
      const Assign *b = loneAssignment(branch->otherwise);
      if (a != nullptr && b != nullptr && a->target->type.isScalar() &&
          same(a->target, b->target) && !isLongChoice(b->value))
        stmt.node = Assign{a->target, select(branch->condition, a->value, b->value)};
    }
    out.push_back(std::move(stmt));
  });
}

void joinDeclarations(Block &block) {
  std::map<Var, size_t> waiting;
  std::set<size_t> joined;
  for (size_t i = 0; i < block.size(); ++i) {
    Stmt &stmt = block[i];
    forEachBlock(stmt, [](Block &inner) { joinDeclarations(inner); });
    if (const auto *assign = stmt.as<Assign>()) {
      Var variable = assign->target->variable;
      if (waiting.contains(variable) && !mentions(assign->value, variable)) {
        joined.insert(waiting.extract(variable).mapped());
        stmt.node = Decl{variable, assign->value};
      }
    }
    if (!waiting.empty()) {
      walkExprs(stmt, [&](const Expr &expr) { waiting.erase(expr->variable); });
      if (contains<Label, Case>(stmt))
        waiting.clear();
      else if (contains<Goto>(stmt))
        std::erase_if(waiting, [&](const auto &entry) {
          return block[entry.second].template as<Decl>()->init != nullptr;
        });
    }
    // A constant that is overwritten before any use is as good as none.
    if (const auto *decl = stmt.as<Decl>();
        decl != nullptr && (!decl->init || decl->init->is(Op::Int) || decl->init->is(Op::Float)))
      waiting[decl->variable] = i;
  }
  Block kept;
  for (size_t i = 0; i < block.size(); ++i)
    if (!joined.contains(i))
      kept.push_back(std::move(block[i]));
  block = std::move(kept);
}

bool removeSomeUnreadVariables(Block &body) {
  VarSet needed;
  VarSet locals;
  walk(body, [&](Stmt &stmt) {
    const auto *assign = stmt.as<Assign>();
    if (const auto *decl = stmt.as<Decl>())
      locals.insert(decl->variable);
    forEachExpr(stmt, [&](Expr &expr) {
      if (assign == nullptr || &expr != &assign->target || !expr->variable)
        walk(expr, [&](const Expr &node) { needed.insert(node->variable); });
    });
  });
  bool removed = false;
  expandEach(body, [&](Stmt stmt, Block &out) {
    Var set;
    if (const auto *decl = stmt.as<Decl>())
      set = decl->variable;
    if (const auto *assign = stmt.as<Assign>())
      set = assign->target->variable;
    if (locals.contains(set) && !needed.contains(set))
      removed = true;
    else
      out.push_back(std::move(stmt));
  });
  return removed;
}

bool isTrivial(const Expr &value) {
  if (value->is(Op::Cast) && !value->type.isFloat())
    return isTrivial(value->operands[0]);
  if (value->is(Op::AddressOf))
    return sliceAt(value) || (owningVariable(value->operands[0]) && !readsMemory(value));
  return value->is(Op::Int) || value->is(Op::Float) ||
         (value->is(Op::Variable) && !readsMemory(value));
}

class Forwarder {
public:
  Forwarder(const Block &body, const std::function<bool(const Decl &)> &isWorthIt)
      : effects(effectsOf(body)), isWorthIt(isWorthIt), jumpsAnywhere(!onlyJumpsOnwards(body)) {}

  void run(Block &block) {
    // A jump could reach a use without passing the declaration again.
    bool jumpsWithin =
        jumpsAnywhere && std::ranges::any_of(block, [](Stmt &stmt) { return stmt.is<Label>(); });
    Block kept;
    for (Stmt &stmt : block) {
      // Private declarations come first: the rest of their statement may use them.
      forEachBlock(stmt, [&](Block &inner) { run(inner); });
      forEachExpr(stmt, [&](Expr &expr) { expr = substitute(expr, values); });
      const auto *decl = stmt.as<Decl>();
      if (decl != nullptr && !jumpsWithin && canForward(*decl))
        values[decl->variable] = decl->init;
      else
        kept.push_back(std::move(stmt));
    }
    block = std::move(kept);
  }

private:
  bool canForward(const Decl &decl) const {
    if (!decl.init || !decl.init->type.isScalar() || effects.mayChange(decl.variable))
      return false;
    bool isStable = true;
    forEachLoad(decl.init, [&](const Expr &place) {
      isStable = isStable && !effects.mayChange(owningVariable(place));
    });
    return isStable && isWorthIt(decl);
  }

  Effects effects;
  const std::function<bool(const Decl &)> &isWorthIt;
  bool jumpsAnywhere;
  Substitution values;
};

} // namespace

void removeUnreadVariables(Block &body) {
  while (removeSomeUnreadVariables(body)) {
  }
}

void forwardValues(Block &body, const std::function<bool(const Decl &)> &isWorthIt) {
  Forwarder(body, isWorthIt).run(body);
}

void simplify(Block &body) {
  // Forwarding an address frees its variable for the second round.
  for (int round = 0; round < 2; ++round) {
    simplifyBranches(body);
    joinDeclarations(body);
    forwardValues(body, [](const Decl &decl) { return isTrivial(decl.init); });
    removeUnreadVariables(body);
  }
}

} // namespace aclang::ir
