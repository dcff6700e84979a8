#pragma once

#include "oclrt/Backend.h"
#include "oclrt/Settings.h"
#include "oclrt/report/Profile.h"

namespace aclang::oclrt::opencl {

/// Sets the drivers' own variables, unless the user has. Call it before other threads exist.
void configureDrivers();

/// For a program whose kernels are all for grids of work-items.
void configureDriversForGrids();

/// Every usable OpenCL device, unopened. CPUs come last, so that device 0 is an accelerator if
/// there is one.
std::vector<std::unique_ptr<Backend>> discover(const Settings &settings, Profile &profile);

} // namespace aclang::oclrt::opencl
