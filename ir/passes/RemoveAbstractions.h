#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Reduces what inlining leaves of closures, views, iterators and references to plain scalars.
///
///   const int &m = a < b ? b : a; x = m;   =>   x = a < b ? b : a;
void removeAbstractions(Block &body);

} // namespace aclang::ir
