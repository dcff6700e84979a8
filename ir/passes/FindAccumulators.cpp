#include "ir/passes/FindAccumulators.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Accumulation.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

namespace aclang::ir {
namespace {

void markIfOnlyAccumulating(Stmt &stmt, const VarSet &addressTaken) {
  For &loop = *stmt.as<For>();
  Effects effects = effectsOf(loop.body);
  if (loop.wantsVectors || !loop.accumulators.empty() || effects.touchesMemory ||
      contains<For, While, Atomic>(loop.body) || exitsOf(loop.body).breaks)
    return;
  std::vector<Accumulator> found;
  for (const Var &variable : effects.written) {
    if (effects.declared.contains(variable))
      continue;
    if (!variable->type.isNumber() || variable->storage != Storage::Automatic ||
        addressTaken.contains(variable))
      return;
    std::optional<Combine> combine = accumulationInto(use(variable), {stmt});
    if (combine != Combine::Add && combine != Combine::Mul)
      return;
    found.push_back({*combine, use(variable)});
  }
  loop.wantsVectors = !found.empty();
  loop.accumulators = std::move(found);
}

} // namespace

void findAccumulators(Block &body) {
  VarSet addressTaken = effectsOf(body).addressTaken;
  walk(body, [&](Stmt &stmt) {
    if (auto *workshare = stmt.as<Workshare>())
      walk(sharedLoops(*workshare).back()->body, [&](Stmt &inner) {
        if (inner.is<For>())
          markIfOnlyAccumulating(inner, addressTaken);
      });
  });
}

} // namespace aclang::ir
