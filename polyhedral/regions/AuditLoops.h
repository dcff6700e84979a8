#pragma once

#include "ir/Module.h"

namespace aclang::polyhedral {

/// Warns of each workshare whose iterations depend on each other whatever the data. OpenACC's then
/// runs in order. Needs the loops counted, and the temporaries private.
void auditIndependentLoops(ir::Region &region, ir::Diagnostics &diagnostics);

} // namespace aclang::polyhedral
