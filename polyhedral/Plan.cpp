#include "polyhedral/Plan.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Variants.h"
#include "ir/Walk.h"
#include "polyhedral/devices/DeviceKernels.h"
#include "polyhedral/devices/Pipelines.h"
#include "polyhedral/vector/Chains.h"
#include "polyhedral/vector/KeepInRegisters.h"
#include "polyhedral/vector/Vectorize.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// In instances. One core runs about this many while the host launches a kernel on all of them.
constexpr int64_t launchCost = 20'000;

/// No less than the number of instances, unless that is huge.
Expr workOf(const Scop &scop, const Ranges &ranges) {
  Expr huge = int64(int64_t{1} << 40);
  Expr work = int64(0);
  for (const Statement &statement : scop.statements) {
    Expr own = int64(1);
    for (size_t loop : statement.loops)
      own = minimum(mul(own, minimum(ranges.ofLoop(loop).extent(), int64(1 << 22))), huge);
    work = add(work, own);
  }
  return work;
}

/// A batch of tiny matrices would spend its time on packing and padding.
Block unlessTiny(const KernelContext &context, const Group &group, const Contraction &contraction,
                 Block packed, const std::function<Block()> &plain) {
  constexpr int64_t fewestResults = 48;
  if (group.axes.size() == 2)
    return packed;
  auto extent = [&](size_t axis) {
    return context.ranges.ofLoop(group.axes[axis].at(contraction.statement)).extent();
  };
  Expr results = mul(extent(contraction.rowAxis), extent(contraction.columnAxis));
  return {
      If{le(int64(fewestResults), results), std::move(packed), cloneWithFreshVariables(plain())}};
}

Block emitParallel(const KernelContext &context, const Parallel &kernel) {
  auto plain = [&] { return emitTiledKernel(context, kernel.group, kernel.order); };
  if (!kernel.contraction)
    return plain();
  return unlessTiny(context, kernel.group, *kernel.contraction,
                    emitContractionKernel(context, kernel.group, *kernel.contraction), plain);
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

std::string describeOnChip(const Scop &scop, const Contraction &contraction) {
  return concat("contraction over ", quote(scop.loops[contraction.sumLoops.front()].counter),
                ", with operands in on-chip memory and sums in registers");
}

std::string describeGrid(const Scop &scop, const Parallel &kernel, bool isStaged, bool hasLanes) {
  auto axisName = [&](size_t axis) {
    return quote(scop.loops[kernel.group.axes[axis].begin()->second].counter);
  };
  std::string text = "work-items over ";
  for (size_t axis = 0; axis < kernel.group.axes.size(); ++axis)
    text += (axis == 0 ? "" : ", ") + axisName(axis);
  if (kernel.contraction)
    return concat(text, "; ", describeOnChip(scop, *kernel.contraction));
  return concat(text, hasLanes ? "; vectorized along " : "; neighbours along ",
                axisName(kernel.order.fastAxis), isStaged ? "; rows staged in local memory" : "");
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
                            options.level == Level::Tile || !isCpu() ? "tuned"
                                                                     : vectorVariant(unit.bytes),
                            concat(line, ".", ++steps, ".")};
      std::visit([&](const auto &how) { emit(*step.part, how, context, prefix, code); }, step.how);
      append(plan, cloneWithFreshVariables(code));
    }
    return plan;
  }

