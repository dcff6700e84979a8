#include "polyhedral/parallel/Distribute.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Cycles.h"
#include "ir/analysis/Jumps.h"
#include "polyhedral/parallel/ProveParallel.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// The numbers of statements of the loop's body.
using Parts = std::set<size_t>;

/// The tests of dependences are quadratic in this.
constexpr size_t mostParts = 24;

bool setsVariableOf(const Effects &first, const Effects &second) {
  return std::ranges::any_of(second.mentioned, [&](const Var &variable) {
    return first.declared.contains(variable) || first.written.contains(variable);
  });
}

/// The groups of statements that depend on each other, in an order in which they can run.
std::vector<Parts> findCycles(const Block &body, const LoopDependences &dependences) {
  size_t count = body.size();
  std::vector<Effects> effects;
  for (const Stmt &stmt : body)
    effects.push_back(effectsOf(stmt));
  std::vector<Parts> before(count);
  for (size_t a = 0; a < count; ++a)
    for (size_t b = 0; b < count; ++b)
      if (a == b || setsVariableOf(effects[a], effects[b]) ||
          setsVariableOf(effects[b], effects[a]) || dependences.mustPrecede(a, b))
        before[b].insert(a);
  std::vector<Parts> cycles;
  for (const std::vector<size_t> &cycle : cyclesInOrder(std::move(before)))
    cycles.emplace_back(cycle.begin(), cycle.end());
  return cycles;
}

Stmt loopOver(const Parts &parts, const Stmt &whole) {
  Stmt piece = whole;
  Block &body = piece.as<For>()->body;
  body.clear();
  for (size_t part : parts)
    body.push_back(whole.as<For>()->body[part]);
  return cloneWithFreshVariables({piece}).front();
}

std::optional<Guard> split(const Stmt &stmt, const Surroundings &surroundings) {
  const For &loop = *stmt.as<For>();
  LoopDependences dependences(loop, {}, surroundings);
  std::vector<Parts> cycles = findCycles(loop.body, dependences);
  if (cycles.size() == 1 || isConstant(dependences.subscriptsHold, 0))
    return std::nullopt;
  auto isParallel = [&](const Parts &parts) {
    try {
      proveParallel(loopOver(parts, stmt), surroundings);
      return true;
    } catch (const NotModelled &) {
      return false;
    }
  };
  // Neighbours stay in one loop unless that would cost one of them its parallelism.
  std::vector<std::pair<Parts, bool>> pieces;
  for (const Parts &cycle : cycles) {
    bool isFree = isParallel(cycle);
    Parts joined = pieces.empty() ? Parts() : pieces.back().first;
    joined.insert(cycle.begin(), cycle.end());
    if (!pieces.empty() && pieces.back().second == isFree && (!isFree || isParallel(joined)))
      pieces.back().first = joined;
    else
      pieces.emplace_back(cycle, isFree);
  }
  if (pieces.size() == 1)
    return std::nullopt;
  Guard guard{dependences.setup, both(dependences.subscriptsHold, dependences.arraysAreApart)};
  for (const auto &[parts, isFree] : pieces)
    guard.fast.push_back(loopOver(parts, stmt));
  return guard;
}

} // namespace

std::optional<Guard> distribute(const Stmt &loop, const Surroundings &surroundings) {
  const Block &body = loop.as<For>()->body;
  if (body.size() < 2 || body.size() > mostParts || exitsOf(body).any() || contains<Label>(body))
    return std::nullopt;
  try {
    return split(loop, surroundings);
  } catch (const NotModelled &) {
    return std::nullopt;
  }
}

} // namespace aclang::polyhedral
