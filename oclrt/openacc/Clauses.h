#pragma once

#include "oclrt/openacc/Records.h"

namespace aclang::oclrt::openacc {

/// What a clause makes of a variable, or of what a pointer points to.
struct Named {
  uintptr_t object = 0;
  /// From the first byte of the section to its last. May be empty.
  HostRange range;
  /// The item that covers the range, unless that is empty.
  size_t item = 0;
};

/// A directive's data clauses, in the terms of DataEnvironment.
struct Clauses {
  Clauses(Runtime &runtime, Device &device, Directive directive, const Records &records,
          const Site &site);

  /// Returns the device address of each item's base, and leaves the items ready for `exit`.
  std::vector<std::optional<DevicePointer>> enter(DataEnvironment &data, const Order &order);
  void exit(DataEnvironment &data, const Order &order) const {
    data.exit(items, attachments, order);
  }

  std::vector<DataItem> items;
  std::vector<Attachment> attachments;
  std::vector<Named> named;
};

/// From the first byte of the section to its last, short of any pointers that it follows.
HostRange coverOf(const Section &section);

} // namespace aclang::oclrt::openacc
