#include "polyhedral/Optimize.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "polyhedral/VectorVariants.h"
#include "polyhedral/emit/Kernels.h"
#include "polyhedral/vector/KeepInRegisters.h"
#include "polyhedral/vector/Vectorize.h"

#include <algorithm>
#include <numeric>

namespace aclang::polyhedral {
using namespace ir;

namespace {

struct Kernel {
  Group group;
  std::optional<Contraction> contraction;
  PointOrder order;
};

std::vector<Kernel> schedule(const Model &model, Level level) {
  std::vector<size_t> all(model.scop.statements.size());
  std::iota(all.begin(), all.end(), 0);
  bool seeksContractions = level == Level::All && mayHoldContraction(model.scop);
  std::vector<Kernel> kernels;
  for (Group &group : seeksContractions ? splitAroundContractions(model)
                                        : std::vector{groupTogether(model, all)}) {
    if (group.axes.empty())
      throw NotModelled("its iterations cannot be shown to be independent");
    kernels.push_back({group, seeksContractions ? findContraction(model, group) : std::nullopt,
                       choosePointOrder(model, group)});
  }
  return kernels;
}

Block emitKernel(const KernelContext &context, const Kernel &kernel) {
  if (!kernel.contraction)
    return emitTiledKernel(context, kernel.group, kernel.order);
  Block packed = emitContractionKernel(context, kernel.group, *kernel.contraction);
  if (kernel.group.axes.size() == 2)
    return packed;
  // A batch of tiny matrices would spend its time on packing and padding.
  constexpr int64_t fewestResults = 48;
  auto extent = [&](size_t axis) {
    const Interval &range =
        context.ranges.ofLoop(kernel.group.axes[axis].at(kernel.contraction->statement));
    return plus(sub(range.high, range.low), 1);
  };
  Expr results = mul(extent(kernel.contraction->rowAxis), extent(kernel.contraction->columnAxis));
  return {If{le(int64(fewestResults), results), std::move(packed),
             cloneWithFreshVariables(emitTiledKernel(context, kernel.group, kernel.order))}};
}

std::string describe(const Scop &scop, const Kernel &kernel, bool hasLanes, Level level) {
  auto nameOf = [&](size_t loop) { return concat("'", scop.loops[loop].counter->name, "'"); };
  auto axisName = [&](size_t axis) { return nameOf(kernel.group.axes[axis].begin()->second); };
  std::string text = "tiled over ";
  for (size_t axis = 0; axis < kernel.group.axes.size(); ++axis)
    text += (axis == 0 ? "" : ", ") + axisName(axis);
  if (kernel.contraction)
    return concat(text, "; contraction over ", nameOf(kernel.contraction->sumLoops.front()),
                  ", with packed operands and register blocks");
  const PointOrder &order = kernel.order;
  if (order.kind == PointOrder::Kind::AxisInnermost)
    text += concat("; ", axisName(order.fastAxis), " moved innermost");
  if (hasLanes)
    text += concat(level == Level::Stripmine ? "; strip-mined along " : "; vectorized along ",
                   order.laneLoops.empty() ? axisName(order.fastAxis)
                                           : nameOf(order.laneLoops.front()));
  return text;
}

class Optimizer {
public:
  Optimizer(const Stmt &stmt, const targets::Target &target, const Options &options)
      : stmt(stmt), target(target), options(options), scop(extractScop(prepareNest(stmt))),
        guard{scop.setup}, ranges(scop, guard.setup), model(isl, scop) {}

  Tuning run() {
    // A sequential loop is taken over only to bring the sum of a contraction inside.
    bool needsContraction = !stmt.is<Workshare>();
    if (needsContraction && (options.level != Level::All || !mayHoldContraction(scop)))
      return {};
    std::vector<Shape> shapes = analyze();
    guard.condition = both(rowsStayApart(shapes, scop, ranges),
                           both(noWrapping(scop, ranges), noOverlap(scop, ranges, guard.setup)));
    if (isConstant(guard.condition, 0))
      throw NotModelled("its subscripts wrap around");
    std::vector<Kernel> kernels = schedule(model, options.level);
    if (needsContraction &&
        std::ranges::none_of(kernels, [](const Kernel &k) { return k.contraction.has_value(); }))
      return {};

    // Without vectors the variants would all be alike.
    size_t variants = options.level == Level::Tile ? 1 : target.vectorUnits.size();
    Tuning tuning;
    guard.fast = chooseByVectorWidth(target, variants, [&](const targets::VectorUnit &unit) {
      return emit(kernels, unit, tuning);
    });
    tuning.guard = std::move(guard);
    return tuning;
  }

private:
  size_t sequentialLoops() const {
    size_t count = 0;
    for (size_t loop = 0; loop < scop.loops.size(); ++loop)
      count += model.carriesDependence(loop) ? 1 : 0;
    return count;
  }

  /// Finds the dependences, and returns the shapes under which they hold.
  std::vector<Shape> analyze() {
    std::vector<Shape> shapes = recoverShapes(scop, true);
    if (isConstant(rowsStayApart(shapes, scop, ranges), 0))
      shapes = recoverShapes(scop, false);
    model.analyzeDependences(shapes);
    size_t sequential = sequentialLoops();
    if (!stmt.is<Workshare>() || sequential == 0)
      return shapes;
    // The dependences may only come from a dimension that was missed.
    std::optional<std::vector<Shape>> withPlanes = guessPlanes(shapes);
    if (!withPlanes)
      return shapes;
    model.analyzeDependences(*withPlanes);
    if (sequentialLoops() < sequential)
      return *withPlanes;
    model.analyzeDependences(shapes);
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

  Block emit(const std::vector<Kernel> &kernels, const targets::VectorUnit &unit,
             Tuning &tuning) const {
    tuning.remarks.clear();
    KernelContext context{
        model, ranges,  target,
        unit,  options, options.level == Level::Tile ? "tuned" : concat("v", unit.bytes)};
    Block plan;
    for (const Kernel &kernel : kernels) {
      Block code = emitKernel(context, kernel);
      // The estimates of cost are rough, and know less than the schedule does.
      VectorOptions vectors{.vectorBytes = unit.bytes,
                            .useVectorTypes = options.level > Level::Stripmine,
                            .isScheduled = true,
                            .allowance = kernel.contraction ? 2 : 1.2};
      bool hasLanes = false;
      walk(code, [&](Stmt &step) {
        if (auto *launch = step.as<Launch>()) {
          keepInRegisters(launch->body, true);
          if (options.level > Level::Tile)
            hasLanes |= !vectorizeLoops(launch->body, vectors).empty();
        }
      });
      tuning.hasVectors |= hasLanes || kernel.contraction;
      tuning.remarks.push_back(describe(scop, kernel, hasLanes, options.level));
      append(plan, cloneWithFreshVariables(code));
    }
    return plan;
  }

  const Stmt &stmt;
  const targets::Target &target;
  const Options &options;
  Scop scop;
  Guard guard;
  Ranges ranges;
  IslContext isl;
  Model model;
};

} // namespace

bool isTuned(const targets::Target &target, const Options &options) {
  return options.level != Level::None && !target.vectorUnits.empty();
}

Tuning optimize(const Stmt &stmt, const targets::Target &target, const Options &options) {
  if (!isTuned(target, options))
    return {};
  try {
    return Optimizer(stmt, target, options).run();
  } catch (const NotModelled &obstacle) {
    return {.obstacle = obstacle.reason};
  } catch (const isl::exception &failure) {
    return {.obstacle = concat("isl gave up on it (", failure.what(), ")")};
  }
}

} // namespace aclang::polyhedral
