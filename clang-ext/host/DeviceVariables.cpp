#include "clang-ext/host/DeviceVariables.h"

#include "clang-ext/FindDeviceCode.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Constants.h>

namespace aclang::frontend {

std::vector<std::string> emitDeviceOnlyVariables(clang::ASTContext &context,
                                                 clang::CodeGenerator &generator) {
  using Attribute = clang::OMPDeclareTargetDeclAttr;
  std::vector<std::string> symbols;
  for (clang::ValueDecl *value : findDeviceOnly(context)) {
    auto *variable = llvm::dyn_cast<clang::VarDecl>(value);
    if (variable == nullptr || variable->isTemplated() ||
        (variable != variable->getDefinition() && variable != variable->getActingDefinition()))
      continue;
    Attribute::MapTypeTy kind = *Attribute::isDeclareTargetDeclaration(variable);
    for (clang::VarDecl *each : variable->redecls()) {
      each->dropAttr<Attribute>();
      each->addAttr(Attribute::CreateImplicit(context, kind, Attribute::DT_Any, nullptr, false, 0));
    }
    if (variable == variable->getDefinition())
      generator.HandleTopLevelDecl(clang::DeclGroupRef(variable));
    else
      generator.CompleteTentativeDefinition(variable);
    if (kind != Attribute::MT_Link)
      symbols.push_back(generator.GetMangledName(variable).str());
  }
  return symbols;
}

void anchorDeviceVariables(const clang::Decl &declaration, clang::CodeGenerator &generator) {
  using Attribute = clang::OMPDeclareTargetDeclAttr;
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
    for (const clang::Decl *inner : llvm::cast<clang::DeclContext>(declaration).decls())
      anchorDeviceVariables(*inner, generator);
  const auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
  if (variable == nullptr || !variable->hasInit() || variable->isTemplated() ||
      variable->getType()->isScalarType() || variable->getType()->isReferenceType() ||
      !Attribute::isDeclareTargetDeclaration(variable) ||
      Attribute::getDeviceType(variable) != Attribute::DT_Any ||
      declaration.getASTContext().getDiagnostics().hasErrorOccurred())
    return;
  // Clang tells its table of a replacement only if the old global has a use.
  llvm::Constant *global = generator.GetAddrOfGlobal(variable, false);
  llvm::ConstantStruct::getAnon({global});
}

bool hasDynamicInitializer(const clang::Decl *declaration) {
  const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(declaration);
  const clang::Expr *init = variable != nullptr ? variable->getAnyInitializer(variable) : nullptr;
  return init != nullptr && !variable->hasConstantInitialization() &&
         !init->isConstantInitializer(variable->getASTContext(), false);
}

} // namespace aclang::frontend
