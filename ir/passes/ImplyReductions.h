#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Gives a workshare the reduction that its directive left out, for each outside scalar that it
/// only accumulates into.
///
///   workshare { s += a[i]; }   =>   workshare reduction(+ : s) { s += a[i]; }
void implyReductions(Block &body, Diagnostics &diagnostics);

} // namespace aclang::ir
