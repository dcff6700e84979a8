#include "polyhedral/vector/KeepInRegisters.h"

#include "ir/Build.h"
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

void promote(Stmt stmt, Block &out) {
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
        isWritten |= other.writes;
        hasOthers |= !same(other.place, place);
      }
    if (isWritten && hasOthers)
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

} // namespace

void keepInRegisters(Block &kernel) { expandEach(kernel, promote); }

} // namespace aclang::polyhedral
