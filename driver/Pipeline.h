#pragma once

#include "ir/Module.h"
#include "ir/analysis/Extent.h"
#include "ir/analysis/LoopHint.h"
#include "polyhedral/Optimize.h"

/// The passes from a front end's IR to launch plans, in the order in which they run.
namespace aclang::driver {

/// Checks must see into calls, so with `isChecked` nearly all are inlined.
void prepareModule(ir::Module &module, bool isChecked = false);

/// What preparing a region found out for the host and the runtime.
struct Findings {
  bool mendedRace = false;
  /// By parameter, for an OpenACC region.
  std::vector<ir::Extent> extents;
};

/// The first of the steps below, which leave the loops and their directives as the source has them.
Findings analyzeRegion(ir::Region &region, ir::Diagnostics &diagnostics);

/// The steps that are the same for every device.
Findings prepareRegion(ir::Region &region, const ir::Functions &functions,
                       ir::Diagnostics &diagnostics,
                       polyhedral::Level level = polyhedral::Level::None,
                       bool allowsReassociation = false);

/// Turns a prepared region into a launch plan for one class of device.
void lowerRegion(ir::Region &region, const ir::Functions &functions, const targets::Target &target,
                 const polyhedral::Options &tuning, std::span<const ir::LoopHint> hints,
                 ir::Diagnostics &diagnostics);

} // namespace aclang::driver
