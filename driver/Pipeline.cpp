#include "driver/Pipeline.h"

#include "codegen/checks/Functions.h"
#include "codegen/mapping/Mapping.h"
#include "driver/Hints.h"
#include "driver/Mapper.h"
#include "ir/Limits.h"
#include "ir/Verify.h"
#include "ir/Walk.h"
#include "ir/passes/ApplyThreadSettings.h"
#include "ir/passes/CountLoops.h"
#include "ir/passes/FindAccumulators.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/ImplyReductions.h"
#include "ir/passes/InlineCalls.h"
#include "ir/passes/MarkIndependentLoops.h"
#include "ir/passes/MarkLongLoops.h"
#include "ir/passes/PrivatizeScalars.h"
#include "ir/passes/RemoveAbstractions.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitDeepExpressions.h"
#include "ir/passes/SplitSerialCode.h"
#include "polyhedral/parallel/Parallelize.h"
#include "polyhedral/regions/AuditLoops.h"
#include "polyhedral/regions/Extents.h"

namespace aclang::driver {
namespace {

/// In statements. The polyhedral stage cannot see into a call.
constexpr size_t smallFunction = 40;
constexpr size_t checkedFunction = 2000;

} // namespace

void prepareModule(ir::Module &module, bool isChecked) {
  ir::verify(module);
  ir::inlineCalls(module, isChecked ? checkedFunction : smallFunction);
  for (const ir::Region &region : module.regions)
    ir::checkLimits(region.body, region.location);
  for (auto &[name, function] : module.functions) {
    ir::checkLimits(function.body, function.location);
    ir::simplify(function.body);
    ir::splitDeepExpressions(function.body);
  }
  if (isChecked)
    codegen::checks::addCheckFunctions(module.functions);
}

Findings analyzeRegion(ir::Region &region, ir::Diagnostics &diagnostics) {
  Findings findings;
  ir::applyThreadSettings(region.body);
  ir::removeAbstractions(region.body);
  findings.mendedRace = ir::privatizeScalars(region.body, diagnostics);
  ir::countLoops(region.body);
  ir::simplify(region.body);
  if (region.isOpenACC)
    ir::implyReductions(region.body, diagnostics);
  polyhedral::auditIndependentLoops(region, diagnostics);
  if (region.isOpenACC)
    findings.extents = polyhedral::findExtents(region);
  return findings;
}

Findings prepareRegion(ir::Region &region, const ir::Functions &functions,
                       ir::Diagnostics &diagnostics, polyhedral::Level level,
                       bool allowsReassociation) {
  bool isTuned = level != polyhedral::Level::None;
  bool isSequential = !region.isOpenACC && !ir::contains<ir::Fork, ir::Workshare>(region.body);
  Findings findings = analyzeRegion(region, diagnostics);
  ir::markIndependentLoops(region.body);
  if (allowsReassociation)
    ir::findAccumulators(region.body);
  ir::flattenForks(region.body, diagnostics);
  ir::simplify(region.body);
  if (isSequential && isTuned)
    ir::markLongLoops(region.body);
  polyhedral::parallelizeLoops(
      region, functions,
      {.regroupsFloats = allowsReassociation || (region.isOpenACC && !region.isScop),
       .offersNests = isTuned,
       .regroupsInNests = allowsReassociation || !region.isCodelet},
      diagnostics);
  ir::splitRegion(region);
  return findings;
}

void lowerRegion(ir::Region &region, const ir::Functions &functions, const targets::Target &target,
                 const polyhedral::Options &tuning, std::span<const ir::LoopHint> hints,
                 ir::Diagnostics &diagnostics) {
  mapConstructs(region.body, withHints(target, hints, diagnostics), tuning, diagnostics);
  stageHintedArrays(region, target, hints, diagnostics);
  codegen::placeKernelArrays(region.body, functions);
  ir::simplify(region.body);
  ir::walk(region.body, [](ir::Stmt &stmt) {
    if (auto *launch = stmt.as<ir::Launch>())
      ir::splitDeepExpressions(launch->body);
  });
  ir::verify(region, functions);
}

} // namespace aclang::driver
