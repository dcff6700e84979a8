#include "polyhedral/Optimize.h"

#include "ir/Build.h"
#include "ir/Limits.h"
#include "ir/Walk.h"
#include "ir/analysis/Automatic.h"
#include "ir/analysis/Effects.h"
#include "polyhedral/Plan.h"
#include "polyhedral/VectorVariants.h"
#include "polyhedral/model/FlatLoops.h"
#include "polyhedral/model/Guards.h"
#include "polyhedral/model/Phases.h"
#include "polyhedral/schedule/Fusion.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// A parallel nest keeps its statements together, unless one of them may hide a contraction, or an
/// axis for a grid.
Scop scopOf(const Block &loops, const targets::Target &target, Level level, Expr &condition) {
  Nest nest = prepareNests(loops);
  condition = splitFlatLoops(nest);
  if (!loops.front().is<Workshare>() || isWholeNest(loops.front()))
    unrollPhases(nest.body);
  Scop scop = extractScop(std::move(nest));
  constexpr size_t contractionDepth = 3;
  if (!loops.front().is<Workshare>() || isWholeNest(loops.front()) ||
      target.mapping == targets::Mapping::Grid ||
      (level == Level::All && scop.depth() >= contractionDepth && scop.hasSums()))
    splitStatements(scop);
  return scop;
}

bool isCpu(const targets::Target &target) { return target.mapping == targets::Mapping::Tasks; }

/// Whether a grid's general kernels are as good as any. They bound the number of work-items, which
/// reductions and large private arrays need.
bool suitsGeneralGrid(const Stmt &stmt, const targets::Target &target) {
  constexpr uint64_t large = 1024;
  const auto *workshare = stmt.as<Workshare>();
  return workshare == nullptr || !workshare->reductions.empty() || contains<Allocate>(stmt) ||
         std::ranges::any_of(effectsOf(stmt).declared,
                             [](const Var &variable) { return variable->type.size() > large; }) ||
         (target.itemBytes == 0 && !contains<For>(workshare->loop().body));
}

class Optimizer {
public:
  Optimizer(const Block &loops, const targets::Target &target, const Options &options)
      : stmt(loops.front()), count(loops.size()), target(target), options(options),
        scop(scopOf(loops, target, options.level, hasWholeRows)), guard{scop.setup},
        ranges(scop, guard.setup) {}

  Tuning run(bool needsBlocks) {
    std::vector<Shape> shapes = analyze();
    if (count > 1 && !gainsFromFusion(*nest))
      return {};
    guard.condition = both(both(hasWholeRows, rowsStayApart(shapes, scop, ranges)),
                           both(noWrapping(scop, ranges), noOverlap(scop, ranges, guard.setup)));
    if (isConstant(guard.condition, 0))
      throw NotModelled("its subscripts wrap around");
    Schedule schedule =
        scheduleNest(nest, target.mapping,
                     options.level == Level::All && (isCpu(target) || target.hasOnChipMemory),
                     options.givenTileSize(2));
    if ((needsBlocks && !hasBlocks(schedule)) || !isWorthIt(schedule))
      return {};

    Tuning tuning;
    auto emit = [&](const targets::VectorUnit &unit) {
      return emitPlan(schedule, target, unit, options, stmt.location.line, tuning);
    };
    // Without vectors the variants would all be alike.
    size_t variants = options.level == Level::Tile ? 1 : target.vectorUnits.size();
    guard.fast =
        isCpu(target) ? chooseByVectorWidth(target, variants, emit) : emit({target.itemBytes});
    if (count > 1) {
      // Singly, the loops may still be vectorized on the word of their directives.
      if (!tuning.hasVectors && options.level > Level::Tile)
        return {};
      tuning.remarks.front().insert(0, concat(count, " nests fused; "));
    }
    tuning.guard = std::move(guard);
    return tuning;
  }

private:
  bool isWorthIt(const Schedule &schedule) const {
    if (target.mapping == targets::Mapping::SingleItem)
      return true;
    // The workshares in a sequential loop are tuned singly, unless the loop itself brings reuse.
    if (!stmt.is<Workshare>())
      return hasContraction(schedule) || hasBlocks(schedule) ||
             anyStep(schedule,
                     [](const Step &step) { return std::holds_alternative<Wavefronts>(step.how); });
    auto isSerial = [](const Step &step) { return std::holds_alternative<Serial>(step.how); };
    if (isWholeNest(stmt)) {
      if (std::ranges::all_of(schedule, isSerial))
        throw NotModelled("no part of it is independent of the rest");
      return true;
    }
    // The directive knows of an independence that the model has missed.
    if (groupTogether(nest->model, nest->all()).axes.empty() &&
        !std::ranges::all_of(
            schedule, [](const Step &step) { return std::holds_alternative<Parallel>(step.how); }))
      throw NotModelled("its iterations cannot be shown to be independent");
    return true;
  }