private:
  bool isCpu() const { return target.mapping == targets::Mapping::Tasks; }

  /// Returns whether any loop has got lanes.
  bool finish(Block &code, bool needsLanes = false) {
    // The estimates of cost are rough, and know less than the schedule does.
    VectorOptions vectors{.vectorBytes = unit.bytes,
                          .useVectorTypes = options.level > Level::Stripmine,
                          .isScheduled = true,
                          .allowance = needsLanes ? 2 : 1.2,
                          .prefetchBytes = target.prefetchBytes,
                          .fillsOneRegister = !isCpu()};
    bool hasLanes = false;
    walk(code, [&](Stmt &step) {
      if (auto *launch = step.as<Launch>()) {
        if (contains<Barrier>(launch->body))
          return;
        keepInRegisters(launch->body, true);
        if (options.level > Level::Tile && unit.bytes > 0)
          hasLanes |= !vectorizeLoops(launch->body, vectors).empty();
        if (isCpu())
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

  Block emitGrid(const Part &part, const Parallel &kernel, const KernelContext &context,
                 const std::string &prefix) {
    bool isStaged = false;
    Block code = emitPointKernel(context, kernel.group, kernel.order, isStaged);
    bool hasLanes = finish(code, true);
    tuning.remarks.push_back(prefix + describeGrid(part.scop, kernel, isStaged, hasLanes));
    if (!kernel.contraction)
      return code;
    return unlessTiny(context, kernel.group, *kernel.contraction,
                      emitOnChipContraction(context, kernel.group, *kernel.contraction, code),
                      [&] { return code; });
  }

  Block emitPipeline(const KernelContext &context, const std::string &prefix) {
    Block code = emitSerialKernel(context);
    Block &body = code.front().as<Launch>()->body;
    keepInRegisters(body, true);
    Pipelining shape = options.level > Level::Tile
                           ? shapePipelines(body, target.itemBytes, options.level == Level::All)
                           : Pipelining();
    remark(concat(prefix, "one pipeline",
                  shape.hasUnrolledLoops ? "; independent loops unrolled" : "",
                  shape.hasShiftRegisters ? "; neighbours kept in shift registers" : ""));
    return code;
  }

  void emit(const Part &part, const Parallel &kernel, const KernelContext &context,
            const std::string &prefix, Block &out) {
    if (target.mapping == targets::Mapping::Grid)
      return append(out, emitGrid(part, kernel, context, prefix));
    if (!isCpu() && !kernel.contraction)
      return append(out, emitPipeline(context, prefix));
    if (!isCpu()) {
      remark(prefix + describeOnChip(part.scop, *kernel.contraction));
      return append(out, emitOnChipContraction(context, kernel.group, *kernel.contraction, {}));
    }
    Block code = emitParallel(context, kernel);
    bool hasLanes = finish(code, kernel.contraction || waitsForItself(part, kernel));
    tuning.hasVectors |= kernel.contraction.has_value();
    tuning.remarks.push_back(prefix + describe(part.scop, kernel, hasLanes, options.level));
    append(out, std::move(code));
  }

  void emit(const Part &, const Serial &, const KernelContext &context, const std::string &prefix,
            Block &out) {
    if (target.mapping == targets::Mapping::SingleItem)
      return append(out, emitPipeline(context, prefix));
    Block code = emitSerialKernel(context);
    remark(concat(prefix, "a part runs in order on one core", finish(code) ? ", in vectors" : ""));
    append(out, std::move(code));
  }

  void emit(const Part &part, const Wavefronts &wavefronts, const KernelContext &context,
            const std::string &prefix, Block &out) {
    Block code = emitWavefronts(context, part, wavefronts.band);
    remark(concat(prefix, describe(part, wavefronts.band), finish(code) ? "; vectorized" : ""));
    append(out, std::move(code));
  }

  void emit(const Part &, const Prepared &prepared, const KernelContext &,
            const std::string &prefix, Block &out) {
    for (const Var &variable : prepared.expanded)
      remark(concat(prefix, quote(variable), " has a copy for each iteration"));
    Block code = prepared.setup;
    append(code, run(prepared.body, prefix));
    if (prepared.round)
      code = {For{prepared.round, int64(0), int64(prepared.rounds), std::move(code)}};
    append(out, std::move(code));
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
    if ((repeated.stride > 1 && !isRun) || !isCpu())
      return append(out, std::move(loop));

    // Given tile sizes are for trying the tiles out, however small the nest is.
    int64_t launches = 0;
    walk(loop, [&](const Stmt &stmt) { launches += stmt.is<Launch>() ? 1 : 0; });
    Expr least = isRun ? int64(200 * launchCost)
                       : times(minimum(range.extent(), int64(1 << 22)), launches * launchCost);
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
