#pragma once

#include "ir/analysis/HostData.h"

/// Regions that are made from code which was written for the host. Each function throws UserError
/// with the cause if the code must stay there.
namespace aclang::driver {

/// Inlines every call of the module's one region, and fixes the counts that it could observe.
void prepareHostRegion(ir::Module &module);

/// For standard directives, which can neither end a program nor use the host's addresses.
ir::HostData describeHostData(ir::HostLoop loop);

} // namespace aclang::driver
