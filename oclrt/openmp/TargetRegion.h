#pragma once

#include "oclrt/Runtime.h"
#include "oclrt/openmp/MapList.h"

namespace aclang::oclrt::openmp {

/// Maps a `target` construct's data, runs its region, and unmaps the data.
void runTargetRegion(Runtime &runtime, Device &device, const RegionRef &region,
                     const MapArrays &arrays, size_t count);

} // namespace aclang::oclrt::openmp
