#pragma once

#include "ir/Module.h"

/// The functions that checked kernels call.
namespace aclang::codegen::checks {

enum class Touch : uint8_t {
  Read,
  Write,
  /// A read of a whole struct, of which the program may use only a part.
  Copy,
  /// Likewise for one byte, which may be a struct's padding.
  CopyByte,
};

/// `bool (report, access, touch, size, origin, offset, first, end, states)`. Notes a finding, and
/// returns whether the access may happen. Offsets count from `origin`.
inline constexpr const char *admit = "check.admit";
/// `bool (report, access, touch, size, origin, offset, table, tableSize)`. The same, for a pointer
/// that may lead into any allocation.
inline constexpr const char *admitAnywhere = "check.admit_anywhere";
/// `bool (begin, end, table, tableSize)`. Whether no access to those addresses needs a check.
inline constexpr const char *isClean = "check.is_clean";

void addCheckFunctions(ir::Functions &functions);

} // namespace aclang::codegen::checks
