#include "clang-ext/DeviceVariables.h"

#include "clang-ext/FindDeviceCode.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>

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

bool hasDynamicInitializer(const clang::Decl *declaration) {
  const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(declaration);
  const clang::Expr *init = variable != nullptr ? variable->getAnyInitializer(variable) : nullptr;
  return init != nullptr && !variable->hasConstantInitialization() &&
         !init->isConstantInitializer(variable->getASTContext(), false);
}

} // namespace aclang::frontend
