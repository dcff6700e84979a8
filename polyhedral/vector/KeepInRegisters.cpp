#include "polyhedral/vector/KeepInRegisters.h"

#include "ir/Build.h"
#include "ir/Limits.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

struct Use {
  Expr place;
  bool writes;
};

std::vector<Use> usesIn(const Block &body) {
  std::vector<Use> uses;
  walk(body, [&](const Stmt &stmt) {
    forEachLoad(stmt, [&](const Expr &place) { uses.push_back({place, false}); });
    for (const Expr &target : targetsOf(stmt))
      uses.push_back({target, true});
  });
  std::erase_if(uses, [](const Use &each) { return !basePointer(each.place); });
  return uses;
}

enum class Stores : uint8_t { None, AloneInArray, All };

void promote(Stmt stmt, Block &out, Stores moved) {
  auto *loop = stmt.as<For>();
  if (loop == nullptr || exitsOf(loop->body).any())
    return out.push_back(std::move(stmt));
  Effects effects = effectsOf(stmt);
  std::vector<Use> uses = usesIn(loop->body);
  Block before;
  Block after;
  for (const Expr &place : certainAccesses(loop->body)) {
    Expr base = basePointer(place);
    if (!base || !place->type.isNumber() || readsMemory(addressOf(place)) ||
        !effects.leavesAlone(place))
      continue;
    bool isWritten = false;
    bool hasOthers = false;
    for (const Use &other : uses)
      if (same(basePointer(other.place), base)) {
        isWritten |= other.writes && (moved != Stores::All || same(other.place, place));
        hasOthers |= !same(other.place, place);
      }
    if (isWritten && (moved == Stores::None || (hasOthers && moved != Stores::All)))
      continue;
    if (std::ranges::any_of(before,
                            [&](Stmt &known) { return same(definitionIn(known).second, place); }))
      continue;
    Expr held = let(before, base->variable ? base->variable->name + "_held" : "held", place);
    rewrite(loop->body, [&](const Expr &expr) { return same(expr, place) ? held : nullptr; });
    if (isWritten)
      after.emplace_back(Assign{place, held});
  }
  Expr runs = lt(loop->begin, loop->end);
  if (before.empty())
    return out.push_back(std::move(stmt));
  before.push_back(std::move(stmt));
  append(before, std::move(after));
  out.emplace_back(If{runs, std::move(before)});
}

VarSet writtenBases(const std::vector<Use> &uses) {
  VarSet bases;
  for (const Use &each : uses)
    if (each.writes)
      bases.insert(basePointer(each.place)->variable);
  return bases;
}

/// Names the elements that the block reads more than once, in arrays that nothing writes.
void loadOnce(Block &block, const VarSet &written, const Effects &effects) {
  for (Stmt &stmt : block)
    forEachBlock(stmt, [&](Block &inner) { loadOnce(inner, written, effects); });
  if (contains<Label, Case>(block))
    return;
  std::vector<Use> uses = usesIn(block);
  std::vector<std::pair<Expr, Expr>> held;
  ExprRule toHeld = [&](const Expr &expr) -> Expr {
    if (expr->is(Op::AddressOf) || expr->is(Op::Lanes))
      return expr;
    auto found = std::ranges::find_if(held, [&](auto &each) { return same(each.first, expr); });
    return found == held.end() ? nullptr : found->second;
  };
  Block result;
  for (Stmt &stmt : block) {
    for (const Expr &place :
         stmt.is<Decl, Assign>() ? certainAccesses({stmt}) : std::vector<Expr>()) {
      Expr base = basePointer(place);
      if (base && base->variable && !effects.declared.contains(base->variable) &&
          !written.contains(base->variable) && place->type.isNumber() && !toHeld(place) &&
          !readsMemory(addressOf(place)) &&
          !anyOf(place, [&](const Expr &node) { return effects.mayChange(node->variable); }) &&
          std::ranges::count_if(uses, [&](const Use &each) { return same(each.place, place); }) > 1)
        held.emplace_back(place, let(result, base->variable->name + "_read", place));
    }
    if (!held.empty())
      rewrite(stmt, toHeld);
    result.push_back(std::move(stmt));
  }
  block = std::move(result);
}

} // namespace

void keepInRegisters(Block &kernel, bool movesStores) {
  // A kernel holds several versions of its loop.
  if (statementCount(kernel) > 4 * mostTunedStatements)
    return;
  expandEach(kernel, [&](Stmt stmt, Block &out) {
    promote(std::move(stmt), out, movesStores ? Stores::AloneInArray : Stores::None);
  });
  Effects effects = effectsOf(kernel);
  VarSet scratch;
  walk(kernel, [&](const Stmt &stmt) {
    if (const auto *allocate = stmt.as<Allocate>())
      scratch.insert(allocate->pointer);
  });
  std::vector<Use> uses = usesIn(kernel);
  if (std::ranges::all_of(uses, [&](const Use &each) {
        Var base = basePointer(each.place)->variable;
        return !each.writes || scratch.contains(base) || (base && !effects.declared.contains(base));
      }))
    loadOnce(kernel, writtenBases(uses), effects);
}

Block keepSumsInRegisters(For loop) {
  Block code;
  promote(std::move(loop), code, Stores::All);
  return code;
}

Expr pointersAreApart(const Workshare &workshare) {
  const Block body = {workshare};
  Effects effects = effectsOf(body);
  if (contains<Call, Atomic, Critical, Fence, Print>(body) || !workshare.privates.empty() ||
      !effects.addressTaken.empty())
    return nullptr;
  std::vector<Use> uses = usesIn(body);
  VarSet bases;
  constexpr size_t manyLoads = 12;
  size_t loadsAgain = 0;
  bool hasStored = false;
  for (auto each = uses.begin(); each != uses.end(); ++each) {
    Expr base = basePointer(each->place);
    if (!base->variable || !effects.isParameter(base))
      return nullptr;
    bases.insert(base->variable);
    if (hasStored && !each->writes && loadsAgain < manyLoads &&
        std::any_of(uses.begin(), each, [&](auto &seen) { return same(seen.place, each->place); }))
      ++loadsAgain;
    hasStored |= each->writes;
  }
  if (loadsAgain < manyLoads)
    return nullptr;
  VarSet written = writtenBases(uses);
  Expr holds = boolean(true);
  for (auto a = bases.begin(); a != bases.end(); ++a)
    for (auto b = a + 1; b != bases.end(); ++b)
      if (written.contains(*a) || written.contains(*b))
        holds = both(holds, negation(sameAllocation(use(*a), use(*b))));
  return holds;
}

} // namespace aclang::polyhedral
