#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Gives each iteration its own copy of a scalar that it writes before it reads. In a parallel
/// loop this mends a forgotten `private`; in any loop it removes false dependences. A value that
/// is read after a parallel loop is kept. Returns whether it mended a race.
///
///   int t; for (...) { t = a[i]; b[i] = t; }   =>   for (...) { int t; t = a[i]; b[i] = t; }
bool privatizeScalars(Block &body, Diagnostics &diagnostics);

/// Only the part of that which changes no result: no value leaves the loop.
void narrowScopes(Block &body);

} // namespace aclang::ir
