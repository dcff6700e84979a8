#pragma once

#include "oclrt/KernelCache.h"
#include "oclrt/Profile.h"
#include "oclrt/opencl/Api.h"

namespace aclang::oclrt::opencl {

std::unique_ptr<Backend> makeBackend(Description device, KernelCache cache, Profile &profile);

} // namespace aclang::oclrt::opencl
