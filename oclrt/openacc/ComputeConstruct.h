#pragma once

#include "oclrt/openacc/Scope.h"

namespace aclang::oclrt::openacc {

/// Maps the construct's data, runs or queues its region, and unmaps the data. If the device cannot
/// run the region, the host's variables hold the device's data until the result is ended.
std::unique_ptr<Scope> runComputeConstruct(Runtime &runtime, Device &device, Records &records,
                                           const Site &site);

} // namespace aclang::oclrt::openacc
