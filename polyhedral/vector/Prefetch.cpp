#include "polyhedral/vector/Prefetch.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "polyhedral/vector/Addresses.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

void addPrefetches(Block &kernel, int64_t bytesAhead) {
  constexpr size_t mostStreams = 8;
  Effects whole = effectsOf(kernel);
  walk(kernel, [&](Stmt &stmt) {
    auto *loop = stmt.as<For>();
    if (loop == nullptr || contains<For, While>(loop->body))
      return;
    Effects effects = effectsOf(loop->body);
    std::vector<Expr> streams;
    walkExprs(loop->body, [&](const Expr &expr) {
      Expr place = expr->is(Op::Lanes) ? expr->operands[0] : nullptr;
      Expr base = place ? basePointer(place) : nullptr;
      // The kernel's own buffers are in the cache already.
      if (base && base->variable && !whole.declared.contains(base->variable) &&
          streams.size() < mostStreams && effects.leavesAlone(place) &&
          !readsMemory(addressOf(place)) && isContiguous(place, loop->counter) &&
          std::ranges::none_of(streams, [&](const Expr &known) { return same(known, place); }))
        streams.push_back(place);
    });
    for (const Expr &place : streams)
      prepend(loop->body,
              {Hint{Advice::Prefetch,
                    advance(addressOf(place),
                            int64(bytesAhead / static_cast<int64_t>(place->type.size())))}});
  });
}

void prefetchColumns(Block &strip) {
  constexpr int64_t rowsAhead = 12;
  constexpr size_t mostColumns = 4;
  walk(strip, [&](Stmt &stmt) {
    auto *loop = stmt.as<For>();
    if (loop == nullptr || contains<For, While>(loop->body))
      return;
    Effects effects = effectsOf(loop->body);
    VarSet arrays;
    Block hints;
    walkExprs(loop->body, [&](const Expr &expr) {
      Expr place = expr->is(Op::Lanes) ? expr->operands[0] : nullptr;
      Expr base = place ? basePointer(place) : nullptr;
      if (!base || !base->variable || arrays.contains(base->variable) ||
          hints.size() >= 2 * mostColumns || !effects.leavesAlone(place) ||
          readsMemory(addressOf(place)) || !mentions(place, loop->counter) ||
          isContiguous(place, loop->counter))
        return;
      arrays.insert(base->variable);
      Expr later =
          substitute(addressOf(place), {{loop->counter, plus(use(loop->counter), rowsAhead)}});
      for (uint64_t lane : {uint64_t{0}, expr->type.length()})
        hints.emplace_back(
            Hint{Advice::Prefetch, ir::advance(later, int64(static_cast<int64_t>(lane)))});
    });
    prepend(loop->body, std::move(hints));
  });
}

} // namespace aclang::polyhedral
