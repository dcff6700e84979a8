#include "polyhedral/parallel/FreeScalars.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Reductions.h"
#include "ir/Walk.h"
#include "ir/analysis/Accumulation.h"
#include "ir/analysis/FlowGraph.h"
#include "ir/analysis/Jumps.h"
#include "ir/analysis/Places.h"
#include "polyhedral/model/Conflicts.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

class Freer {
public:
  Freer(For loop, const Surroundings &surroundings)
      : effects(effectsOf(Stmt(loop))), addressTaken(surroundings.addressTaken),
        mappedScalars(surroundings.mappedScalars), regroupsFloats(surroundings.regroupsFloats),
        result{std::move(loop)} {}

  FreedLoop run(bool takesCells) {
    std::vector<Expr> places;
    walk(result.loop.body, [&](const Stmt &stmt) {
      for (const Expr &target : targetsOf(stmt))
        if (isOutsideScalar(target) && (takesCells || !isCell(target)) &&
            std::ranges::none_of(places, [&](const Expr &known) { return same(known, target); }))
          places.push_back(target);
    });
    for (const Expr &place : places) {
      bool isFreed = release(place);
      if (isFreed && isCell(place))
        result.cells.push_back(place);
      else if (!isFreed && !isCell(place))
        throw NotModelled(describeDependence(place->variable, true, false, false));
    }
    return std::move(result);
  }

private:
  bool isOutsideScalar(const Expr &place) const {
    return place->type.isScalar() && (place->variable ? !effects.declared.contains(place->variable)
                                                      : isFixed(addressOf(place)));
  }
  bool isCell(const Expr &place) const {
    return !place->variable || addressTaken.contains(place->variable);
  }
  bool isFixed(const Expr &expr) const {
    return effects.isParameter(expr) &&
           !anyOf(expr, [&](const Expr &node) { return addressTaken.contains(node->variable); });
  }

  bool release(const Expr &place) {
    Var own = makeVariable(nameOf(place), place->type);
    Block code = {result.loop};
    rewrite(code, [&](const Expr &expr) { return same(expr, place) ? use(own) : nullptr; });
    bool isPinned = effectsOf(code).addressTaken.contains(own);
    walk(code, [&](const Stmt &stmt) {
      isPinned |= stmt.is<Atomic>() && stmt.as<Atomic>()->target->variable == own;
    });
    For &loop = *code.front().as<For>();
    if (isPinned || mentions(loop.begin, own) || mentions(loop.end, own))
      return false;
    FlowGraph flow(code);
    if (std::optional<Combine> combine = accumulationInto(use(own), code)) {
      if (!addReduction({*combine, own, place}, flow.writesInEveryIteration(code.front(), own)))
        return false;
    } else if (!flow.readsBeforeWriting(code.front(), own)) {
      keepLastValue(loop, own, place, flow.writesInEveryIteration(code.front(), own));
    } else if (!countAlong(loop, own, place)) {
      return false;
    }
    result.loop = std::move(loop);
    return true;
  }

  /// A reduction stores to its target even if no iteration would have.
  bool addReduction(Reduction reduction, bool isAlwaysUpdated) {
    Expr place = reduction.target;
    Combine combine = reduction.combine;
    if (place->type.isFloat() && !regroupsFloats)
      return false;
    if ((combine == Combine::And || combine == Combine::Or) && !place->type.isBool()) {
      if (!isAlwaysUpdated)
        return false;
      result.needsIterations = true;
    }
    Expr base = basePointer(place);
    bool mayBeAbsent = base && !mappedScalars.contains(base->variable);
    if (mayBeAbsent && isAlwaysUpdated) {
      result.needsIterations = true;
    } else if (mayBeAbsent) {
      Var total = makeVariable(reduction.partial->name, place->type);
      Expr unchanged = identity(combine, place->type);
      reduction.target = use(total);
      result.before.emplace_back(Decl{total, unchanged});
      result.after.emplace_back(
          If{ne(use(total), unchanged), {Assign{place, combined(combine, place, use(total))}}});
    }
    result.reduced.push_back(reduction.partial);
    result.reductions.push_back(std::move(reduction));
    return true;
  }

  static Expr iterationNumber(const For &loop) {
    return sub(toInt64(use(loop.counter)), toInt64(loop.begin));
  }

