#include "clang-ext/lower/CallTargets.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

namespace aclang::frontend {
namespace {

class Finder : public clang::DynamicRecursiveASTVisitor {
public:
  Finder() { ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true; }

  bool VisitCallExpr(clang::CallExpr *call) override {
    called.insert(call->getCallee()->IgnoreParenImpCasts());
    return true;
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr *name) override {
    if (const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(name->getDecl());
        method != nullptr && !called.contains(name) && method->isImplicitObjectMemberFunction() &&
        !method->isVirtual() && !method->isTemplated() && !method->isConsteval())
      methods.insert(method->getCanonicalDecl());
    if (!called.contains(name))
      add(llvm::dyn_cast<clang::FunctionDecl>(name->getDecl()));
    return true;
  }

  bool VisitFunctionDecl(clang::FunctionDecl *function) override {
    if (const auto *mark = function->getAttr<clang::OMPDeclareTargetDeclAttr>();
        mark != nullptr && mark->getDevType() != clang::OMPDeclareTargetDeclAttr::DT_Host)
      add(function);
    return true;
  }

  bool VisitCXXRecordDecl(clang::CXXRecordDecl *record) override {
    if (record->isThisDeclarationADefinition() && !record->isDependentContext() &&
        record->isPolymorphic())
      classes.insert(record);
    return true;
  }

  llvm::SetVector<const clang::FunctionDecl *> functions;
  llvm::SetVector<const clang::CXXRecordDecl *> classes;
  llvm::SetVector<const clang::CXXMethodDecl *> methods;

private:
  void add(const clang::FunctionDecl *function) {
    const auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(function);
    if (function != nullptr && !function->isTemplated() && !function->isDeleted() &&
        !function->isConsteval() && (method == nullptr || method->isStatic()))
      functions.insert(function->getCanonicalDecl());
  }

  llvm::DenseSet<const clang::Expr *> called;
};

} // namespace

CallTargets findCallTargets(clang::ASTContext &context) {
  Finder finder;
  finder.TraverseAST(context);
  return {{finder.functions.begin(), finder.functions.end()},
          {finder.classes.begin(), finder.classes.end()},
          {finder.methods.begin(), finder.methods.end()}};
}

} // namespace aclang::frontend
