#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

inline bool isAutomaticLoop(const Stmt &stmt) {
  return (stmt.is<For>() && stmt.as<For>()->isAutomatic) ||
         (stmt.is<While>() && stmt.as<While>()->isAutomatic);
}

} // namespace aclang::ir
