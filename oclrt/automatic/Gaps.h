#pragma once

#include "oclrt/Backend.h"
#include "oclrt/Intervals.h"

namespace aclang::oclrt::automatic {

/// What one copy moves.
struct Batch {
  uintptr_t begin = 0;
  Rows rows;
};

/// Copies that cover the range, apart from the rows, which are in order. It is one copy of
/// everything if more would not pay.
std::vector<Batch> batchesAround(std::span<const HostRange> rows, HostRange range);

} // namespace aclang::oclrt::automatic
