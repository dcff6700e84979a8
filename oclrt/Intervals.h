#pragma once

#include "oclrt/data/DataTable.h"

namespace aclang::oclrt {

/// Empty if they have nothing in common.
inline HostRange intersection(HostRange a, HostRange b) {
  uintptr_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(std::min(a.end(), b.end()), begin) - begin};
}

/// A set of addresses.
class Intervals {
public:
  void add(HostRange range);
  void remove(HostRange range);
  /// The parts of the range that are in the set, in order, and those that are not.
  std::vector<HostRange> within(HostRange range) const;
  std::vector<HostRange> gapsIn(HostRange range) const;

private:
  /// By their beginnings. None touches the next.
  std::map<uintptr_t, uintptr_t> ends;
};

} // namespace aclang::oclrt
