#include "clang-ext/host/Lambdas.h"

#include "clang-ext/ast/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend {
namespace {

bool losesCaptures(const clang::OMPExecutableDirective &directive) {
  return llvm::isa<clang::OMPTargetDataDirective>(directive) ||
         clang::isOpenMPTaskLoopDirective(directive.getDirectiveKind());
}

/// A `scope nowait` does nothing but take the addresses of what it captures.
clang::Stmt *inScope(clang::OMPExecutableDirective &directive,
                     const clang::CXXRecordDecl &closure) {
  clang::ASTContext &context = closure.getASTContext();
  std::vector<clang::CapturedStmt::Capture> captures;
  for (const clang::LambdaCapture &held : closure.captures())
    if (auto *variable = held.capturesVariable()
                             ? llvm::dyn_cast<clang::VarDecl>(held.getCapturedVar())
                             : nullptr)
      captures.emplace_back(directive.getBeginLoc(), clang::CapturedStmt::VCK_ByRef,
                            variable->getCanonicalDecl());
  clang::CapturedStmt &inner = *directive.getInnermostCapturedStmt();
  auto *body = clang::CapturedStmt::Create(
      context, &directive, clang::CR_OpenMP, captures, std::vector<clang::Expr *>(captures.size()),
      clang::CapturedDecl::Create(context, inner.getCapturedDecl()->getParent(), 0),
      const_cast<clang::RecordDecl *>(inner.getCapturedRecordDecl()));
  body->getCapturedDecl()->setBody(&directive);
  return clang::OMPScopeDirective::Create(context, directive.getBeginLoc(), directive.getEndLoc(),
                                          new (context) clang::OMPNowaitClause, body);
}

void keepCaptures(clang::Stmt &stmt, const clang::CXXRecordDecl &closure) {
  ast::forEachChild(stmt, [&](clang::Stmt *&child) {
    if (auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(child);
        directive != nullptr && losesCaptures(*directive))
      child = inScope(*directive, closure);
    // Other directives that capture have found the variables already.
    else if (!llvm::isa<clang::CapturedStmt>(child))
      keepCaptures(*child, closure);
  });
}

} // namespace

std::vector<clang::CXXMethodDecl *> findLambdaBodies(const clang::ASTContext &context) {
  std::vector<clang::CXXMethodDecl *> calls;
  // Far quicker than a walk of the tree. Reading a precompiled header may add types on the way.
  for (size_t i = 0; i < context.getTypes().size(); ++i) {
    const auto *type = llvm::dyn_cast<clang::RecordType>(context.getTypes()[i]);
    clang::CXXRecordDecl *closure = type != nullptr ? type->getAsCXXRecordDecl() : nullptr;
    if (closure == nullptr || !closure->isLambda() || closure->isDependentContext())
      continue;
    if (const clang::FunctionTemplateDecl *generic = closure->getDependentLambdaCallOperator())
      for (clang::FunctionDecl *instance : generic->specializations())
        calls.push_back(llvm::cast<clang::CXXMethodDecl>(instance));
    else
      calls.push_back(closure->getLambdaCallOperator());
  }
  std::erase_if(calls, [](const clang::CXXMethodDecl *call) {
    return !call->hasBody() || call->isDependentContext();
  });
  return calls;
}

void keepCapturesInDirectives(const std::vector<clang::CXXMethodDecl *> &lambdaBodies) {
  for (clang::CXXMethodDecl *call : lambdaBodies)
    if (call->getParent()->capture_size() > 0)
      keepCaptures(*call->getBody(), *call->getParent());
}

} // namespace aclang::frontend
