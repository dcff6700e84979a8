#pragma once

#include "polyhedral/Optimize.h"
#include "polyhedral/schedule/Schedule.h"

namespace aclang::polyhedral {

/// The plan code and kernels of a schedule, for one width of vectors. Says in `tuning` what they
/// do.
ir::Block emitPlan(const Schedule &schedule, const targets::Target &target,
                   const targets::VectorUnit &unit, const Options &options, Tuning &tuning);

} // namespace aclang::polyhedral
