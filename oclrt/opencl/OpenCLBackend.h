#pragma once

#include "oclrt/KernelCache.h"
#include "oclrt/opencl/Api.h"
#include "oclrt/report/Profile.h"

namespace aclang::oclrt::opencl {

std::unique_ptr<Backend> makeBackend(Description device, KernelCache cache, Profile &profile);

} // namespace aclang::oclrt::opencl
