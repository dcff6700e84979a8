#pragma once

#include "image/Image.h"
#include "ir/Module.h"

namespace aclang::codegen {

/// For each parameter, the pointers that the region may read from its data and use. The order of
/// statements is not considered, and long chains of pointers are cut short.
std::vector<std::vector<image::PointerUse>> findPointerUses(const ir::Region &region,
                                                            const ir::Functions &functions);

} // namespace aclang::codegen
