#include "codegen/checks/PointerRoots.h"

#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <utility>

namespace aclang::codegen::checks {
using namespace ir;

PointerRoots::Origin PointerRoots::Origin::joinedWith(const Origin &other) const {
  return {root ? root : other.root,
          hasSeveral || other.hasSeveral || (root && other.root && root != other.root),
          isUnknown || other.isUnknown};
}

PointerRoots::PointerRoots(const Block &code, const std::vector<Var> &roots) {
  for (const Var &root : roots)
    origins[root] = {root};
  std::vector<std::pair<Var, Expr>> definitions;
  walk(code, [&](const Stmt &stmt) {
    if (const auto *allocate = stmt.as<Allocate>()) {
      origins[allocate->pointer] = {allocate->pointer};
    } else if (auto [variable, value] = definitionIn(stmt); variable) {
      if (stmt.is<Decl>())
        origins.try_emplace(variable);
      if (value && variable->type.isPointer())
        definitions.emplace_back(variable, value);
    } else if (!stmt.is<Assign>()) {
      for (const Expr &target : targetsOf(stmt))
        origins[target->variable].isUnknown = true;
    }
  });
  for (const Var &variable : effectsOf(code).addressTaken)
    origins[variable].isUnknown = true;
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (const auto &[variable, value] : definitions)
      if (auto known = origins.find(variable); known != origins.end()) {
        Origin wider = known->second.joinedWith(originOf(value));
        hasChanged |= wider != std::exchange(known->second, wider);
      }
}

PointerRoots::Origin PointerRoots::originOf(const Expr &pointer) const {
  const std::vector<Expr> &in = pointer->operands;
  if (isConstant(pointer, 0))
    return {};
  if (auto known = origins.find(pointer->variable); pointer->variable && known != origins.end())
    return known->second;
  if (pointer->is(Op::AddressOf) && basePointer(in[0]))
    return originOf(basePointer(in[0]));
  if (pointer->is(Op::Cast) && in[0]->type.isPointer())
    return originOf(in[0]);
  if (pointer->is(Op::Select))
    return originOf(in[1]).joinedWith(originOf(in[2]));
  return {.isUnknown = true};
}

Var PointerRoots::onlyRootOf(const Expr &pointer) const {
  Origin origin = originOf(pointer);
  return origin.hasSeveral || origin.isUnknown ? nullptr : origin.root;
}

} // namespace aclang::codegen::checks
