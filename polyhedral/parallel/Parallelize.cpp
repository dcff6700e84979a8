#include "polyhedral/parallel/Parallelize.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Automatic.h"
#include "ir/analysis/Jumps.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/PrivatizeScalars.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SinkLastValues.h"
#include "ir/passes/SplitSerialCode.h"
#include "polyhedral/model/FlatLoops.h"
#include "polyhedral/parallel/Distribute.h"
#include "polyhedral/parallel/LaunchCost.h"
#include "polyhedral/parallel/ProveParallel.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// Runs an analysis. Returns what stood in its way, if anything did.
template <class Analysis> std::optional<std::string> obstacleTo(const Analysis &analysis) {
  try {
    analysis();
    return std::nullopt;
  } catch (const NotModelled &obstacle) {
    return obstacle.reason;
  } catch (const isl::exception &) {
    return "isl gave up on it";
  }
}

constexpr std::string_view isUncounted = "its number of iterations is not known when it starts";

Block copyOf(const Stmt &stmt) {
  Block copy = cloneWithFreshVariables({stmt});
  renameLabels(copy);
  return copy;
}

Block withAlternative(Guard guard, Block sequential) {
  if (isConstant(guard.condition, 1))
    return std::move(guard.fast);
  guard.general = std::move(sequential);
  return {std::move(guard)};
}

struct Remark {
  Location location;
  std::string text;
  bool isDone = false;
};

class Parallelizer {
public:
  Parallelizer(Block body, Surroundings surroundings, Parallelism allowed)
      : body(std::move(body)), surroundings(std::move(surroundings)), allowed(allowed) {}

  void run(Block &block) {
    Block out;
    for (Stmt &stmt : block)
      append(out, transform(std::move(stmt), "the loop", true));
    block = std::move(out);
  }

  std::vector<Remark> remarks;

private:
  void noteCounters(const Block &block) {
    walk(block, [&](const Stmt &stmt) {
      if (const auto *loop = stmt.as<For>())
        surroundings.counters.insert(loop->counter);
    });
  }

  Block transform(Stmt stmt, const std::string &subject, bool mayDistribute) {
    if (stmt.is<Workshare, Fork>()) {
      markLanes(stmt, {});
      return {std::move(stmt)};
    }
    if (!isAutomaticLoop(stmt))
      return transformInside(std::move(stmt));
    if (isEnteredByJump(stmt, {stmt}) || !stmt.is<For>() || !onlyJumpsOnwards(body)) {
      remarks.push_back(
          {stmt.location, concat(subject, " stays sequential: ",
                                 stmt.is<For>() ? "a jump may enter it" : isUncounted)});
      return transformInside(std::move(stmt));
    }
    Block code;
    std::optional<std::string> obstacle = obstacleTo([&] { code = inParallel(stmt, subject); });
    if (!obstacle)
      return code;
    if (!mayDistribute || (!contains<For>(stmt.as<For>()->body) && !isFlat(*stmt.as<For>())) ||
        exitsOf(stmt).any() || contains<Fork, Label>(stmt))
      return inParts(std::move(stmt), subject, *obstacle, mayDistribute);
    bool hasDirectives = contains<Workshare>(stmt);
    size_t known = regroupedLoops;
    bool regroups = surroundings.regroupsFloats;
    surroundings.regroupsFloats &= allowed.regroupsInNests || hasDirectives;
    code = inParts(stmt, subject, *obstacle, true);
    surroundings.regroupsFloats = regroups;
    // The optimiser sees through a loop around directives, unless a sum in it has been regrouped.
    if (!allowed.offersNests || (hasDirectives && regroupedLoops == known))
      return code;
    Stmt whole(Workshare{.depth = 0, .inOrderIf = boolean(true), .body = copyOf(stmt)},
               stmt.location);
    runOnOneThread(whole.as<Workshare>()->body);
    return {Guard{{}, boolean(false), {std::move(whole)}, std::move(code)}};
  }

  Block inParts(Stmt stmt, const std::string &subject, const std::string &obstacle,
                bool mayDistribute) {
    std::optional<Guard> pieces;
    if (mayDistribute && !obstacleTo([&] { pieces = distribute(stmt, surroundings); }) && pieces)
      return inPieces(std::move(*pieces), stmt);
    remarks.push_back({stmt.location, concat(subject, " stays sequential: ", obstacle)});
    return transformInside(std::move(stmt));
  }

  Block inParallel(const Stmt &stmt, const std::string &subject) {
    ParallelForm form = proveParallel(stmt, surroundings);
    if (isConstant(form.guard.condition, 0))
      throw NotModelled("it has no iterations");
    remarks.push_back({stmt.location, concat(subject, " ", form.details), true});
    noteCounters(form.guard.fast);
    for (Stmt &step : form.guard.fast)
      if (step.is<Workshare>()) {
        regroupedLoops += reducesFloats(step) ? 1 : 0;
        walk(step, [&](const Stmt &inner) {
          if (inner.is<For>() && form.shared.contains(inner.as<For>()->counter) &&
              &inner != &step.as<Workshare>()->body.front())
            remarks.push_back(
                {inner.location, "the loop runs in parallel, with the one around it", true});
        });
        markLanes(step, form.apart);
      }
    append(form.prologue, withAlternative(std::move(form.guard), {stmt}));
    return std::move(form.prologue);
  }