  size_t sequentialLoops() const {
    size_t count = 0;
    for (size_t loop = 0; loop < nest->scop.loops.size(); ++loop)
      count += nest->model.carriesDependence(loop) ? 1 : 0;
    return count;
  }

  /// Finds the dependences, and returns the shapes under which they hold.
  std::vector<Shape> analyze() {
    std::vector<Shape> shapes = recoverShapes(scop, true);
    if (isConstant(rowsStayApart(shapes, scop, ranges), 0))
      shapes = recoverShapes(scop, false);
    nest = makePart(isl, withSubscripts(scop, shapes));
    size_t sequential = sequentialLoops();
    if (sequential == 0)
      return shapes;
    // The dependences may only come from a dimension that was missed.
    std::optional<std::vector<Shape>> withPlanes = guessPlanes(shapes);
    if (!withPlanes)
      return shapes;
    PartRef plain = std::exchange(nest, makePart(isl, withSubscripts(scop, *withPlanes)));
    if (sequentialLoops() < sequential)
      return *withPlanes;
    nest = plain;
    return shapes;
  }

  /// Nothing, unless the guess differs from the known shapes and may hold.
  std::optional<std::vector<Shape>> guessPlanes(const std::vector<Shape> &known) const {
    try {
      std::vector<Shape> guess = recoverShapes(scop, true, true);
      if (std::ranges::equal(known, guess, {}, &Shape::strides, &Shape::strides) ||
          isConstant(rowsStayApart(guess, scop, ranges), 0))
        return std::nullopt;
      return guess;
    } catch (const NotModelled &) {
      return std::nullopt;
    }
  }

  /// The first of `count` loops.
  const Stmt &stmt;
  size_t count;
  const targets::Target &target;
  const Options &options;
  Expr hasWholeRows;
  Scop scop;
  Guard guard;
  Ranges ranges;
  IslContext isl;
  PartRef nest;
};

Tuning tryToOptimize(const Block &loops, const targets::Target &target, const Options &options,
                     bool needsBlocks = false) {
  if (options.level == Level::None || (!isCpu(target) && (needsBlocks || loops.size() > 1)) ||
      (target.mapping == targets::Mapping::Grid && suitsGeneralGrid(loops.front(), target)))
    return {};
  if (isTooLargeToTune(loops))
    return {.obstacle = concat("it has over ", mostTunedStatements, " statements, or over ",
                               deepestTunedBlocks, " levels of loops and branches")};
  try {
    return Optimizer(loops, target, options).run(needsBlocks);
  } catch (const NotModelled &obstacle) {
    return {.obstacle = obstacle.reason};
  } catch (const isl::exception &) {
    // Its own words only name whatever step met the limit.
    return {.obstacle = "isl gave up on it", .wasTooCostly = true};
  }
}

} // namespace

Tuning optimize(const Stmt &stmt, const targets::Target &target, const Options &options) {
  return tryToOptimize({stmt}, target, options);
}

Tuning optimizeInBlocks(const Stmt &stmt, const targets::Target &target, const Options &options) {
  Tuning tuning = tryToOptimize({stmt}, target, options, true);
  tuning.obstacle.clear();
  return tuning;
}

Tuning fuse(const Block &loops, const targets::Target &target, const Options &options) {
  return tryToOptimize(loops, target, options);
}

} // namespace aclang::polyhedral
