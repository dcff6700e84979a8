#pragma once

#include "ir/Diagnostics.h"

/// The names of a launch's variant that other passes go by. They end up in the names of kernels.
namespace aclang::ir {

/// Of kernels that run only where a tuned one cannot.
inline constexpr std::string_view standInVariant = "stand-in";

/// Of kernels for vectors of this size.
inline std::string vectorVariant(int64_t bytes) { return concat("v", bytes); }

/// Of kernels that are chosen only where the device has this much local memory.
inline std::string localMemoryVariant(uint64_t bytes) { return concat("local", bytes >> 10); }
inline bool isLocalMemoryVariant(std::string_view variant) { return variant.starts_with("local"); }

} // namespace aclang::ir
