#pragma once

#include "image/Image.h"
#include "ir/Module.h"
#include "ir/analysis/Extent.h"

namespace aclang::codegen {

/// What the runtime must know of a region's parameters when no clause says what to move.
class HostArguments {
public:
  /// Hoists the fixed values of a region with no calls. Throws UserError if no device could give
  /// the host's result.
  explicit HostArguments(ir::Region &region);

  /// Completes the region's entry. The extents are those of `counted`.
  void describe(image::Region &entry, const ir::Region &counted,
                const std::vector<ir::Extent> &extents) const;

private:
  std::vector<image::Parameter> parameters;
  bool needsHostAddresses = false;
};

} // namespace aclang::codegen
