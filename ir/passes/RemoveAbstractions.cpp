#include "ir/passes/RemoveAbstractions.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Slices.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitAggregates.h"

namespace aclang::ir {
namespace {

bool isChoice(const Expr &expr) { return expr && expr->is(Op::Select) && expr->type.isPointer(); }

/// The variables that are used in any other way than to read one scalar or to be chosen again.
VarSet usedAsPointers(const Block &body) {
  VarSet used;
  std::function<void(const Expr &)> visit = [&](const Expr &expr) {
    if (expr->is(Op::AddressOf))
      return walk(expr, [&](const Expr &node) { used.insert(node->variable); });
    if (expr->is(Op::Index) && expr->type.isScalar() && expr->operands[0]->variable &&
        isConstant(expr->operands[1], 0))
      return;
    used.insert(expr->variable);
    for (const Expr &operand : expr->operands)
      visit(operand);
  };
  std::function<void(const Expr &)> visitArms = [&](const Expr &expr) {
    if (!isChoice(expr))
      return expr->variable ? void() : visit(expr);
    visit(expr->operands[0]);
    visitArms(expr->operands[1]);
    visitArms(expr->operands[2]);
  };
  walk(body, [&](const Stmt &stmt) {
    if (const auto *decl = stmt.as<Decl>(); decl != nullptr && isChoice(decl->init))
      return visitArms(decl->init);
    forEachExpr(stmt, visit);
    for (const Expr &target : targetsOf(stmt))
      if (Expr base = basePointer(target))
        used.insert(base->variable);
  });
  return used;
}

/// Whether the addresses of a choice can be computed even if they are not chosen.
bool hasHarmlessArms(const Expr &choice) {
  if (isChoice(choice))
    return hasHarmlessArms(choice->operands[1]) && hasHarmlessArms(choice->operands[2]);
  return !choice->is(Op::Int) && !readsMemory(choice) &&
         !anyOf(choice, [](const Expr &node) { return node->is(Op::Div) || node->is(Op::Rem); });
}

/// Gives each condition and each computed address of a choice a variable that never changes.
Expr freeze(const Expr &choice, const Expr &isReached, Block &out) {
  if (sliceAt(choice))
    return choice;
  if (!isChoice(choice))
    return let(out, "candidate", choice);
  Expr first = let(out, "is_first", both(isReached, choice->operands[0]));
  Expr a = freeze(choice->operands[1], first, out);
  Expr b = freeze(choice->operands[2], both(isReached, negation(first)), out);
  return select(first, a, b);
}

Expr readChosen(const Expr &pointer, const Substitution &choices) {
  if (auto found = choices.find(pointer->variable); found != choices.end())
    return readChosen(found->second, choices);
  if (!isChoice(pointer))
    return deref(pointer);
  return select(pointer->operands[0], readChosen(pointer->operands[1], choices),
                readChosen(pointer->operands[2], choices));
}

/// `*(c ? &a : &b)` becomes `c ? a : b`. Returns whether it did.
bool chooseValuesNotAddresses(Block &body) {
  VarSet excluded = usedAsPointers(body);
  VarSet read;
  walkExprs(body, [&](const Expr &expr) {
    if (expr->is(Op::Index))
      read.insert(expr->operands[0]->variable);
  });
  Effects effects = effectsOf(body);
  Substitution choices;
  expandEach(body, [&](Stmt stmt, Block &out) {
    if (auto *decl = stmt.as<Decl>();
        decl != nullptr && isChoice(decl->init) && hasHarmlessArms(decl->init) &&
        read.contains(decl->variable) && !excluded.contains(decl->variable) &&
        !effects.mayChange(decl->variable))
      choices[decl->variable] = decl->init = freeze(decl->init, boolean(true), out);
    out.push_back(std::move(stmt));
  });
  if (choices.empty())
    return false;
  rewrite(body, [&](const Expr &expr) {
    return expr->is(Op::Index) && choices.contains(expr->operands[0]->variable)
               ? readChosen(expr->operands[0], choices)
               : nullptr;
  });
  return true;
}

/// Gives each value of an index or pointer a variable of its own, so that it can be forwarded.
/// Returns whether there was any.
///
///   p = a; p += n; *p = 0;   =>   p = a; q = p + n; *q = 0;
bool nameEachValue(Block &block, const VarSet &addressTaken) {
  bool isStraight = !contains<Label, Case>(block);
  VarSet declared;
  Substitution latest;
  bool changed = false;
  for (Stmt &stmt : block) {
    auto *assign = stmt.as<Assign>();
    Var set = assign != nullptr ? assign->target->variable : nullptr;
    if (!latest.empty())
      rewrite(stmt, [&](const Expr &expr) {
        auto found = latest.find(expr->variable);
        return found != latest.end() ? found->second : nullptr;
      });
    if (const auto *decl = stmt.as<Decl>())
      declared.insert(decl->variable);
    if (isStraight && declared.contains(set) && !addressTaken.contains(set) &&
        (set->type.isInt() || set->type.isPointer())) {
      latest[set] = use(makeVariable(set->name, set->type));
      stmt.node = Decl{latest[set]->variable, assign->value};
    }
    // What a workshare's privates declare is used outside that block.
    if (auto *workshare = stmt.as<Workshare>())
      changed |= nameEachValue(workshare->body, addressTaken);
    else
      forEachBlock(stmt, [&](Block &inner) { changed |= nameEachValue(inner, addressTaken); });
  }
  return changed || !latest.empty();
}

} // namespace

void removeAbstractions(Block &body) {
  // Each round frees the variables whose addresses the last one's held.
  constexpr int mostRounds = 16;
  for (int round = 0; round < mostRounds; ++round) {
    simplify(body);
    if (!splitAggregates(body) && !chooseValuesNotAddresses(body) &&
        !nameEachValue(body, effectsOf(body).addressTaken))
      return;
  }
}

} // namespace aclang::ir
