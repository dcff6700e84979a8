#pragma once

#include "oclrt/Device.h"

namespace aclang::oclrt {

/// Whether a kernel of the region loads pointers from memory.
bool followsPointers(const RegionRef &region);

/// Marks the items of a synchronous region that it can use where they are, on a device that reaches
/// the host's memory. Their `isOnlyRead` must be set.
void markLendable(std::span<DataItem> items, const Device &device, const RegionRef &region);

} // namespace aclang::oclrt
