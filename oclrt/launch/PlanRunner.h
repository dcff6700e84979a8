#pragma once

#include "oclrt/Runtime.h"

namespace aclang::oclrt {

/// A kernel of -fauto-offload has recorded how the program is to end.
struct TookErrorPath : std::exception {};

/// Launches the kernels of `run.region`, and leaves the last of them in `run`, unless they can
/// fail. A scalar argument has its bits in `address`. Throws CannotRun only if no kernel has been
/// launched.
void runPlan(Runtime &runtime, Device &device, Backend &queue, Run &run,
             std::span<const DevicePointer> arguments);

/// What the region may touch through each parameter, where that is known. Only the integer
/// arguments matter.
std::vector<std::optional<Extent>> findExtents(Runtime &runtime, Device &device,
                                               const RegionRef &region,
                                               std::span<const DevicePointer> arguments);

} // namespace aclang::oclrt
