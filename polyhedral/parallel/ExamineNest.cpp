#include "polyhedral/parallel/ExamineNest.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Jumps.h"
#include "polyhedral/parallel/LoopDependences.h"
#include "polyhedral/parallel/Parallelize.h"
#include "polyhedral/regions/Conditions.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// What ties the iterations together, apart from memory.
std::string obstacleIn(const For &loop, const VarSet &partials) {
  if (exitsOf(loop.body).breaks)
    return "it may end early";
  if (contains<Critical>(loop.body))
    return "it has a critical section";
  Effects effects = effectsOf(loop.body);
  for (const Var &variable : effects.free())
    if (effects.mayChange(variable) && !partials.contains(variable))
      return concat("its iterations share '", variable->name, "'");
  return "";
}

std::vector<Expr> conditionsOf(const LoopDependences &dependences, const Region &region,
                               const std::vector<Expr> &known) {
  Substitution values;
  for (const Stmt &step : dependences.setup)
    if (const auto *decl = step.as<Decl>(); decl != nullptr && decl->init)
      values[decl->variable] = substitute(decl->init, values);
  Expr condition = substitute(dependences.subscriptsHold, values);
  bool comparesWithinArray =
      anyOf(substitute(dependences.arraysAreApart, values), [](const Expr &node) {
        return node->is(Op::SameAllocation) && same(node->operands[0], node->operands[1]);
      });
  if (comparesWithinArray || anyOf(condition, [&](const Expr &node) {
        return node->isPlace() && std::ranges::count(region.parameters, node->variable) == 0;
      }))
    throw NotModelled("its subscripts depend on data");
  Conditions conditions;
  for (const Expr &fact : known)
    conditions.add(fact);
  conditions.add(condition);
  return conditions.list(known);
}

} // namespace

std::vector<For *> nestOf(Region &region) {
  std::vector<For *> loops;
  walk(region.body, [&](Stmt &stmt) {
    if (auto *workshare = stmt.as<Workshare>(); workshare != nullptr && loops.empty())
      loops.push_back(&workshare->loop());
  });
  while (!loops.empty()) {
    Block *body = &loops.back()->body;
    auto holdsLoop = [](const Stmt &stmt) { return contains<For, While>(stmt); };
    auto inner = std::ranges::find_if(*body, holdsLoop);
    if (std::ranges::count_if(*body, holdsLoop) != 1)
      break;
    // An inner `simd` directive.
    For *loop = inner->is<Workshare>() ? &inner->as<Workshare>()->loop() : inner->as<For>();
    if (loop == nullptr)
      break;
    loops.push_back(loop);
  }
  return loops;
}

bool interchange(Region &region, size_t depth) {
  forwardAddresses(region.body);
  std::vector<For *> loops = nestOf(region);
  if (loops.size() < depth + 2)
    return false;
  For &outer = *loops[depth];
  For &inner = *loops[depth + 1];
  std::erase_if(outer.body, [&, used = effectsOf(Stmt(inner)).mentioned](const Stmt &stmt) {
    return stmt.is<Decl>() && !used.contains(stmt.as<Decl>()->variable);
  });
  if (outer.body.size() != 1 || !outer.body.front().is<For>())
    return false;
  For &moved = *outer.body.front().as<For>();
  if (Effects effects = effectsOf(Stmt(outer));
      !effects.isParameter(moved.begin) || !effects.isParameter(moved.end) ||
      moved.step != outer.step || exitsOf(moved.body).breaks)
    return false;
  std::swap(outer.counter, moved.counter);
  std::swap(outer.begin, moved.begin);
  std::swap(outer.end, moved.end);
  return true;
}

std::vector<Freedom> examineNest(Region region, size_t depth, const std::vector<Expr> &known) {
  Functions none;
  Surroundings surroundings = prepareAutomaticLoops(region, none, true);
  VarSet partials;
  walk(region.body, [&](Stmt &stmt) {
    if (stmt.is<Fork>() || (stmt.is<Workshare>() && stmt.as<Workshare>()->overThreads))
      for (const Reduction &reduction : reductionsOf(stmt))
        partials.insert(reduction.partial);
  });
  std::vector<For *> loops = nestOf(region);
  std::vector<Freedom> freedoms(depth, {"its number of iterations is not known when it starts"});
  loops.resize(std::min(loops.size(), depth));
  std::optional<LoopDependences> dependences;
  for (size_t level = 1; level < loops.size(); ++level) {
    Freedom &freedom = freedoms[level] = {obstacleIn(*loops[level], partials)};
    try {
      if (freedom.obstacle.empty() && !dependences)
        dependences.emplace(*loops.front(), std::vector<Expr>(), surroundings);
      if (freedom.obstacle.empty())
        freedom.obstacle = dependences->obstacle(loops[level]->counter).value_or("");
      if (freedom.obstacle.empty())
        freedom.conditions = conditionsOf(*dependences, region, known);
    } catch (const NotModelled &cause) {
      freedom.obstacle = cause.reason;
    } catch (const isl::exception &) {
      freedom.obstacle = "its dependences are too costly to work out";
    }
  }
  freedoms.front() = {};
  return freedoms;
}

} // namespace aclang::polyhedral
