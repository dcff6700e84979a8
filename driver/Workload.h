#pragma once

#include "costmodel/Workload.h"
#include "ir/Module.h"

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

} // namespace aclang::driver
