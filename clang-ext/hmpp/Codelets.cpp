#include "clang-ext/hmpp/Codelets.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/Syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace aclang::frontend::hmpp {

using llvm::dyn_cast;

namespace {

template <class Test> bool hasAnnotation(const clang::Decl &declaration, Test test) {
  return llvm::any_of(declaration.specific_attrs<clang::AnnotateAttr>(),
                      [&](const clang::AnnotateAttr *each) { return test(each->getAnnotation()); });
}

const clang::FunctionDecl *findIn(const clang::DeclContext &scope, llvm::StringRef annotation) {
  for (const clang::Decl *declaration : scope.decls()) {
    const auto *found = dyn_cast<clang::FunctionDecl>(declaration);
    if (found != nullptr &&
        hasAnnotation(*found, [&](llvm::StringRef text) { return text == annotation; }))
      return found->getMostRecentDecl();
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      if (found = findIn(*llvm::cast<clang::DeclContext>(declaration), annotation);
          found != nullptr)
        return found;
  }
  return nullptr;
}

} // namespace

bool isCodelet(const clang::FunctionDecl &function) {
  return hasAnnotation(*function.getMostRecentDecl(),
                       [](llvm::StringRef text) { return text.starts_with(annotationPrefix); });
}

const clang::FunctionDecl *findAnnotated(const clang::ASTContext &context,
                                         llvm::StringRef annotation) {
  return findIn(*context.getTranslationUnitDecl(), annotation);
}

std::vector<const clang::VarDecl *> globalsOf(const clang::FunctionDecl &function) {
  const clang::ASTContext &context = function.getASTContext();
  llvm::SetVector<const clang::FunctionDecl *> reached;
  llvm::SetVector<const clang::VarDecl *> globals;
  reached.insert(&function);
  for (size_t i = 0; i < reached.size(); ++i)
    ast::walk(reached[i]->getBody(), [&](const clang::Stmt &part) {
      const auto *name = dyn_cast<clang::DeclRefExpr>(&part);
      if (name == nullptr ||
          context.getSourceManager().isInSystemHeader(name->getDecl()->getLocation()))
        return;
      if (const auto *callee = dyn_cast<clang::FunctionDecl>(name->getDecl()))
        reached.insert(callee->getCanonicalDecl());
      if (const auto *variable = dyn_cast<clang::VarDecl>(name->getDecl());
          variable != nullptr && variable->isFileVarDecl() &&
          !(variable->getType().isConstant(context) && variable->getAnyInitializer() != nullptr))
        globals.insert(variable->getCanonicalDecl());
    });
  return {globals.begin(), globals.end()};
}

void admitGlobals(const std::vector<const clang::FunctionDecl *> &functions) {
  using Attribute = clang::OMPDeclareTargetDeclAttr;
  for (const clang::FunctionDecl *function : functions)
    for (const clang::VarDecl *global :
         isCodelet(*function) ? globalsOf(*function) : std::vector<const clang::VarDecl *>())
      for (clang::VarDecl *each : global->redecls())
        if (!each->hasAttr<Attribute>())
          each->addAttr(Attribute::CreateImplicit(function->getASTContext(), Attribute::MT_Link,
                                                  Attribute::DT_Any, nullptr, false, 0));
}

bool isHmpp(const clang::OpenACCConstructStmt &compute, const clang::ASTContext &context) {
  return openacc::spellingOf(compute, context) == computeSpelling;
}

} // namespace aclang::frontend::hmpp