  void keepLastValue(For &loop, const Var &own, const Expr &place, bool isAlwaysWritten) {
    if (isAlwaysWritten) {
      result.lastValues.emplace_back(
          If{eq(plus(use(loop.counter), 1), loop.end), {Assign{place, use(own)}}});
      loop.body.insert(loop.body.begin(), Decl{own});
      return;
    }
    // Each iteration that writes leaves its value in memory, and a reduction finds the last one.
    Var values = makeVariable(own->name + "_values", Type::pointer(own->type));
    Var last = makeVariable(own->name + "_last", Type::int64());
    Var partial = makeVariable(last->name, last->type);
    result.before.emplace_back(Allocate{values, maximum(tripCount(loop), int64(1))});
    result.before.emplace_back(Decl{last, int64(-1)});
    result.reductions.push_back({Combine::Max, partial, use(last)});
    result.after.emplace_back(
        If{le(int64(0), use(last)), {Assign{place, index(use(values), use(last))}}});
    Var isSet = makeVariable(own->name + "_is_set", Type::boolean());
    expandEach(loop.body, [&](Stmt stmt, Block &out) {
      bool sets = std::ranges::any_of(targetsOf(stmt), [&](auto &t) { return t->variable == own; });
      out.push_back(std::move(stmt));
      if (sets)
        out.emplace_back(Assign{use(isSet), boolean(true)});
    });
    Expr number = iterationNumber(loop);
    result.lastValues.emplace_back(If{use(isSet),
                                      {Assign{index(use(values), number), use(own)},
                                       Assign{use(partial), maximum(use(partial), number)}}});
    prepend(loop.body, {Decl{own}, Decl{isSet, boolean(false)}});
  }

  /// How far the value is ahead of the variable, if that is the same in every iteration.
  Expr stepOf(const Expr &value, const Var &own) const {
    bool movesPointer = value->is(Op::AddressOf) && value->operands[0]->is(Op::Index);
    if (!movesPointer && (!value->type.isInt() || (!value->is(Op::Add) && !value->is(Op::Sub))))
      return nullptr;
    const std::vector<Expr> &in = (movesPointer ? value->operands[0] : value)->operands;
    if (in[0]->variable != own || mentions(in[1], own) || !isFixed(in[1]))
      return nullptr;
    return value->is(Op::Sub) ? unary(Op::Neg, toInt64(in[1])) : toInt64(in[1]);
  }

  /// For a variable that each iteration advances by the same steps.
  bool countAlong(For &loop, const Var &own, const Expr &place) {
    if (exitsOf(loop.body).any() || contains<Label>(loop.body))
      return false;
    std::vector<Expr> steps;
    Expr total = int64(0);
    // `k++` is `old = k; k = old + 1`.
    Substitution justCopied;
    for (const Stmt &stmt : loop.body) {
      auto [variable, value] = definitionIn(stmt);
      steps.push_back(variable == own ? stepOf(substitute(value, justCopied), own) : nullptr);
      justCopied.clear();
      if (variable && value && value->variable == own)
        justCopied[variable] = value;
      if (steps.back())
        total = add(total, steps.back());
      else if (effectsOf(stmt).written.contains(own))
        return false;
    }
    Expr first = place;
    if (isCell(place))
      first = let(result.firstValues, own->name,
                  select(lt(loop.begin, loop.end), place, integer(own->type, 0)));
    auto ahead = [&](const Expr &by) {
      return own->type.isPointer() ? ir::advance(first, by)
                                   : cast(own->type, add(toInt64(first), by));
    };
    Block body;
    Expr distance = mul(iterationNumber(loop), total);
    for (size_t i = 0; i < steps.size(); ++i) {
      Block code = steps[i] ? Block() : Block{loop.body[i]};
      substitute(code, {{own, ahead(distance)}});
      append(body, std::move(code));
      distance = steps[i] ? add(distance, steps[i]) : distance;
    }
    loop.body = std::move(body);
    result.after.emplace_back(
        If{lt(loop.begin, loop.end), {Assign{place, ahead(mul(tripCount(loop), total))}}});
    return true;
  }

  Effects effects;
  const VarSet &addressTaken;
  const VarSet &mappedScalars;
  bool regroupsFloats;
  FreedLoop result;
};

} // namespace

FreedLoop freeScalars(For loop, bool takesCells, const Surroundings &surroundings) {
  return Freer(std::move(loop), surroundings).run(takesCells);
}

} // namespace aclang::polyhedral
