#include "clang-ext/lower/SupportLibrary.h"

#include "SupportSource.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>

namespace aclang::frontend {

SupportLibrary::SupportLibrary(ModuleLowering &host)
    : ast(clang::tooling::buildASTFromCodeWithArgs(supportSource,
                                                   {"-std=c17", "-ffreestanding", "-nostdinc",
                                                    "-fopenmp", "-ffp-contract=on", "-w", "-target",
                                                    host.context.getTargetInfo().getTriple().str()},
                                                   "aclang-support.c")) {
  ir::expect(ast && !ast->getDiagnostics().hasErrorOccurred(), "the support library is broken");
  unit = std::make_unique<ModuleLowering>(ast->getASTContext(), &host);
}

SupportLibrary::~SupportLibrary() = default;

std::optional<std::string> SupportLibrary::function(std::string_view name) {
  clang::ASTContext &context = ast->getASTContext();
  const auto *found = context.getTranslationUnitDecl()
                          ->lookup(&context.Idents.get(name))
                          .find_first<clang::FunctionDecl>();
  if (found == nullptr || !found->hasBody() || found->isStatic())
    return std::nullopt;
  return unit->function(*found, found->getLocation());
}

} // namespace aclang::frontend