  Block inPieces(Guard guard, const Stmt &whole) {
    remarks.push_back(
        {whole.location, concat("the loop is split into ", guard.fast.size(), " parts"), true});
    noteCounters(guard.fast);
    Block pieces = std::exchange(guard.fast, {});
    for (size_t i = 0; i < pieces.size(); ++i)
      append(guard.fast, transform(pieces[i], concat("part ", i + 1, " of the loop"), false));
    return withAlternative(std::move(guard), {whole});
  }

  Block transformInside(Stmt stmt) {
    bool hasChoice = stmt.is<For, While>() && !contains<Workshare, Fork>(stmt) &&
                     exitsOf(stmt).labels.empty() && !isEnteredByJump(stmt, {stmt}) &&
                     onlyJumpsOnwards(body);
    Block sequential = hasChoice ? copyOf(stmt) : Block();
    size_t firstRemark = remarks.size();
    forEachBlock(stmt, [&](Block &inner) { run(inner); });
    if (!hasChoice || !contains<Workshare>(stmt))
      return {std::move(stmt)};
    Expr pays = paysForLaunches(stmt);
    if (!isConstant(pays, 0))
      return withAlternative({{}, pays, {std::move(stmt)}}, std::move(sequential));
    for (Remark &remark : std::span(remarks).subspan(firstRemark))
      if (remark.isDone)
        remark = {remark.location,
                  "the loop stays sequential: it is too short for a launch of its own"};
    return sequential;
  }

  /// For the automatic loops inside a parallel construct.
  void markLanes(Stmt &construct, const VarSet &apart) {
    forEachBlock(construct, [&](Block &block) {
      walk(block, [&](Stmt &stmt) {
        if (!isAutomaticLoop(stmt))
          return;
        std::optional<std::string> obstacle(isUncounted);
        if (auto *loop = stmt.as<For>())
          obstacle = obstacleTo([&] { proveLanes(*loop, apart, surroundings); });
        remarks.push_back({stmt.location,
                           obstacle
                               ? "the loop stays sequential inside a parallel one: " + *obstacle
                               : "the loop may run in vector lanes inside a parallel one",
                           !obstacle});
      });
    });
  }

  /// As it was, for its jumps.
  Block body;
  Surroundings surroundings;
  Parallelism allowed;
  size_t regroupedLoops = 0;
};

/// Subscripts must show the counters of the loops around them, and no temporary may stand between
/// two loops of a nest.
void forwardInAutomaticLoops(Block &block, const VarSet &addressTaken) {
  for (Stmt &stmt : block) {
    if (!isAutomaticLoop(stmt)) {
      forEachBlock(stmt, [&](Block &inner) { forwardInAutomaticLoops(inner, addressTaken); });
      continue;
    }
    Block loop = {std::move(stmt)};
    forwardAddresses(loop, addressTaken);
    stmt = std::move(loop.front());
  }
}

} // namespace

Surroundings prepareAutomaticLoops(Region &region, const Functions &functions,
                                   bool regroupsFloats) {
  narrowScopes(region.body);
  simplify(region.body);
  forwardInAutomaticLoops(region.body, effectsOf(region.body).addressTaken);
  sinkLastValues(region.body);
  std::vector<Var> original = region.parameters;
  passMappedByAddress(region);
  VarSet mappedScalars;
  for (size_t i = 0; i < original.size(); ++i)
    if (original[i]->storage == Storage::Mapped && original[i]->type.isScalar())
      mappedScalars.insert(region.parameters[i]);
  Effects effects = effectsOf(region.body);
  walk(region.body, [&](const Stmt &stmt) {
    if (const auto *loop = stmt.as<For>())
      effects.written.insert(loop->counter);
  });
  return {functions, effects.addressTaken, effects.written, std::move(mappedScalars),
          regroupsFloats};
}

void parallelizeLoops(Region &region, const Functions &functions, Parallelism allowed,
                      Diagnostics &diagnostics) {
  bool hasAny = false;
  walk(region.body, [&](const Stmt &stmt) { hasAny |= isAutomaticLoop(stmt); });
  if (!hasAny)
    return;
  Surroundings surroundings = prepareAutomaticLoops(region, functions, allowed.regroupsFloats);
  Parallelizer parallelizer(region.body, std::move(surroundings), allowed);
  parallelizer.run(region.body);
  for (const auto &[location, text, isDone] : parallelizer.remarks) {
    if (isDone)
      diagnostics.done(location, text);
    else
      diagnostics.missed(location, text);
  }
}

} // namespace aclang::polyhedral
