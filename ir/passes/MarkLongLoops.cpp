#include "ir/passes/MarkLongLoops.h"

#include "ir/Loops.h"
#include "ir/Walk.h"

namespace aclang::ir {

void markLongLoops(Block &body) {
  constexpr int64_t shortLoop = 1024;
  if (contains<Atomic, Critical, Fence>(body))
    return;
  for (Stmt &stmt : body) {
    const auto *loop = stmt.as<For>();
    if (loop == nullptr) {
      forEachBlock(stmt, markLongLoops);
    } else if (contains<For>(loop->body) ||
               constantOf(tripCount(*loop)).value_or(shortLoop) >= shortLoop) {
      stmt.as<For>()->isAutomatic = true;
      walk(stmt.as<For>()->body, [](Stmt &inner) {
        if (auto *nested = inner.as<For>())
          nested->isAutomatic = true;
      });
    }
  }
}

} // namespace aclang::ir
