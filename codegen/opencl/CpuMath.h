#pragma once

#include <string>

namespace aclang::codegen::opencl {

/// OpenCL C that replaces the `exp`, `log`, `sin`, `cos` and `pow` which the code calls, if a
/// driver compiles it straight for an x86 core with fused multiply-add. PoCL's own take 2 to 30
/// times as long as the C library's. These handle ordinary arguments, and leave the rest to the
/// driver. It also keeps wide vectors away from the functions that PoCL gets wrong on them.
std::string cpuMathFor(std::string_view code);

} // namespace aclang::codegen::opencl
