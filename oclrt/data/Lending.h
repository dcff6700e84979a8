#pragma once

#include "oclrt/Device.h"

namespace aclang::oclrt {

/// Whether a kernel of the region loads pointers from memory.
bool followsPointers(const RegionRef &region);

/// Whether the region reaches data by any pointers but its arguments, or may store one.
bool usesStoredPointers(const RegionRef &region);

/// Whether the device reaches the host's memory, and an item is large enough to be used there.
bool hasLendable(std::span<const DataItem> items, const Device &device);

/// Marks the items of a synchronous region that it can use where they are. Their `isOnlyRead` must
/// be set.
void markLendable(std::span<DataItem> items, const Device &device, const RegionRef &region);

/// Set by host code, just before a data construct inside which it only starts regions.
inline thread_local bool isHandsOff = false;

/// Marks the items of such a construct.
void markLendableForConstruct(std::span<DataItem> items, const Device &device);

} // namespace aclang::oclrt
