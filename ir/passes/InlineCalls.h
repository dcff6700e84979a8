#pragma once

#include "ir/Module.h"

namespace aclang::ir {

/// Inlines functions of at most `smallSize` statements, and those that later passes must see into:
/// one that holds a directive, asks about its team or device, uses a mapped global, has a large or
/// variable-length array, or is given the address of a scalar. Parallel code takes in larger ones
/// too. The mapped globals that a region then uses become its last parameters.
void inlineCalls(Module &module, size_t smallSize);

} // namespace aclang::ir
