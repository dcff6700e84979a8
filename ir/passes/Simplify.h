#pragma once

#include "ir/Stmt.h"

#include <functional>

namespace aclang::ir {

/// Tidies without changing any result: joins declarations with their first assignment, forwards
/// copies, constants and addresses, and drops what is unused or unreachable.
void simplify(Block &body);

/// Drops the variables that `body` declares and only ever sets.
void removeUnreadVariables(Block &body);

/// Replaces a variable that is set once by its value, where `isWorthIt` says so and no variable
/// in the value changes in `body`. `isWorthIt` must refuse values whose memory may change.
///
///   int row = i * n; a[row + j] = 0;   =>   a[i * n + j] = 0;
void forwardValues(Block &body, const std::function<bool(const Decl &)> &isWorthIt);

} // namespace aclang::ir
