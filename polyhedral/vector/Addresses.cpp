#include "polyhedral/vector/Addresses.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/passes/Simplify.h"
#include "polyhedral/model/Polynomial.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

bool chooses(const Expr &expr) {
  return expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
}

bool isIndex(const Decl &decl) {
  return decl.init && (decl.init->type.isInt() || decl.init->type.isPointer()) &&
         !anyOf(decl.init, [](const Expr &node) { return chooses(node) || node->is(Op::Math); });
}

///   p = &s->data[i];   =>   t = s->data; p = &t[i];
Expr nameLoads(const Expr &expr, bool isRead, Block &out) {
  if (isRead && expr->isPlace())
    return expr->variable || !expr->type.isScalar() ? expr : let(out, "loaded", expr);
  std::vector<Expr> operands = expr->operands;
  for (Expr &operand : operands) {
    bool isParent = expr->is(Op::AddressOf) || (expr->isPlace() && !operand->type.isScalar());
    operand = nameLoads(operand, !isParent, out);
  }
  return rebuild(expr, std::move(operands));
}

bool stepsEvenly(const Polynomial &polynomial, Atom step, const Atoms &atoms) {
  return polynomial.coefficientOf(step).isConstant() && !polynomial.uses([&](Atom atom) {
    return atom != step && mentions(atoms[atom], atoms[step]->variable);
  });
}

/// Appends the variables that it needs to `before`.
void gatherOnce(Block &arm, const Var &counter, const Effects &ofLoop, Block &before) {
  Block loads;
  for (const Expr &place : certainAccesses(arm)) {
    if (!place->type.isNumber() || !basePointer(place) || !mentions(place, counter) ||
        !ofLoop.leavesAlone(place))
      continue;
    Expr held = use(makeVariable("gathered", place->type));
    before.emplace_back(Decl{held->variable});
    loads.emplace_back(Assign{held, place});
  }
  if (loads.empty())
    return;
  rewrite(arm, [&](const Expr &expr) -> Expr {
    if (expr->is(Op::AddressOf))
      return expr;
    auto found = std::ranges::find_if(
        loads, [&](const Stmt &load) { return same(load.as<Assign>()->value, expr); });
    return found == loads.end() ? nullptr : found->as<Assign>()->target;
  });
  Expr isLoaded = use(makeVariable("is_loaded", Type::boolean()));
  before.emplace_back(Decl{isLoaded->variable, boolean(false)});
  loads.emplace_back(Assign{isLoaded, boolean(true)});
  prepend(arm, {If{negation(isLoaded), std::move(loads)}});
}

} // namespace

bool isContiguous(const Expr &place, const Var &counter) try {
  Expr base = basePointer(place);
  if ((base && mentions(base, counter)) || !place->type.isNumber() || place->type.isBool())
    return false;
  Atoms atoms;
  Atom step = atoms.intern(use(counter));
  // Whatever could wrap sooner than an address stays an atom, so the polynomial is exact.
  Polynomial offset = PolynomialReader(atoms, [](const Expr &expr) {
                        return expr->type.bits() < 64;
                      }).byteOffset(place);
  return stepsEvenly(offset, step, atoms) &&
         offset.coefficientOf(step) == static_cast<int64_t>(place->type.size());
} catch (const NotModelled &) {
  return false;
}

void forwardIndices(For &loop) {
  expandEach(loop.body, [](Stmt stmt, Block &out) {
    if (auto *decl = stmt.as<Decl>(); decl != nullptr && isIndex(*decl) && !decl->init->isPlace())
      decl->init = nameLoads(decl->init, true, out);
    out.push_back(std::move(stmt));
  });
  forwardValues(loop.body, [&](const Decl &decl) {
    constexpr size_t largest = 48;
    size_t size = 0;
    walk(decl.init, [&](const Expr &) { ++size; });
    // Hashes and the like make no vector access, and would be computed once for each use.
    bool isLinear = !anyOf(decl.init, [](const Expr &node) {
      return node->type.isFloat() ? !node->isPlace() : node->op >= Op::Shr && node->op <= Op::Max;
    });
    return isIndex(decl) && size <= largest && !readsMemory(decl.init) &&
           (decl.init->type.isPointer() || (isLinear && mentions(decl.init, loop.counter)));
  });
}

