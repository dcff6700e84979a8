#include "driver/Pipeline.h"

#include "codegen/mapping/Mapping.h"
#include "ir/Verify.h"
#include "ir/Walk.h"
#include "ir/passes/CountLoops.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/InlineCalls.h"
#include "ir/passes/PrivatizeScalars.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitSerialCode.h"

namespace aclang::driver {
namespace {

/// In statements. The polyhedral stage cannot see into a call.
constexpr size_t smallFunction = 40;

/// Replaces each parallel construct of a plan by launches for one class of device.
void mapToTarget(ir::Block &plan, const targets::Target &target, const polyhedral::Options &tuning,
                 ir::Diagnostics &diagnostics) {
  ir::Block mapped;
  for (ir::Stmt &stmt : plan) {
    std::optional<ir::Guard> tuned;
    if (stmt.is<ir::Workshare, ir::For>() && ir::contains<ir::Workshare>(stmt))
      tuned = polyhedral::optimize(stmt, target, tuning, diagnostics);
    ir::Block code;
    if (const auto *fork = stmt.as<ir::Fork>()) {
      code = codegen::mapFork(*fork, stmt.location, target);
    } else if (const auto *workshare = stmt.as<ir::Workshare>()) {
      code = codegen::mapLoop(*workshare, target);
    } else {
      ir::forEachBlock(stmt,
                       [&](ir::Block &inner) { mapToTarget(inner, target, tuning, diagnostics); });
      code = {stmt};
    }
    if (tuned) {
      tuned->general = std::move(code);
      code = {std::move(*tuned)};
    }
    ir::walk(code, [&](ir::Stmt &inner) {
      if (inner.is<ir::Launch>() && !inner.location)
        inner.location = stmt.location;
    });
    ir::append(mapped, std::move(code));
  }
  plan = std::move(mapped);
}

} // namespace

void prepareModule(ir::Module &module) {
  ir::verify(module);
  ir::inlineCalls(module, smallFunction);
  for (auto &[name, function] : module.functions)
    ir::simplify(function.body);
}

bool prepareRegion(ir::Region &region, ir::Diagnostics &diagnostics) {
  ir::simplify(region.body);
  bool mendedRace = ir::privatizeScalars(region.body, diagnostics);
  ir::countLoops(region.body);
  ir::simplify(region.body);
  ir::flattenForks(region.body, diagnostics);
  ir::simplify(region.body);
  ir::splitRegion(region);
  return mendedRace;
}

void lowerRegion(ir::Region &region, const ir::Functions &functions, const targets::Target &target,
                 const polyhedral::Options &tuning, ir::Diagnostics &diagnostics) {
  mapToTarget(region.body, target, tuning, diagnostics);
  codegen::placeKernelArrays(region.body, functions);
  ir::simplify(region.body);
  ir::verify(region, functions);
}

} // namespace aclang::driver
