#pragma once

#include "oclrt/Device.h"

namespace aclang::oclrt {

/// Runs the host's version of a region on copies of the device's data, and writes them back. The
/// device's data thus ends as if the region had run there. Returns false, having done nothing, if
/// the region reaches device data by other ways than its arguments. `onHost` has the host's
/// addresses of those that are mapped.
bool runOnStagedData(Device &device, const RegionRef &region,
                     std::span<const DevicePointer> arguments, std::span<const uintptr_t> onHost);

} // namespace aclang::oclrt
