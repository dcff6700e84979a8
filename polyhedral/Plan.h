#pragma once

#include "polyhedral/Optimize.h"
#include "polyhedral/schedule/Schedule.h"

namespace aclang::polyhedral {

/// The plan code and kernels of a schedule, for one width of vectors. Says in `tuning` what they
/// do. The nest's `line` goes into the names of the adjustable parameters.
ir::Block emitPlan(const Schedule &schedule, const targets::Target &target,
                   const targets::VectorUnit &unit, const Options &options, unsigned line,
                   Tuning &tuning);

} // namespace aclang::polyhedral
