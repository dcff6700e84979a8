#include "polyhedral/emit/Plan.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "polyhedral/emit/Kernels.h"
#include "polyhedral/vector/Chains.h"
#include "polyhedral/vector/KeepInRegisters.h"
#include "polyhedral/vector/Vectorize.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// In instances. One core runs about this many while the host launches a kernel on all of them.
constexpr int64_t launchCost = 20'000;

Expr extentOf(const Interval &range) {
  return maximum(plus(sub(range.high, range.low), 1), int64(0));
}

/// No less than the number of instances, unless that is huge.
Expr workOf(const Scop &scop, const Ranges &ranges) {
  Expr huge = int64(int64_t{1} << 40);
  Expr work = int64(0);
  for (const Statement &statement : scop.statements) {
    Expr own = int64(1);
    for (size_t loop : statement.loops)
      own = minimum(mul(own, minimum(extentOf(ranges.ofLoop(loop)), int64(1 << 22))), huge);
    work = add(work, own);
  }
  return work;
}

Block emitParallel(const KernelContext &context, const Parallel &kernel) {
  if (!kernel.contraction)
    return emitTiledKernel(context, kernel.group, kernel.order);
  Block packed = emitContractionKernel(context, kernel.group, *kernel.contraction);
  if (kernel.group.axes.size() == 2)
    return packed;
  // A batch of tiny matrices would spend its time on packing and padding.
  constexpr int64_t fewestResults = 48;
  auto extent = [&](size_t axis) {
    return extentOf(
        context.ranges.ofLoop(kernel.group.axes[axis].at(kernel.contraction->statement)));
  };
  Expr results = mul(extent(kernel.contraction->rowAxis), extent(kernel.contraction->columnAxis));
  return {If{le(int64(fewestResults), results), std::move(packed),
             cloneWithFreshVariables(emitTiledKernel(context, kernel.group, kernel.order))}};
}

/// Whether each point is one chain of dependences, so that scalar code would idle, and be slower
/// than a count of its operations suggests.
bool waitsForItself(const Part &part, const Parallel &kernel) {
  std::vector<size_t> inner = kernel.group.innerLoops(part.scop, part.deepest());
  return kernel.order.kind == PointOrder::Kind::AxisLanes && !inner.empty() &&
         !part.scop.constantTrips(inner.back()) && part.model.carriesDependence(inner.back());
}

std::string quote(const Var &variable) { return concat("'", variable->name, "'"); }

