#pragma once

#include "ir/Module.h"
#include "polyhedral/model/Accesses.h"

namespace aclang::polyhedral {

/// The accesses of a whole region. Its mapped parameters become pointers, and its counters stay the
/// same variables. Throws NotModelled.
Accesses modelRegion(ir::Region &region);

} // namespace aclang::polyhedral
