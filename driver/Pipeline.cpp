#include "driver/Pipeline.h"

#include "codegen/mapping/Mapping.h"
#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Verify.h"
#include "ir/Walk.h"
#include "ir/analysis/Automatic.h"
#include "ir/passes/ApplyThreadSettings.h"
#include "ir/passes/CountLoops.h"
#include "ir/passes/FindAccumulators.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/ImplyReductions.h"
#include "ir/passes/InlineCalls.h"
#include "ir/passes/MarkIndependentLoops.h"
#include "ir/passes/PrivatizeScalars.h"
#include "ir/passes/RemoveAbstractions.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitSerialCode.h"
#include "polyhedral/VectorVariants.h"
#include "polyhedral/parallel/Parallelize.h"
#include "polyhedral/regions/AuditLoops.h"
#include "polyhedral/regions/Extents.h"
#include "polyhedral/vector/KeepInRegisters.h"

namespace aclang::driver {
namespace {

/// In statements. The polyhedral stage cannot see into a call.
constexpr size_t smallFunction = 40;

/// Replaces each parallel construct of a plan by launches for one class of device.
class Mapper {
public:
  Mapper(const targets::Target &target, const polyhedral::Options &options,
         ir::Diagnostics &diagnostics)
      : target(target), options(options), diagnostics(diagnostics) {}

  void run(ir::Block &plan) const {
    ir::Block mapped;
    for (const ir::Stmt &stmt : plan) {
      ir::Block code = stmt.is<ir::Workshare>() ? mapLoop(stmt) : mapOther(stmt);
      ir::walk(code, [&](ir::Stmt &inner) {
        if (inner.is<ir::Launch>() && !inner.location)
          inner.location = stmt.location;
      });
      ir::append(mapped, std::move(code));
    }
    plan = std::move(mapped);
  }

private:
  ir::Block mapLoop(const ir::Stmt &stmt) const {
    ir::Workshare workshare = *stmt.as<ir::Workshare>();
    ir::Block general = codegen::mapLoop(workshare, target);
    polyhedral::Tuning tuning = polyhedral::optimize(stmt, target, options);
    if (tuning.hasVectors)
      return withTuning(std::move(tuning), std::move(general), stmt.location);

    ir::Expr staysScalar = ir::boolean(false);
    if (!ir::isConstant(workshare.inOrderIf, 1)) {
      std::swap(staysScalar, workshare.inOrderIf);
      ir::markIfStateless(workshare);
    }
    ir::Expr areApart = tuning.guard || !polyhedral::isTuned(target, options)
                            ? nullptr
                            : polyhedral::pointersAreApart(workshare);
    ir::Block plain = codegen::mapLoop(workshare, target);
    if (areApart)
      plain = withPointersApart(plain);
    std::optional<ir::Block> inLanes = vectorize(plain, stmt);
    if (!tuning.obstacle.empty())
      diagnostics.missed(stmt.location,
                         concat(inLanes
                                    ? "the loop is vectorized, but not tiled: "
                                    : "the loop runs in parallel, but is not tiled or vectorized: ",
                                tuning.obstacle));
    if (!inLanes && !areApart)
      return withTuning(std::move(tuning), std::move(general), stmt.location);
    ir::Block fast = std::move(inLanes).value_or(std::move(plain));
    ir::Expr applies = ir::both(ir::negation(staysScalar), areApart ? areApart : ir::boolean(true));
    if (ir::isConstant(applies, 1))
      return fast;
    return {ir::Guard{{}, applies, std::move(fast), std::move(general)}};
  }

  static ir::Block withPointersApart(const ir::Block &general) {
    ir::Block plan = ir::cloneWithFreshVariables(general);
    for (ir::Stmt &stmt : plan)
      if (auto *launch = stmt.as<ir::Launch>();
          launch != nullptr && ir::contains<ir::Tasks>(stmt)) {
        launch->hasPointersApart = true;
        polyhedral::keepInRegisters(launch->body, false);
      }
    return plan;
  }

  ir::Block mapOther(ir::Stmt stmt) const {
    if (stmt.is<ir::Fork, ir::Launch>()) {
      const auto *fork = stmt.as<ir::Fork>();
      ir::Block general =
          fork != nullptr ? codegen::mapFork(*fork, stmt.location, target) : ir::Block{stmt};
      return vectorize(general, stmt).value_or(general);
    }
    if (auto *offer = stmt.as<ir::Guard>(); offer != nullptr && isOffer(*offer))
      return mapWholeNest(offer->fast.front(), std::move(offer->general));
    polyhedral::Tuning tuning;
    if (stmt.is<ir::For>() && ir::contains<ir::Workshare>(stmt))
      tuning = polyhedral::optimize(stmt, target, options);
    Mapper inner = tuning.guard ? untuned() : *this;
    ir::forEachBlock(stmt, [&](ir::Block &block) { inner.run(block); });
    return withTuning(std::move(tuning), {stmt}, stmt.location);
  }

