#include "clang-ext/host/LambdaParents.h"

#include "clang-ext/FindDeviceCode.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <llvm/ADT/SetVector.h>

namespace aclang::frontend {
namespace {

bool needsParent(const clang::FunctionDecl *call) {
  return call->getNonClosureContext() == nullptr && call->hasBody() &&
         !call->isDependentContext() && hasRegions(*call);
}

clang::CXXRecordDecl *outermostLambda(clang::CXXRecordDecl *closure) {
  for (clang::DeclContext *scope = closure; scope != nullptr; scope = scope->getParent())
    if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(scope);
        record != nullptr && record->isLambda())
      closure = record;
  return closure;
}

} // namespace

void LambdaParents::lend(clang::ASTContext &context) {
  llvm::SetVector<clang::CXXRecordDecl *> orphans;
  // Far quicker than a walk of the tree. Reading a precompiled header may add types on the way.
  for (size_t i = 0; i < context.getTypes().size(); ++i) {
    const auto *type = llvm::dyn_cast<clang::RecordType>(context.getTypes()[i]);
    clang::CXXRecordDecl *closure = type != nullptr ? type->getAsCXXRecordDecl() : nullptr;
    if (closure == nullptr || !closure->isLambda() || closure->isDependentContext())
      continue;
    const clang::FunctionTemplateDecl *generic = closure->getDependentLambdaCallOperator();
    if (generic != nullptr ? llvm::any_of(generic->specializations(), needsParent)
                           : needsParent(closure->getLambdaCallOperator()))
      orphans.insert(outermostLambda(closure));
  }
  for (clang::CXXRecordDecl *closure : orphans) {
    // It becomes part of mangled names, which must stay as distinct as they were.
    std::string name;
    llvm::raw_string_ostream out(name);
    std::unique_ptr<clang::MangleContext>(context.createMangleContext())
        ->mangleCanonicalTypeName(context.getCanonicalTagType(closure), out);
    if (!closure->isExternallyVisible())
      out << moved.size();
    moved.emplace_back(closure, closure->getDeclContext());
    closure->setDeclContext(clang::FunctionDecl::Create(
        context, context.getTranslationUnitDecl(), closure->getLocation(), closure->getLocation(),
        &context.Idents.get(name), context.getFunctionType(context.VoidTy, {}, {}), nullptr,
        clang::SC_None));
  }
}

void LambdaParents::takeBack() {
  for (auto [closure, scope] : std::exchange(moved, {}))
    closure->setDeclContext(scope);
}

} // namespace aclang::frontend
