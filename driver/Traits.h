#pragma once

#include "costmodel/Workload.h"
#include "polyhedral/Optimize.h"

namespace aclang::driver {

/// What the optimiser has made of a region, for the cost model.
costmodel::Workload traitsOf(const ir::Block &plan, polyhedral::Level level);

} // namespace aclang::driver