  static bool isOffer(const ir::Guard &guard) {
    return guard.fast.size() == 1 && ir::isWholeNest(guard.fast.front());
  }

  ir::Block mapWholeNest(const ir::Stmt &nest, ir::Block general) const {
    polyhedral::Tuning tuning = polyhedral::optimize(nest, target, options);
    if (!tuning.obstacle.empty())
      diagnostics.missed(nest.location, "the nest is not optimised as a whole: " + tuning.obstacle);
    (tuning.guard ? untuned() : *this).run(general);
    return withTuning(std::move(tuning), std::move(general), nest.location);
  }

  /// For code that runs only if a check has failed.
  Mapper untuned() const {
    static const polyhedral::Options none{polyhedral::Level::None};
    return {target, none, diagnostics};
  }

  std::optional<ir::Block> vectorize(const ir::Block &code, const ir::Stmt &source) const {
    return polyhedral::vectorizeLaunches(code, source.location, target, options, diagnostics);
  }

  ir::Block withTuning(polyhedral::Tuning tuning, ir::Block general,
                       const ir::Location &location) const {
    if (!tuning.guard)
      return general;
    for (const std::string &remark : tuning.remarks)
      diagnostics.done(location, concat("for ", target.name, ": ", remark));
    tuning.guard->general = std::move(general);
    return {std::move(*tuning.guard)};
  }

  const targets::Target &target;
  const polyhedral::Options &options;
  ir::Diagnostics &diagnostics;
};

/// Lets analysis share out the loops of a region that has no directive inside.
void markLongLoops(ir::Block &body) {
  constexpr int64_t shortLoop = 1024;
  if (ir::contains<ir::Atomic, ir::Critical, ir::Fence>(body))
    return;
  for (ir::Stmt &stmt : body) {
    const auto *loop = stmt.as<ir::For>();
    if (loop == nullptr) {
      ir::forEachBlock(stmt, markLongLoops);
    } else if (ir::contains<ir::For>(loop->body) ||
               ir::constantOf(ir::tripCount(*loop)).value_or(shortLoop) >= shortLoop) {
      stmt.as<ir::For>()->isAutomatic = true;
      ir::walk(stmt.as<ir::For>()->body, [](ir::Stmt &inner) {
        if (auto *nested = inner.as<ir::For>())
          nested->isAutomatic = true;
      });
    }
  }
}

} // namespace

void prepareModule(ir::Module &module) {
  ir::verify(module);
  ir::inlineCalls(module, smallFunction);
  for (auto &[name, function] : module.functions)
    ir::simplify(function.body);
}

Findings prepareRegion(ir::Region &region, const ir::Functions &functions,
                       ir::Diagnostics &diagnostics, polyhedral::Level level,
                       bool allowsReassociation) {
  Findings findings;
  bool isTuned = level != polyhedral::Level::None;
  bool isSequential = !region.isOpenACC && !ir::contains<ir::Fork, ir::Workshare>(region.body);
  ir::applyThreadSettings(region.body);
  ir::removeAbstractions(region.body);
  findings.mendedRace = ir::privatizeScalars(region.body, diagnostics);
  ir::countLoops(region.body);
  ir::simplify(region.body);
  if (region.isOpenACC) {
    ir::implyReductions(region.body, diagnostics);
    polyhedral::auditIndependentLoops(region, diagnostics);
    findings.extents = polyhedral::findExtents(region);
  }
  ir::markIndependentLoops(region.body);
  if (allowsReassociation)
    ir::findAccumulators(region.body);
  ir::flattenForks(region.body, diagnostics);
  ir::simplify(region.body);
  if (isSequential && isTuned)
    markLongLoops(region.body);
  polyhedral::parallelizeLoops(
      region, functions,
      {.regroupsFloats = allowsReassociation || (region.isOpenACC && !region.isScop),
       .offersNests = isTuned},
      diagnostics);
  ir::splitRegion(region);
  return findings;
}

void lowerRegion(ir::Region &region, const ir::Functions &functions, const targets::Target &target,
                 const polyhedral::Options &tuning, ir::Diagnostics &diagnostics) {
  Mapper(target, tuning, diagnostics).run(region.body);
  codegen::placeKernelArrays(region.body, functions);
  ir::simplify(region.body);
  ir::verify(region, functions);
}

} // namespace aclang::driver
