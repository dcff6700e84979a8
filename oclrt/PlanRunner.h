#pragma once

#include "oclrt/Runtime.h"

namespace aclang::oclrt {

/// Launches the kernels of `run.region`, and leaves the last of them in `run`, unless they can
/// fail. A scalar argument has its bits in `address`. Throws CannotRun only if no kernel has been
/// launched.
void runPlan(Runtime &runtime, Device &device, Run &run, std::span<const DevicePointer> arguments);

} // namespace aclang::oclrt
