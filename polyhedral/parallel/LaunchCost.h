#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// A plan's test of whether one of the workshares in this sequential loop has enough to do to pay
/// for launching it in every iteration. What cannot be told beforehand is taken to pay.
ir::Expr paysForLaunches(const ir::Stmt &loop);

} // namespace aclang::polyhedral
