#include "oclrt/automatic/Gaps.h"

namespace aclang::oclrt::automatic {
namespace {

void append(std::vector<Batch> &batches, HostRange gap) {
  if (gap.size == 0)
    return;
  if (!batches.empty() && batches.back().rows.bytes == gap.size) {
    auto &[begin, rows] = batches.back();
    if (rows.count == 1)
      rows.stride = gap.begin - begin;
    if (gap.begin == begin + rows.count * rows.stride) {
      ++rows.count;
      return;
    }
  }
  batches.push_back({gap.begin, {gap.size, gap.size}});
}

} // namespace

std::vector<Batch> batchesAround(std::span<const HostRange> rows, HostRange range) {
  // About what a bus moves in the time that it takes to start a copy.
  constexpr uint64_t bytesForCopy = 32768;
  std::vector<Batch> batches;
  uintptr_t next = range.begin;
  uint64_t saved = 0;
  for (HostRange row : rows)
    if (HostRange part = intersection(row, range); part.size > 0) {
      append(batches, {next, part.begin - next});
      next = part.end();
      saved += part.size;
    }
  append(batches, {next, range.end() - next});
  if (batches.size() > 1 + saved / bytesForCopy)
    return {{range.begin, {range.size, range.size}}};
  return batches;
}

} // namespace aclang::oclrt::automatic
