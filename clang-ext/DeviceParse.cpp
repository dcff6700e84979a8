#include "clang-ext/DeviceParse.h"

#include "clang-ext/hmpp/Codelets.h"
#include "clang-ext/hmpp/Pragmas.h"
#include "clang-ext/lower/OpenACC.h"
#include "clang-ext/mic/Pragmas.h"
#include "clang-ext/openacc/Captures.h"
#include "clang-ext/openacc/Declarations.h"
#include "clang-ext/openacc/Pragmas.h"
#include "clang-ext/pragmas/OpenMPPragmas.h"
#include "clang-ext/translate/Translation.h"
#include "ir/Guarded.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>

namespace aclang::frontend {
namespace {

class DeviceAction : public clang::ASTFrontendAction {
public:
  DeviceAction(const std::optional<std::vector<WantedRegion>> &wanted, ir::Diagnostics &diagnostics)
      : wanted(wanted), diagnostics(diagnostics) {}

  DeviceSource source;
  std::shared_ptr<const std::vector<ir::LoopHint>> hints;
  const Translator *translator = nullptr;
  std::shared_ptr<const translate::Reading> reading;

private:
  struct Consumer : clang::ASTConsumer {
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
      for (clang::Decl *declaration : group)
        mic::declareForDevice(*declaration);
      return true;
    }
  };

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<Consumer>();
  }

  void ExecuteAction() override {
    clang::ASTFrontendAction::ExecuteAction();
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    guarded({}, [&] { lowerFile(getCompilerInstance().getASTContext()); });
  }

  void lowerFile(clang::ASTContext &context) {
    Definitions definitions = findDefinitions(context);
    openacc::admitDeclaredGlobals(context);
    hmpp::admitGlobals(definitions.functions);
    ModuleLowering unit(context);
    for (const clang::OMPClause *clause : definitions.requirements)
      require(unit, *clause);
    std::vector<FoundRegion> regions =
        wanted ? matchRegions(*wanted, definitions) : allRegions(definitions);
    for (const FoundRegion &region : regions)
      if (region.compute != nullptr)
        guarded(unit.location(region.compute->getBeginLoc()),
                [&] { addCompute(unit, region, &region - regions.data()); });
      else
        guarded(unit.location(region.directive->getBeginLoc()), [&] { addTarget(unit, region); });
    if (wanted && !diagnostics.hasErrors())
      addExports(unit, definitions.functions);
    source.module = unit.takeModule();
    for (auto &[name, function] : source.module.functions)
      if (!function.obstacle.empty())
        function.obstacle += callsToObstacle[function.symbol];
    source.allowsContraction &= unit.allowsContraction;
    source.hints = *hints;
    for (auto [number, parameter] : diagnostics.hasErrors() ? decltype(unsized)() : unsized)
      source.unsized.emplace(source.module.regions[number].name, parameter);
    if (translator == nullptr || diagnostics.hasErrors())
      return;
    clang::CompilerInstance &compiler = getCompilerInstance();
    translate::Translation file{
        compiler,
        context,
        {*reading, compiler.getPreprocessor()},
        definitions,
        regions,
        captures,
        [&](const clang::NamedDecl &declaration) { return unit.symbolOf(declaration); }};
    try {
      writeTranslation(file);
    } catch (const pragmas::Fault &fault) {
      unit.fail(fault.where, fault.message);
    }
  }

  void writeTranslation(translate::Translation &file) const {
    file.requireNoForcedIncludes();
    if (translator->compileForCuda) {
      CudaCode code = translator->compileForCuda(source);
      if (!diagnostics.hasErrors())
        translator->write(translate::toCuda(file, source.module, code));
    } else if (std::vector<ir::RegionFacts> facts = translator->analyzeForMic(source);
               !diagnostics.hasErrors()) {
      translator->write(translate::toMic(file, source.module, facts));
    }
  }

  static void addTarget(ModuleLowering &unit, const FoundRegion &region) {
    if (const clang::Expr *pointer = findMovedPointer(*region.directive))
      unit.fail(pointer->getExprLoc(),
                "a pointer that starts from the host's value cannot bring its last value back "
                "from a device; step an index instead");
    BodyLowering body(unit);
    unit.addRegion(lowerTargetRegion(body, *region.directive, *region.onHost), *region.parent);
  }

  void addCompute(ModuleLowering &unit, const FoundRegion &region, size_t number) {
    if (!captures.contains(region.compute))
      captures.merge(openacc::findCaptures(*region.parent));
    const std::vector<openacc::Capture> &passed = captures[region.compute].captures;
    std::string arguments;
    for (const openacc::Capture &capture : passed)
      arguments += signatureOf(capture);
    if (arguments != region.arguments.value_or(arguments))
      unit.fail(region.compute->getBeginLoc(),
                "the host's and the device's versions of this region use different variables");
    for (auto [position, capture] : llvm::enumerate(passed))
      if (capture.kind == image::acc::Tag::Pointer && (capture.flags & image::acc::Listed) == 0 &&
          !capture.expr->getType()->isVoidPointerType() &&
          hmpp::isHmpp(*region.compute, unit.context))
        unsized.emplace_back(number, position);
    BodyLowering body(unit);
    unit.addRegion(lowerComputeRegion(body, *region.compute, passed), *region.parent);
  }

