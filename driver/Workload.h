#pragma once

#include "costmodel/Workload.h"
#include "ir/Module.h"
#include "polyhedral/Optimize.h"

/// What the cost model is told of a region.
namespace aclang::driver {

/// As 64-bit expressions over the region's integer parameters.
struct Work {
  /// The counts, and the shape of the loops. The others are zero.
  costmodel::Quantities<ir::Expr> quantities;
  /// How often it starts a parallel loop.
  ir::Expr forks;
};

/// Needs the loops counted. A `collapse` overrides the directive's.
Work countWork(ir::Region region, std::optional<int64_t> collapse = {});

/// What the optimiser has made of a region, from the first choice of each guard in its plan.
costmodel::Workload traitsOf(const ir::Block &plan, polyhedral::Level level);

} // namespace aclang::driver
