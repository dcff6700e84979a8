#pragma once

#include "oclrt/Device.h"

namespace aclang::oclrt {

struct PlanContext {
  Device &device;
  Profile &profile;
  int deviceCount;
};

/// Runs a region on a device and waits for it. A scalar argument has its bits in `address`.
/// Throws CannotRun only if no kernel has been launched.
void runPlan(const PlanContext &context, const RegionRef &region,
             std::span<const DevicePointer> arguments);

} // namespace aclang::oclrt
