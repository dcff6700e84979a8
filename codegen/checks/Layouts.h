#pragma once

#include "image/Image.h"
#include "ir/Module.h"

namespace aclang::codegen::checks {

/// Gives `entry` the types of all data that the region reaches through its parameters.
void describeLayouts(const ir::Region &region, const ir::Functions &functions,
                     image::Region &entry);

} // namespace aclang::codegen::checks
