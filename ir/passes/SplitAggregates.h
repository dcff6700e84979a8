#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Replaces a small local struct or array by scalars, if every access to it is at a known offset.
/// Returns whether it replaced any.
///
///   struct { float *p; int n; } s; s.p = a; s.p[i] = 0;   =>   float *s_p; s_p = a; s_p[i] = 0;
bool splitAggregates(Block &body);

} // namespace aclang::ir
