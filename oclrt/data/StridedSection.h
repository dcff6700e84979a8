#pragma once

#include "oclrt/data/DataTable.h"

#include <functional>

namespace aclang::oclrt {

/// A section that is not contiguous. For `target update`, the host code makes one each time,
/// through `__oclrt_describe_section`.
struct StridedSection {
  /// As Clang describes it. The last is the element, with its size as the stride.
  struct Dimension {
    uint64_t offset;
    int64_t count;
    int64_t strideBytes;
  };

  /// Tells this from Clang's own description, which older objects pass.
  static constexpr uint64_t validMark = 0xac1a'5ec7'1014'0001;
  uint64_t mark = validMark;
  uintptr_t firstElement = 0;
  std::vector<Dimension> dimensions;

  /// Takes over what the host code has passed. Null if that is Clang's own description.
  static std::unique_ptr<StridedSection> take(void *passed);
  /// Visits the contiguous pieces, each as long as it can be.
  void forEachPiece(const std::function<void(HostRange)> &visit) const;
};

} // namespace aclang::oclrt
