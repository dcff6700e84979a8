#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

inline bool isAutomaticLoop(const Stmt &stmt) {
  return (stmt.is<For>() && stmt.as<For>()->isAutomatic) ||
         (stmt.is<While>() && stmt.as<While>()->isAutomatic);
}

/// A sequential nest, as a workshare that runs in order. It stands alone in the `fast` block of a
/// guard that never holds, as an offer to the optimiser, which may find more in the whole nest than
/// in its parallel loops.
inline bool isWholeNest(const Stmt &stmt) {
  const auto *workshare = stmt.as<Workshare>();
  return workshare != nullptr && workshare->depth == 0;
}

} // namespace aclang::ir