std::string describe(const Scop &scop, const Parallel &kernel, bool hasLanes, Level level) {
  auto nameOf = [&](size_t loop) { return quote(scop.loops[loop].counter); };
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

/// As in "2t + i", for the deepest statement.
std::string describe(const Part &part, const Band &band) {
  std::string text = band.startsWithTime ? "tiled in time, over " : "tiled over ";
  for (const std::vector<Polynomial> &direction : band.directions) {
    text += &direction == band.directions.data() ? "'" : ", '";
    for (size_t loop : part.scop.statements[part.deepest()].loops) {
      const Loop &each = part.scop.loops[loop];
      if (int64_t factor = direction[part.deepest()].coefficientOf(each.atom).constantTerm())
        text +=
            concat(factor < 0 ? "-" : (text.back() == '\'' ? "" : "+"),
                   std::abs(factor) == 1 ? "" : concat(std::abs(factor), "*"), each.counter->name);
    }
    text += "'";
  }
  return text + "; the tiles run in wavefronts";
}

class PlanEmitter {
public:
  PlanEmitter(const targets::Target &target, const targets::VectorUnit &unit,
              const Options &options, unsigned line, Tuning &tuning)
      : target(target), unit(unit), options(options), line(line), tuning(tuning) {}

  Block run(const Schedule &schedule, const std::string &prefix) {
    Block plan;
    for (const Step &step : schedule) {
      Block code;
      Ranges ranges(step.part->scop, code);
      KernelContext context{step.part->model,
                            ranges,
                            target,
                            unit,
                            options,
                            options.level == Level::Tile ? "tuned" : concat("v", unit.bytes),
                            concat(line, ".", ++steps, ".")};
      std::visit([&](const auto &how) { emit(*step.part, how, context, prefix, code); }, step.how);
      append(plan, cloneWithFreshVariables(code));
    }
    return plan;
  }

private:
  /// Returns whether any loop has got lanes.
  bool finish(Block &code, bool needsLanes = false) {
    // The estimates of cost are rough, and know less than the schedule does.
    VectorOptions vectors{.vectorBytes = unit.bytes,
                          .useVectorTypes = options.level > Level::Stripmine,
                          .isScheduled = true,
                          .allowance = needsLanes ? 2 : 1.2};
    bool hasLanes = false;
    walk(code, [&](Stmt &step) {
      if (auto *launch = step.as<Launch>()) {
        keepInRegisters(launch->body, true);
        if (options.level > Level::Tile)
          hasLanes |= !vectorizeLoops(launch->body, vectors).empty();
        shortenChains(launch->body);
      }
    });
    tuning.hasVectors |= hasLanes;
    return hasLanes;
  }

  void remark(const std::string &text) {
    if (std::ranges::count(tuning.remarks, text) == 0)
      tuning.remarks.push_back(text);
  }

  void emit(const Part &part, const Parallel &kernel, const KernelContext &context,
            const std::string &prefix, Block &out) {
    Block code = emitParallel(context, kernel);
    bool hasLanes = finish(code, kernel.contraction || waitsForItself(part, kernel));
    tuning.hasVectors |= kernel.contraction.has_value();
    tuning.remarks.push_back(prefix + describe(part.scop, kernel, hasLanes, options.level));
    append(out, std::move(code));
  }

  void emit(const Part &, const Serial &, const KernelContext &context, const std::string &prefix,
            Block &out) {
    Block code = emitSerialKernel(context);
    remark(concat(prefix, "a part runs in order on one core", finish(code) ? ", in vectors" : ""));
    append(out, std::move(code));
  }

  void emit(const Part &part, const Wavefronts &wavefronts, const KernelContext &context,
            const std::string &prefix, Block &out) {
    Block code = emitWavefronts(context, wavefronts.band);
    remark(concat(prefix, describe(part, wavefronts.band), finish(code) ? "; vectorized" : ""));
    append(out, std::move(code));
  }

  void emit(const Part &, const Prepared &prepared, const KernelContext &,
            const std::string &prefix, Block &out) {
    for (const Var &variable : prepared.expanded)
      remark(concat(prefix, quote(variable), " has a copy for each iteration"));
    append(out, prepared.setup);
    append(out, run(prepared.body, prefix));
  }

  void emit(const Part &part, const Repeated &repeated, const KernelContext &context,
            const std::string &prefix, Block &out) {
    Interval range = context.ranges.hull(repeated.range);
    bool isRun = !repeated.original;
    std::string inner =
        isRun ? prefix
              : concat(prefix, "for each ",
                       repeated.stride > 1 ? concat("block of ", repeated.stride, " ") : "",
                       quote(repeated.original), ": ");
    Block loop;
    Expr end = let(loop, "end", plus(range.high, 1));
    loop.emplace_back(
        For{repeated.counter, range.low, end, run(repeated.body, inner), repeated.stride});
    if (repeated.stride > 1 && !isRun)
      return append(out, std::move(loop));

    // Given tile sizes are for trying the tiles out, however small the nest is.
    int64_t launches = 0;
    walk(loop, [&](const Stmt &stmt) { launches += stmt.is<Launch>() ? 1 : 0; });
    Expr least = isRun ? int64(200 * launchCost)
                       : times(minimum(extentOf(range), int64(1 << 22)), launches * launchCost);
    if (!options.tileSizes.empty())
      return append(out, std::move(loop));
    Block serial = emitSerialKernel(context);
    finish(serial);
    out.emplace_back(If{le(least, workOf(part.scop, context.ranges)), cloneWithFreshVariables(loop),
                        std::move(serial)});
  }

  const targets::Target &target;
  const targets::VectorUnit &unit;
  const Options &options;
  unsigned line;
  Tuning &tuning;
  unsigned steps = 0;
};

} // namespace

Block emitPlan(const Schedule &schedule, const targets::Target &target,
               const targets::VectorUnit &unit, const Options &options, unsigned line,
               Tuning &tuning) {
  tuning.remarks.clear();
  return PlanEmitter(target, unit, options, line, tuning).run(schedule, "");
}

} // namespace aclang::polyhedral
