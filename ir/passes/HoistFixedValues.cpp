#include "ir/passes/HoistFixedValues.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Places.h"
#include "ir/analysis/SharedMemory.h"
#include "ir/passes/RemoveAbstractions.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitSerialCode.h"

#include <algorithm>
#include <limits>

namespace aclang::ir {
namespace {

using Access = SharedMemory::Access;

/// The bytes that a place may cover, from the pointer through which it is reached.
struct Span {
  int64_t begin = std::numeric_limits<int64_t>::min();
  int64_t end = std::numeric_limits<int64_t>::max();
  bool isExact = false;
};

Span spanOf(const Expr &place, const Var &pointer) {
  if (!place->is(Op::Index) && !place->is(Op::Member))
    return {};
  Expr base = place->operands[0];
  bool isThroughPointer = base->type.isPointer();
  while (base->is(Op::Cast) && base->operands[0]->type.isPointer())
    base = base->operands[0];
  Span whole = base->variable == pointer
                   ? Span{0, 0, true}
                   : spanOf(base->is(Op::AddressOf) ? base->operands[0] : base, pointer);
  if (isThroughPointer && base->variable != pointer && !base->is(Op::AddressOf))
    return {};
  auto size = static_cast<int64_t>(place->type.size());
  std::optional<int64_t> position = place->is(Op::Index) ? constantOf(place->operands[1]) : 0;
  if (!whole.isExact || !position) {
    // An array of one element may stand for a longer one.
    bool staysInside = !isThroughPointer && (!base->type.isArray() || base->type.length() > 1);
    return staysInside ? Span{whole.begin, whole.end} : Span();
  }
  int64_t begin =
      whole.begin + (place->is(Op::Index)
                         ? *position * size
                         : static_cast<int64_t>(base->type.record().fields[place->integer].offset));
  return {begin, begin + size, true};
}

bool mayAlias(const Type &stored, const Type &loaded) {
  return !stored.isScalar() || stored.size() == 1 || loaded.size() == 1 ||
         (stored.kind() == loaded.kind() && stored.size() == loaded.size());
}

class Hoister {
public:
  Hoister(Region &region, bool isHopeful) : region(region), isHopeful(isHopeful) {}

  std::vector<FixedValue> run() {
    removeAbstractions(region.body);
    passUnsetByAddress();
    while (hoistOneLevel())
      removeAbstractions(region.body);
    return std::move(hoisted);
  }

private:
  /// Scalars that are set keep their names, so that they can be made private.
  void passUnsetByAddress() {
    VarSet written = effectsOf(region.body).written;
    Region chosen{.body = std::move(region.body)};
    std::vector<Var *> places;
    for (Var &parameter : region.parameters)
      if (parameter->storage == Storage::Mapped &&
          (!parameter->type.isScalar() || !written.contains(parameter))) {
        chosen.parameters.push_back(parameter);
        places.push_back(&parameter);
      }
    passMappedByAddress(chosen);
    region.body = std::move(chosen.body);
    for (size_t i = 0; i < places.size(); ++i)
      *places[i] = chosen.parameters[i];
  }

  bool isFixed(const Expr &expr) const {
    return isPlanExpr(expr) && !anyOf(expr, [&](const Expr &node) {
             const Var &variable = node->variable;
             return node->isPlanQuery() || node->isTeamQuery() ||
                    (variable &&
                     (variable->storage != Storage::Automatic || effects.mayChange(variable) ||
                      std::ranges::count(region.parameters, variable) == 0));
           });
  }

  /// An array's elements stay where they are, because the host may not have them.
  bool isWorthIt(const Expr &place, const std::vector<const Access *> &siblings) const {
    return place->type.isPointer() || place->is(Op::Member) ||
           std::ranges::all_of(
               siblings, [&](const Access *other) { return isFixed(addressOf(other->place)); });
  }