Block hoistInvariants(For &loop) {
  Effects effects = effectsOf(loop.body);
  VarSet hoistedVariables;
  auto isInvariant = [&](const Expr &expr) {
    return !anyOf(expr, [&](const Expr &node) {
      const Var &variable = node->variable;
      return variable == loop.counter || effects.mayChange(variable) ||
             (effects.declared.contains(variable) && !hoistedVariables.contains(variable));
    });
  };
  Block hoisted;
  Block kept;
  bool hasStored = false;
  for (Stmt &stmt : loop.body) {
    const auto *decl = stmt.as<Decl>();
    hasStored = hasStored || (decl == nullptr && effectsOf(stmt).touchesMemory);
    if (decl != nullptr && decl->init && decl->init->type.isScalar() &&
        !effects.mayChange(decl->variable) && isInvariant(decl->init) &&
        !(hasStored && readsMemory(decl->init))) {
      hoistedVariables.insert(decl->variable);
      hoisted.push_back(std::move(stmt));
    } else {
      // A pointer may reach a private array that is written by name.
      hasStored = hasStored || std::ranges::any_of(effectsOf(stmt).written, [](const Var &each) {
                    return !each->type.isScalar();
                  });
      kept.push_back(std::move(stmt));
    }
  }
  loop.body = std::move(kept);
  return hoisted;
}

void gatherOnce(For &loop) {
  expandEach(loop.body, [&](Stmt stmt, Block &out) {
    if (auto *inner = stmt.as<For>()) {
      Effects effects = effectsOf(stmt);
      bool stores = effects.touchesMemory ||
                    std::ranges::any_of(effects.written,
                                        [](const Var &each) { return !each->type.isScalar(); });
      for (Stmt &branch : inner->body)
        if (!stores && branch.is<If>())
          forEachBlock(branch, [&](Block &arm) { gatherOnce(arm, loop.counter, effects, out); });
    }
    out.push_back(std::move(stmt));
  });
}

Expr widenSubscripts(For &loop) {
  Effects effects = effectsOf(loop.body);
  Atoms atoms;
  Atom step = atoms.intern(use(loop.counter));
  auto isKnownBefore = [&](Atom atom) {
    return effects.leavesAlone(atoms[atom]) && !readsMemory(atoms[atom]) &&
           !anyOf(atoms[atom], [](const Expr &e) { return e->is(Op::Div) || e->is(Op::Rem); });
  };
  auto valueAt = [&](const Polynomial &polynomial, const Expr &counter) {
    return polynomial.toExpr(
        [&](Atom atom) { return atom == step ? counter : toInt64(atoms[atom]); });
  };
  std::vector<RangeAssumption> needed;
  auto widened = [&](const Expr &subscript) -> Expr {
    PolynomialReader reader(atoms, [&](const Expr &e) { return !mentions(e, loop.counter); });
    Polynomial sum = reader.subscript(subscript);
    if (reader.assumptions.empty() || !stepsEvenly(sum, step, atoms) ||
        std::ranges::any_of(reader.assumptions, [&](const RangeAssumption &each) {
          return !stepsEvenly(each.value, step, atoms) ||
                 each.value.uses(std::not_fn(isKnownBefore));
        }))
      return nullptr;
    for (const RangeAssumption &each : reader.assumptions)
      if (std::ranges::none_of(needed, [&](const RangeAssumption &known) {
            return known.value == each.value && known.type == each.type;
          }))
        needed.push_back(each);
    return valueAt(sum, toInt64(use(loop.counter)));
  };
  ExprRule rule = [&](const Expr &expr) -> Expr {
    try {
      Expr subscript = expr->is(Op::Index) && mentions(expr->operands[1], loop.counter) &&
                               !isContiguous(expr, loop.counter)
                           ? widened(expr->operands[1])
                           : nullptr;
      return subscript ? index(rewrite(expr->operands[0], rule), subscript) : nullptr;
    } catch (const NotModelled &) {
      return nullptr;
    }
  };
  rewrite(loop.body, rule);

  Expr holds = boolean(true);
  for (const auto &[value, type] : needed) {
    int64_t limit = int64_t{1} << (type.bits() - (type.isSigned() ? 1 : 0));
    for (const Expr &counter : {toInt64(loop.begin), plus(toInt64(loop.end), -1)}) {
      Expr reached = valueAt(value, counter);
      holds = both(
          holds, both(le(int64(type.isSigned() ? -limit : 0), reached), lt(reached, int64(limit))));
    }
  }
  return holds;
}

} // namespace aclang::polyhedral
