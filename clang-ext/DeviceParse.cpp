#include "clang-ext/DeviceParse.h"

#include "clang-ext/lower/ModuleLowering.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace aclang::frontend {
namespace {

struct FoundRegion {
  RegionKey key;
  const clang::OMPExecutableDirective *directive;
  const clang::FunctionDecl *parent;
};

class RegionFinder : public clang::DynamicRecursiveASTVisitor {
public:
  RegionFinder() { ShouldVisitTemplateInstantiations = true; }

  bool VisitFunctionDecl(clang::FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
        seen.insert(function).second)
      search(function->getBody(), *function);
    return true;
  }

  bool VisitOMPRequiresDecl(clang::OMPRequiresDecl *declaration) override {
    llvm::append_range(requirements, declaration->clauselists());
    return true;
  }

  std::vector<FoundRegion> regions;
  std::vector<const clang::OMPClause *> requirements;

private:
  void search(clang::Stmt *stmt, const clang::FunctionDecl &parent) {
    if (stmt == nullptr)
      return;
    if (auto *lambda = llvm::dyn_cast<clang::LambdaExpr>(stmt)) {
      VisitFunctionDecl(lambda->getCallOperator());
      if (clang::FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
        for (clang::FunctionDecl *instance : generic->specializations())
          VisitFunctionDecl(instance);
      return;
    }
    auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(stmt);
    if (directive == nullptr) {
      for (clang::Stmt *child : stmt->children())
        search(child, parent);
      return;
    }
    if (clang::isOpenMPTargetExecutionDirective(directive->getDirectiveKind())) {
      RegionKey key{keyOf(parent), parent.getASTContext().getSourceManager().getPresumedLineNumber(
                                       stmt->getBeginLoc())};
      key.count = onLine[{key.function, key.line}]++;
      regions.push_back({key, directive, &parent});
    }
    if (directive->hasAssociatedStmt())
      search(directive->getRawStmt(), parent);
  }

  std::set<const clang::FunctionDecl *> seen;
  std::map<std::pair<std::string, unsigned>, unsigned> onLine;
};

class DeviceAction : public clang::ASTFrontendAction {
public:
  DeviceAction(const std::optional<std::vector<RegionKey>> &wanted, ir::Diagnostics &diagnostics)
      : wanted(wanted), diagnostics(diagnostics) {}

  DeviceSource source;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::ASTFrontendAction::ExecuteAction();
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    clang::ASTContext &context = getCompilerInstance().getASTContext();
    RegionFinder finder;
    finder.TraverseAST(context);
    ModuleLowering unit(context);
    for (const clang::OMPClause *clause : finder.requirements)
      require(unit, *clause);
    if (!wanted)
      for (const FoundRegion &region : finder.regions)
        lower(unit, region);
    for (const RegionKey &key : wanted.value_or(std::vector<RegionKey>())) {
      auto region = std::ranges::find(finder.regions, key, &FoundRegion::key);
      if (region != finder.regions.end())
        lower(unit, *region);
      else
        diagnostics.error(
            {{std::make_shared<const std::string>(getCurrentFile()), key.line, 1},
             "this 'target' construct is not there when the file is read as device code"});
    }
    source.module = unit.takeModule();
    for (const ir::Region &region : source.module.regions) {
      llvm::SmallString<128> path(region.location ? *region.location.file : "");
      context.getLangOpts().remapPathPrefix(path);
      source.embeddedPaths.emplace_back(path);
    }
    source.allowsContraction &= unit.allowsContraction;
  }

  void require(ModuleLowering &unit, const clang::OMPClause &clause) {
    llvm::omp::Clause kind = clause.getClauseKind();
    source.needsSharedMemory |= kind == llvm::omp::OMPC_unified_shared_memory;
    source.needsUnifiedAddress |= kind == llvm::omp::OMPC_unified_address;
    if (kind == llvm::omp::OMPC_reverse_offload || kind == llvm::omp::OMPC_self_maps)
      diagnostics.error(
          {unit.location(clause.getBeginLoc()),
           concat("'requires ", llvm::omp::getOpenMPClauseName(kind).str(), "' is not supported")});
  }

  /// No exception may unwind through Clang.
  void lower(ModuleLowering &unit, const FoundRegion &region) {
    try {
      unit.addRegion(*region.directive, *region.parent);
    } catch (const ir::UserError &error) {
      diagnostics.error(error);
    } catch (const std::exception &error) {
      diagnostics.error({unit.location(region.directive->getBeginLoc()),
                         concat("internal error: ", error.what())});
    }
  }

  const std::optional<std::vector<RegionKey>> &wanted;
  ir::Diagnostics &diagnostics;
};

} // namespace

std::string keyOf(const clang::FunctionDecl &function) {
  const clang::PrintingPolicy &policy = function.getASTContext().getPrintingPolicy();
  std::string key;
  llvm::raw_string_ostream out(key);
  // A lambda is told apart only by its place and by the instance of the function around it.
  if (const auto *outer =
          llvm::dyn_cast_or_null<clang::FunctionDecl>(function.getParentFunctionOrMethod()))
    out << keyOf(*outer) << " "
        << function.getLocation().printToString(function.getASTContext().getSourceManager()) << " ";
  function.getNameForDiagnostic(out, policy, true);
  if (function.getASTContext().getLangOpts().CPlusPlus)
    out << " " << function.getType().getCanonicalType().getAsString(policy);
  return key;
}

std::optional<DeviceSource> parseForDevice(clang::CompilerInstance &host,
                                           const std::optional<std::vector<RegionKey>> &wanted,
                                           ir::Diagnostics &diagnostics) {
  auto invocation = std::make_shared<clang::CompilerInvocation>(host.getInvocation());
  invocation->getLangOpts().OpenMPIsTargetDevice = true;
  invocation->getLangOpts().OMPTargetTriples.clear();
  invocation->getFrontendOpts().ProgramAction = clang::frontend::ParseSyntaxOnly;
  invocation->getFrontendOpts().AuxTriple = host.getTargetOpts().Triple;
  invocation->getFrontendOpts().AddPluginActions.clear();
  invocation->getPreprocessorOpts().DisablePCHOrModuleValidation =
      clang::DisableValidationForModuleKind::PCH;
  if (wanted) {
    // The host's parse has already given the warnings, written the side files and read stdin.
    invocation->getDiagnosticOpts().IgnoreWarnings = true;
    invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
    invocation->getDependencyOutputOpts() = {};
    clang::FrontendInputFile &input = invocation->getFrontendOpts().Inputs.front();
    const clang::SourceManager &sources = host.getSourceManager();
    if (input.isFile() && !llvm::sys::fs::is_regular_file(input.getFile()))
      input = {sources.getBufferOrFake(sources.getMainFileID()), input.getKind()};
  }

  clang::CompilerInstance device(invocation, host.getPCHContainerOperations());
  device.setVirtualFileSystem(host.getVirtualFileSystemPtr());
  device.createDiagnostics();
  DeviceAction action(wanted, diagnostics);
  action.source.optimizationLevel = host.getCodeGenOpts().OptimizationLevel;
  action.source.allowsContraction =
      host.getLangOpts().getDefaultFPContractMode() != clang::LangOptions::FPModeKind::FPM_Off;
  action.source.allowsReassociation = host.getLangOpts().AllowFPReassoc;
  action.source.hostArchitecture = llvm::Triple(host.getTargetOpts().Triple).getArchName();
  if (!device.ExecuteAction(action) || diagnostics.hasErrors())
    return std::nullopt;
  return std::move(action.source);
}

} // namespace aclang::frontend
