#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Lets analysis share out the loops of a region that has no directive inside.
void markLongLoops(Block &body);

} // namespace aclang::ir
