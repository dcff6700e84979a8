#pragma once

#include "oclrt/Runtime.h"

namespace aclang::oclrt {

/// Runs a region on a device and waits for it. A scalar argument has its bits in `address`.
/// Throws CannotRun only if no kernel has been launched.
void runPlan(Runtime &runtime, Device &device, const RegionRef &region,
             std::span<const DevicePointer> arguments);

} // namespace aclang::oclrt
