#pragma once

#include "oclrt/openacc/Scope.h"

namespace aclang::oclrt::openacc {

std::unique_ptr<Scope> beginDataConstruct(Runtime &runtime, Device &device, const Records &records,
                                          const Site &site);

/// The section of the object that the innermost open data construct names.
std::optional<HostRange> enclosingSectionOf(const Device &device, uintptr_t object);

/// `enter data`, `exit data` or `update`.
void moveData(Runtime &runtime, Device &device, Directive directive, const Records &records,
              const Site &site);

/// For `host_data`.
uintptr_t deviceAddressOf(Device &device, const Section &section, bool ifPresent);

} // namespace aclang::oclrt::openacc
