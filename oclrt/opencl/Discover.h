#pragma once

#include "oclrt/Backend.h"
#include "oclrt/Profile.h"

#include <filesystem>

namespace aclang::oclrt::opencl {

/// Every usable OpenCL device, unopened. CPUs come last, so that device 0 is an accelerator if
/// there is one.
std::vector<std::unique_ptr<Backend>> discover(const std::filesystem::path &cacheDirectory,
                                               const Profile &profile);

} // namespace aclang::oclrt::opencl
