#include "ir/passes/FindAccumulators.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

namespace aclang::ir {
namespace {

/// Whether the value is the variable combined with something else.
bool extends(const Expr &value, const Var &variable, Combine combine) {
  if (value->variable)
    return value->variable == variable;
  bool isSymmetric = value->is(combine == Combine::Add ? Op::Add : Op::Mul);
  if (!isSymmetric && (combine != Combine::Add || !value->is(Op::Sub)))
    return false;
  return extends(value->operands[0], variable, combine) ||
         (isSymmetric && extends(value->operands[1], variable, combine));
}

bool onlyAccumulates(const Stmt &loop, const Var &variable, Combine combine) {
  size_t uses = 0;
  size_t updates = 0;
  walkExprs(loop, [&](const Expr &expr) { uses += expr->variable == variable ? 1 : 0; });
  walk(loop, [&](const Stmt &stmt) {
    if (const auto *assign = stmt.as<Assign>())
      updates += assign->target->variable == variable && extends(assign->value, variable, combine);
  });
  return uses == 2 * updates;
}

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
    if (onlyAccumulates(stmt, variable, Combine::Add))
      found.push_back({Combine::Add, use(variable)});
    else if (onlyAccumulates(stmt, variable, Combine::Mul))
      found.push_back({Combine::Mul, use(variable)});
    else
      return;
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
