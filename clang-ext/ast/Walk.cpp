#include "clang-ext/ast/Walk.h"

#include <clang/AST/ExprCXX.h>

namespace aclang::frontend::ast {
using llvm::dyn_cast;

void forEachChild(clang::Stmt &stmt, llvm::function_ref<void(clang::Stmt *&)> visit) {
  if (auto *captured = dyn_cast<clang::CapturedStmt>(&stmt)) {
    // Its body is stored twice, once just past its children.
    clang::Stmt *&body = *stmt.child_end();
    visit(body);
    if (body != captured->getCapturedDecl()->getBody())
      captured->getCapturedDecl()->setBody(body);
    return;
  }
  const auto *lambda = dyn_cast<clang::LambdaExpr>(&stmt);
  for (clang::Stmt *&child : stmt.children())
    if (child != nullptr && (lambda == nullptr || child != lambda->getBody()))
      visit(child);
}

void walk(const clang::Stmt *stmt, llvm::function_ref<void(const clang::Stmt &)> visit) {
  if (stmt == nullptr)
    return;
  visit(*stmt);
  forEachChild(const_cast<clang::Stmt &>(*stmt), [&](clang::Stmt *&child) { walk(child, visit); });
}

} // namespace aclang::frontend::ast