  void consider(const Access &load, const std::vector<const Access *> &siblings,
                const std::vector<const Access *> &stores) {
    const Expr &place = load.place;
    if (place->variable || !place->type.isScalar() || !isFixed(addressOf(place)) ||
        replacementOf(place) || !isWorthIt(place, siblings))
      return;
    const Var &base = load.parameters.front();
    Span own = spanOf(place, base);
    for (const Access *other : siblings)
      if (Span span = other->isSpecial && !other->place->is(Op::Member)
                          ? Span()
                          : spanOf(other->place, base);
          (other->writes || other->isSpecial) && span.begin < own.end && own.begin < span.end)
        return;
    bool mayBeStored = false;
    for (const Access *store : stores)
      if (mayAlias(store->place->type, place->type)) {
        if (store->isElsewhere && !isHopeful)
          return;
        mayBeStored = true;
      }
    add(place, {makeVariable(nameOf(place), place->type), addressOf(place), base, mayBeStored});
  }

  void add(const Expr &expr, const FixedValue &value) {
    replacements.emplace_back(expr, use(value.parameter));
    hoisted.push_back(value);
    region.parameters.push_back(value.parameter);
  }

  Expr replacementOf(const Expr &expr) const {
    auto found = std::ranges::find_if(replacements,
                                      [&](const auto &known) { return same(known.first, expr); });
    return found != replacements.end() ? found->second : nullptr;
  }

  Expr replaceLoads(const Expr &expr) {
    if (expr->is(Op::AddressOf))
      return addressOf(replaceInside(expr->operands[0]));
    // On a device, a pointer that is only compared would be the host's and the other would not.
    if (comparedPointers(expr).first && isFixed(expr) && !replacementOf(expr))
      add(expr, {makeVariable("distance", expr->type), expr});
    return expr->type.isScalar() && !expr->operands.empty() ? replacementOf(expr) : nullptr;
  }

  Expr replaceInside(const Expr &place) {
    std::vector<Expr> operands = place->operands;
    for (Expr &operand : operands)
      operand = rewrite(operand, [&](const Expr &expr) { return replaceLoads(expr); });
    return operands.empty() ? place : rebuild(place, std::move(operands));
  }

  /// Pointers, and the subscripts that choose among pointers. Returns whether there were any.
  bool forwardFixedAddresses() {
    VarSet choosers;
    walkExprs(region.body, [&](const Expr &expr) {
      if (expr->is(Op::Index) && expr->type.containsPointer())
        walk(expr->operands[1], [&](const Expr &part) { choosers.insert(part->variable); });
    });
    auto mentionsIn = [&] {
      Effects now = effectsOf(region.body);
      return now.mentioned.end() - now.mentioned.begin();
    };
    auto before = mentionsIn();
    forwardValues(region.body, [&](const Decl &decl) {
      return (decl.variable->type.isPointer() || choosers.contains(decl.variable)) &&
             isFixed(decl.init);
    });
    return mentionsIn() < before;
  }

  bool hoistOneLevel() {
    effects = effectsOf(region.body);
    while (forwardFixedAddresses()) {
      removeAbstractions(region.body);
      effects = effectsOf(region.body);
    }
    SharedMemory memory = findSharedMemory(region);
    std::map<Var, std::vector<const Access *>> byParameter;
    std::vector<const Access *> stores;
    for (const Access &access : memory.accesses) {
      for (const Var &parameter : access.parameters)
        byParameter[parameter].push_back(&access);
      if (access.writes)
        stores.push_back(&access);
    }
    size_t before = hoisted.size();
    for (const Access &access : memory.accesses)
      if (!access.writes && !access.isElsewhere && access.parameters.size() == 1)
        consider(access, byParameter[access.parameters.front()], stores);
    rewrite(region.body, [&](const Expr &expr) { return replaceLoads(expr); });
    return hoisted.size() > before;
  }

  Region &region;
  /// It assumes that every store's pointer will turn out to be fixed, so that the host can check
  /// it.
  bool isHopeful;
  Effects effects;
  std::vector<std::pair<Expr, Expr>> replacements;
  std::vector<FixedValue> hoisted;
};

} // namespace

std::vector<FixedValue> hoistFixedValues(Region &region) {
  Region hoped = region;
  std::vector<FixedValue> hoisted = Hoister(hoped, true).run();
  if (std::ranges::any_of(findSharedMemory(hoped).accesses,
                          [](const Access &access) { return access.writes && access.isElsewhere; }))
    return Hoister(region, false).run();
  region = std::move(hoped);
  return hoisted;
}

} // namespace aclang::ir
