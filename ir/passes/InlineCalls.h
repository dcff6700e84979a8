#pragma once

#include "ir/Module.h"

namespace aclang::ir {

/// Inlines small functions, and every function that only makes sense inside its kernel: one that
/// holds a directive, asks about its team or device, or uses a mapped global or a variable-length
/// array. Small means at most `smallSize` statements. The mapped globals that a region then uses
/// become its last parameters.
void inlineCalls(Module &module, size_t smallSize);

} // namespace aclang::ir
