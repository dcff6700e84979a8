#include "codegen/Steering.h"

#include "ir/Walk.h"

namespace aclang::codegen {
using namespace ir;

std::set<Var> findSteeringVariables(const Block &code) {
  std::set<Var> steering;
  auto add = [&](const Expr &expr) {
    walk(expr, [&](const Expr &node) {
      if (node->variable)
        steering.insert(node->variable);
    });
  };
  auto steers = [&](const Expr &place) {
    Expr pointer = basePointer(place);
    return anyOf(pointer ? pointer : place,
                 [&](const Expr &node) { return steering.contains(node->variable); });
  };
  auto matters = [&](const Stmt &stmt) {
    if (const auto *decl = stmt.as<Decl>())
      return steering.contains(decl->variable);
    if (const auto *assign = stmt.as<Assign>())
      return steers(assign->target);
    if (const auto *atomic = stmt.as<Atomic>())
      return steering.contains(atomic->old) || steers(atomic->target);
    return true;
  };
  for (size_t before = -1; steering.size() != before;) {
    before = steering.size();
    walk(code, [&](const Stmt &stmt) {
      if (matters(stmt))
        forEachExpr(stmt, add);
    });
  }
  return steering;
}

} // namespace aclang::codegen
