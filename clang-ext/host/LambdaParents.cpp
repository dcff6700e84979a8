#include "clang-ext/host/LambdaParents.h"

#include "clang-ext/FindDeviceCode.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Mangle.h>
#include <llvm/ADT/SetVector.h>

namespace aclang::frontend {
namespace {

clang::CXXRecordDecl *outermostLambda(clang::CXXRecordDecl *closure) {
  for (clang::DeclContext *scope = closure; scope != nullptr; scope = scope->getParent())
    if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(scope);
        record != nullptr && record->isLambda())
      closure = record;
  return closure;
}

} // namespace

void LambdaParents::lend(clang::ASTContext &context,
                         const std::vector<clang::CXXMethodDecl *> &lambdaBodies) {
  llvm::SetVector<clang::CXXRecordDecl *> orphans;
  for (clang::CXXMethodDecl *call : lambdaBodies)
    if (call->getNonClosureContext() == nullptr && hasRegions(*call))
      orphans.insert(outermostLambda(call->getParent()));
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
