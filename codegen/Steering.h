#pragma once

#include "ir/Stmt.h"

#include <set>

namespace aclang::codegen {

/// The variables that may decide how much work the code does: those that reach a bound, a
/// condition or a call. A pointer counts if what is read through it does.
///
///   for (i = 0; i < n; ++i) a[i] += k;   =>   n, but neither a nor k
std::set<ir::Var> findSteeringVariables(const ir::Block &code);

} // namespace aclang::codegen
