#include "clang-ext/openacc/Declarations.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace aclang::frontend::openacc {

using llvm::dyn_cast;

namespace {

/// Leaves out the system's headers, which are large and have no directives.
void forEachDeclaration(const clang::DeclContext &scope, bool entersFunctions,
                        llvm::function_ref<void(const clang::Decl &)> visit) {
  const clang::SourceManager &sources = scope.getParentASTContext().getSourceManager();
  for (const clang::Decl *declaration : scope.decls()) {
    visit(*declaration);
    const auto *inner = dyn_cast<clang::DeclContext>(declaration);
    if (inner != nullptr && (entersFunctions || !inner->isFunctionOrMethod()) &&
        !sources.isInSystemHeader(declaration->getLocation()))
      forEachDeclaration(*inner, entersFunctions, visit);
  }
}

} // namespace

std::vector<DeclaredGlobal> findDeclaredGlobals(const clang::ASTContext &context) {
  std::vector<DeclaredGlobal> found;
  if (!context.getLangOpts().OpenACC)
    return found;
  forEachDeclaration(*context.getTranslationUnitDecl(), false, [&](const clang::Decl &declaration) {
    if (const auto *directive = dyn_cast<clang::OpenACCDeclareDecl>(&declaration))
      for (const clang::OpenACCClause *clause : directive->clauses())
        for (const clang::Expr *item : itemsOf(*clause))
          found.push_back({clause, item, llvm::dyn_cast_or_null<clang::VarDecl>(arrayOf(item))});
  });
  return found;
}

void admitDeclaredGlobals(clang::ASTContext &context) {
  using Attribute = clang::OMPDeclareTargetDeclAttr;
  for (const DeclaredGlobal &global : findDeclaredGlobals(context))
    if (global.variable != nullptr && !llvm::isa<clang::OpenACCDevicePtrClause>(global.clause))
      for (clang::VarDecl *each : global.variable->redecls())
        each->addAttr(Attribute::CreateImplicit(
            context, global.isResident() ? Attribute::MT_To : Attribute::MT_Link, Attribute::DT_Any,
            nullptr, false, 0));
}

bool isRoutine(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  return llvm::any_of(function.redecls(),
                      [](const clang::FunctionDecl *each) {
                        return each->hasAttr<clang::OpenACCRoutineDeclAttr>() ||
                               each->hasAttr<clang::OpenACCRoutineAnnotAttr>();
                      }) ||
         (pattern != nullptr && pattern != &function && isRoutine(*pattern));
}

std::vector<const clang::OpenACCClause *> routineClauses(const clang::FunctionDecl &function) {
  std::vector<const clang::OpenACCClause *> clauses;
  bool isNamed = false;
  for (const clang::FunctionDecl *each : function.redecls()) {
    for (const auto *attribute : each->specific_attrs<clang::OpenACCRoutineDeclAttr>())
      llvm::append_range(clauses, attribute->Clauses);
    isNamed |= each->hasAttr<clang::OpenACCRoutineAnnotAttr>();
  }
  if (isNamed || (clauses.empty() && isRoutine(function)))
    forEachDeclaration(*function.getTranslationUnitDecl(), true, [&](const clang::Decl &each) {
      const auto *directive = dyn_cast<clang::OpenACCRoutineDecl>(&each);
      if (directive != nullptr && directive->getFunctionReference() != nullptr &&
          nameOf(directive->getFunctionReference()) == function.getCanonicalDecl())
        llvm::append_range(clauses, directive->clauses());
    });
  return clauses;
}

const clang::FunctionDecl *boundFunction(const clang::FunctionDecl &function) {
  std::set<llvm::StringRef> names;
  for (const auto *bind : allOf<clang::OpenACCDeviceTypeClause>(routineClauses(function)))
    for (const clang::DeviceTypeArgument &argument : bind->getArchitectures())
      names.insert(function.getASTContext().getSourceManager().getCharacterData(argument.getLoc()));
  if (names.size() != 1)
    return names.empty() ? &function : nullptr;
  llvm::StringRef name = *names.begin();
  const clang::FunctionDecl *bound = nullptr;
  forEachDeclaration(*function.getTranslationUnitDecl(), false, [&](const clang::Decl &each) {
    const auto *candidate = dyn_cast<clang::FunctionDecl>(&each);
    if (candidate == nullptr || candidate->getIdentifier() == nullptr ||
        candidate->getName() != name ||
        !function.getASTContext().hasSameFunctionTypeIgnoringExceptionSpec(candidate->getType(),
                                                                           function.getType()))
      return;
    if (bound == nullptr || candidate->getDeclContext()->Equals(function.getDeclContext()))
      bound = candidate;
  });
  return bound;
}

} // namespace aclang::frontend::openacc
