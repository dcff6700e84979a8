#pragma once

#include "image/Image.h"
#include "ir/Module.h"

#include <functional>

namespace aclang::codegen {

/// A launch's body as a function of scalars.
struct Kernel {
  ir::Function function;
  std::string variant;
  /// If it is the same for every launch.
  std::optional<int64_t> groupSize;
  bool hasPointersApart = false;
};

image::Scalar scalarOf(const ir::Type &type);

/// Turns a fully lowered region into steps. `addKernel` returns each kernel's number in the image.
image::Plan writePlan(const ir::Region &region, const std::function<uint64_t(Kernel)> &addKernel);

/// A plan expression over the region's parameters.
image::Value writeValue(const ir::Region &region, const ir::Expr &expr);

} // namespace aclang::codegen
