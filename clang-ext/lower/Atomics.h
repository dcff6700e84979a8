#pragma once

#include "clang-ext/lower/BodyLowering.h"

/// Indivisible accesses, and the `__atomic` and `__sync` builtins that ask for them.
namespace aclang::frontend {

/// Gives the new value from the old one, or null to leave it.
using AtomicUpdate = std::function<ir::Expr(const ir::Expr &old)>;

/// Reads and updates the place in one step, and returns its old value. The update of a number must
/// need no statements. Any other type takes the lock of `critical`.
ir::Expr accessAtomically(BodyLowering &body, const ir::Expr &place, bool isOrdered,
                          const AtomicUpdate &update);

/// Null for an operation of type void.
ir::Expr lowerAtomicExpr(BodyLowering &body, const clang::AtomicExpr &expr);

/// Lowers the builtins that Clang leaves as calls. Returns false for any other function.
bool lowerAtomicCall(BodyLowering &body, const clang::CallExpr &call, llvm::StringRef name,
                     ir::Expr &result);

} // namespace aclang::frontend