  /// A function is for the device if it is declared so, or if device code calls it.
  void addExports(ModuleLowering &unit, std::vector<const clang::FunctionDecl *> candidates) {
    std::erase_if(candidates, [](const auto *function) { return !hasOneDefinition(*function); });
    for (bool hasGrown = true; std::exchange(hasGrown, false);)
      for (const clang::FunctionDecl *&function : candidates)
        if (function != nullptr && (isDeclaredForDevice(*function) || unit.hasLowered(*function))) {
          guarded(unit.location(function->getLocation()), [&] { addExport(unit, *function); });
          function = nullptr;
          hasGrown = true;
        }
  }

  void addExport(ModuleLowering &unit, const clang::FunctionDecl &function) {
    std::string symbol = unit.symbolOf(function);
    try {
      unit.function(function, {});
    } catch (const ir::UserError &error) {
      for (ir::UserError::Note note : error.notes)
        if (note.location) {
          note.location.file =
              std::make_shared<const std::string>(source.embeddedPath(*note.location.file));
          callsToObstacle[symbol] += concat("\n", note.location.str(), ": note: ", note.message);
        }
    }
    unit.addExport(function);
    if (function.isWeak() || function.isTemplateInstantiation())
      source.weakSymbols.insert(symbol);
  }

  void require(ModuleLowering &unit, const clang::OMPClause &clause) {
    llvm::omp::Clause kind = clause.getClauseKind();
    source.needsSharedMemory |= kind == llvm::omp::OMPC_unified_shared_memory;
    source.needsUnifiedAddress |= kind == llvm::omp::OMPC_unified_address;
    unit.sharesHostMemory = source.needsSharedMemory;
    if (const auto *order = llvm::dyn_cast<clang::OMPAtomicDefaultMemOrderClause>(&clause))
      unit.ordersAtomics =
          order->getAtomicDefaultMemOrderKind() != clang::OMPC_ATOMIC_DEFAULT_MEM_ORDER_relaxed;
    if (kind == llvm::omp::OMPC_reverse_offload || kind == llvm::omp::OMPC_self_maps)
      diagnostics.error(
          {unit.location(clause.getBeginLoc()),
           concat("'requires ", llvm::omp::getOpenMPClauseName(kind).str(), "' is not supported")});
  }

  template <class Step> void guarded(const ir::Location &location, Step step) {
    ir::guarded(location, diagnostics, step);
  }

  const std::optional<std::vector<WantedRegion>> &wanted;
  ir::Diagnostics &diagnostics;
  std::map<const openacc::Construct *, openacc::RegionCaptures> captures;
  /// Numbers of regions and of their parameters.
  std::vector<std::pair<size_t, size_t>> unsized;
  /// By an export's symbol: the notes that lead from it to what a device cannot do.
  std::map<std::string, std::string> callsToObstacle;
};

/// A precompiled header has made the host's choices, so the device reads its source.
void replacePrecompiledHeader(clang::CompilerInstance &device) {
  clang::PreprocessorOptions &options = device.getPreprocessorOpts();
  if (options.ImplicitPCHInclude.empty())
    return;
  clang::FileManager files(device.getFileSystemOpts(), device.getVirtualFileSystemPtr());
  std::string header = clang::ASTReader::getOriginalSourceFile(
      std::exchange(options.ImplicitPCHInclude, ""), files, device.getPCHContainerReader(),
      device.getDiagnostics());
  if (!header.empty() && !llvm::is_contained(options.Includes, header))
    options.Includes.insert(options.Includes.begin(), header);
}

} // namespace

DeviceSource sourceWithFlagsOf(clang::CompilerInstance &host) {
  DeviceSource source;
  source.embeddedPath = [&host](const std::string &path) {
    llvm::SmallString<128> mapped(path);
    host.getLangOpts().remapPathPrefix(mapped);
    return mapped.str().str();
  };
  source.optimizationLevel = host.getCodeGenOpts().OptimizationLevel;
  source.allowsContraction =
      host.getLangOpts().getDefaultFPContractMode() != clang::LangOptions::FPModeKind::FPM_Off;
  source.allowsReassociation = host.getLangOpts().AllowFPReassoc;
  source.hasDebugInfo =
      host.getCodeGenOpts().getDebugInfo() > llvm::codegenoptions::LocTrackingOnly;
  source.hostArchitecture = llvm::Triple(host.getTargetOpts().Triple).getArchName();
  return source;
}

std::optional<DeviceSource> parseForDevice(clang::CompilerInstance &host,
                                           const std::optional<std::vector<WantedRegion>> &wanted,
                                           ir::Diagnostics &diagnostics,
                                           const Translator *translator) {
  auto invocation = std::make_shared<clang::CompilerInvocation>(host.getInvocation());
  bool hasTargets = !std::exchange(invocation->getLangOpts().OMPTargetTriples, {}).empty();
  invocation->getLangOpts().OpenMPIsTargetDevice = hasTargets;
  invocation->getFrontendOpts().ProgramAction = clang::frontend::ParseSyntaxOnly;
  invocation->getFrontendOpts().AuxTriple = host.getTargetOpts().Triple;
  invocation->getFrontendOpts().AddPluginActions.clear();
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
  replacePrecompiledHeader(device);
  if (hasTargets)
    adjustOpenMPPragmas(device);
  openacc::adjustPragmas(device);
  mic::readPragmas(device);
  DeviceAction action(wanted, diagnostics);
  action.hints = hmpp::readPragmas(device);
  action.translator = translator;
  if (translator != nullptr)
    action.reading = translate::record(device);
  action.source = sourceWithFlagsOf(host);
  if (!device.ExecuteAction(action) || diagnostics.hasErrors())
    return std::nullopt;
  return std::move(action.source);
}

} // namespace aclang::frontend
