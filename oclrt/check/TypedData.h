#pragma once

#include "image/Layout.h"
#include "oclrt/HostMemory.h"

#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace aclang::oclrt::check {

struct Difference {
  /// On the host.
  uintptr_t address = 0;
  std::string onHost;
  std::string onDevice;
};

/// What a range of host memory has become on a device.
struct Outcome {
  std::string_view before;
  std::string_view onDevice;
  std::optional<double> tolerance;
  /// Such a pointer cannot be the same on the host.
  std::function<bool(uint64_t)> isDeviceAddress;
  /// The device's address for one of the host's, if that is mapped.
  std::function<std::optional<uint64_t>(uint64_t)> translate;
};

/// Host memory, seen as part of an array whose elements have one layout.
struct TypedData {
  std::span<const image::Layout> layouts;
  HostRange range;
  uint64_t layout = 0;
  /// The address of an element, which need not be in the range.
  uintptr_t origin = 0;

  /// Visits its numbers and pointers, and the words that have no type, in order.
  void forEachValue(const std::function<void(HostRange, const image::Layout &)> &visit) const;

  /// The first value that differs by more than rounding from what the host's memory holds now.
  std::optional<Difference> firstDifference(const Outcome &outcome) const;

  /// As in `member 'x' of element 3 of 'p'`, where element 0 of `name` is at `base`.
  std::string describe(uintptr_t address, std::string_view name, uintptr_t base) const;
};

} // namespace aclang::oclrt::check
