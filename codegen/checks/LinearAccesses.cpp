#include "codegen/checks/LinearAccesses.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>

namespace aclang::codegen::checks {
using namespace ir;

namespace {

enum class Variation : uint8_t { Fixed, Linear, Other };

class Classifier {
public:
  Classifier(const For &loop, const std::function<bool(const Expr &)> &isWatched,
             const std::function<bool(const Var &)> &isAddressTaken)
      : loop(loop), isWatched(isWatched), isAddressTaken(isAddressTaken),
        effects(effectsOf(loop.body)) {
    walk(loop.body, [&](const Stmt &stmt) {
      for (const Expr &target : targetsOf(stmt))
        if (basePointer(target))
          stored.push_back(target->type);
      if (const auto *decl = stmt.as<Decl>(); decl != nullptr && decl->init &&
                                              decl->variable->type.isScalar() &&
                                              !effects.mayChange(decl->variable))
        if (Expr value = expand(decl->init); of(value) != Variation::Other)
          temporaries[decl->variable] = value;
    });
  }

  Expr expand(const Expr &expr) const { return substitute(expr, temporaries); }

  Variation ofAddress(const Expr &place) const {
    if (!place->is(Op::Index) && !place->is(Op::Member))
      return Variation::Other;
    const Expr &base = place->operands[0];
    Variation start = base->type.isPointer() ? of(base) : ofAddress(base);
    return place->is(Op::Member) ? start : std::max(start, ofExact(place->operands[1]));
  }

private:
  /// C lets bytes, and a struct that holds it, overlap any value.
  bool mayBeStored(const Type &type) const {
    return std::ranges::any_of(stored, [&](const Type &each) {
      return !each.isScalar() || each.size() == 1 || type.size() == 1 ||
             (each.kind() == type.kind() && each.size() == type.size());
    });
  }

  /// A narrow unsigned number may wrap half way through the loop.
  Variation ofExact(const Expr &value) const {
    Variation found = of(value);
    bool mayWrap = value->type.bits() < (value->type.isSigned() ? 32 : 64) && !value->variable;
    return found == Variation::Linear && mayWrap ? Variation::Other : found;
  }

  Variation of(const Expr &expr) const {
    const std::vector<Expr> &in = expr->operands;
    auto unlessVarying = [](Variation found) {
      return found == Variation::Fixed ? found : Variation::Other;
    };
    if (const Var &variable = expr->variable) {
      if (variable == loop.counter)
        return Variation::Linear;
      return effects.leavesAlone(expr) && !isAddressTaken(variable) ? Variation::Fixed
                                                                    : Variation::Other;
    }
    if (expr->isPlace())
      return isWatched(expr) && !mayBeStored(expr->type) ? unlessVarying(ofAddress(expr))
                                                         : Variation::Other;
    if (expr->is(Op::AddressOf))
      return ofAddress(in[0]);
    if (expr->is(Op::Cast) && expr->type.size() >= in[0]->type.size() && !expr->type.isFloat() &&
        !expr->type.isBool())
      return in[0]->type.isPointer() ? of(in[0]) : ofExact(in[0]);
    if ((expr->is(Op::Div) || expr->is(Op::Rem)) && constantOf(in[1]).value_or(0) <= 0)
      return Variation::Other;
    Variation worst = Variation::Fixed;
    size_t varying = 0;
    for (const Expr &operand : in) {
      Variation found = of(operand);
      worst = std::max(worst, found);
      varying += found != Variation::Fixed ? 1 : 0;
    }
    bool isLinear = expr->is(Op::Add) || expr->is(Op::Sub) || expr->is(Op::Neg) ||
                    (expr->is(Op::Mul) && varying == 1);
    return isLinear && expr->type.isInt() ? worst : unlessVarying(worst);
  }

  const For &loop;
  const std::function<bool(const Expr &)> &isWatched;
  const std::function<bool(const Var &)> &isAddressTaken;
  Effects effects;
  std::vector<Type> stored;
  Substitution temporaries;
};

bool fills(const Block &body, const Expr &place) {
  bool isLoaded = false;
  walk(body, [&](const Stmt &stmt) {
    forEachLoad(stmt,
                [&](const Expr &load) { isLoaded |= same(basePointer(load), basePointer(place)); });
  });
  return !isLoaded && !exitsOf(body).any() && std::ranges::any_of(body, [&](const Stmt &stmt) {
    return stmt.is<Assign>() && same(stmt.as<Assign>()->target, place);
  });
}

} // namespace

LinearAccesses::LinearAccesses(const For &loop, const std::function<bool(const Expr &)> &isWatched,
                               const std::function<bool(const Var &)> &isAddressTaken) {
  constexpr size_t longestBody = 200;
  if (loop.step != 1 || statementCount(loop.body) > longestBody || readsMemory(loop.begin) ||
      readsMemory(loop.end) || contains<For, While, Label, Case, Barrier, Call>(loop.body))
    return;
  Classifier classifier(loop, isWatched, isAddressTaken);
  std::function<void(const Expr &)> add = [&](const Expr &place) {
    if (has(place) || !isWatched(place))
      return;
    Expr expanded = classifier.expand(place);
    if (classifier.ofAddress(expanded) == Variation::Other)
      return;
    forEachLoadInAddress(expanded, add);
    spans.push_back({place, addressOf(expanded), fills(loop.body, place)});
  };
  walk(loop.body, [&](const Stmt &stmt) {
    forEachLoad(stmt, add);
    std::ranges::for_each(targetsOf(stmt), add);
  });
}

bool LinearAccesses::has(const Expr &place) const {
  return std::ranges::any_of(spans, [&](const Span &span) { return same(span.place, place); });
}

} // namespace aclang::codegen::checks
