#include "clang-ext/DeviceParse.h"
#include "clang-ext/Job.h"
#include "clang-ext/automatic/Regions.h"
#include "clang-ext/automatic/Tracking.h"
#include "clang-ext/hmpp/Pragmas.h"
#include "clang-ext/host/DeviceVariables.h"
#include "clang-ext/host/HandsOff.h"
#include "clang-ext/host/HostModule.h"
#include "clang-ext/host/LambdaParents.h"
#include "clang-ext/host/Lambdas.h"
#include "clang-ext/host/Repairs.h"
#include "clang-ext/host/StridedUpdates.h"
#include "clang-ext/host/WatchHostAccesses.h"
#include "clang-ext/mic/Pragmas.h"
#include "clang-ext/openacc/HostCode.h"
#include "clang-ext/openacc/Pragmas.h"
#include "clang-ext/porting/OpenMP.h"
#include "clang-ext/pragmas/OpenMPPragmas.h"
#include "ir/Walk.h"

#include <clang/AST/Decl.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

namespace aclang::frontend {
namespace {

struct CallbackPass : llvm::PassInfoMixin<CallbackPass> {
  explicit CallbackPass(std::function<void(llvm::Module &)> callback)
      : callback(std::move(callback)) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) const {
    callback(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  std::function<void(llvm::Module &)> callback;
};

/// Runs a step on the whole tree, before CodeGen emits what it has deferred, such as lambdas. The
/// functions that it emits at once are edited before that.
class PreparedAction : public clang::WrapperFrontendAction {
public:
  using Step = std::function<void(clang::ASTContext &, clang::CodeGenerator &)>;

  using Edit = std::function<void(clang::Decl &)>;

  PreparedAction(std::unique_ptr<clang::FrontendAction> action, Edit edit, Step step)
      : WrapperFrontendAction(std::move(action)), edit(std::move(edit)), step(std::move(step)) {}

  clang::CodeGenerator &generator() const {
    return *static_cast<clang::CodeGenAction &>(*WrappedAction).getCodeGenerator();
  }

private:
  struct Consumer : clang::ASTConsumer {
    explicit Consumer(const PreparedAction &action) : action(action) {}
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
      for (clang::Decl *declaration : group) {
        mic::declareForDevice(*declaration);
        action.edit(*declaration);
        anchorDeviceVariables(*declaration, action.generator());
      }
      return true;
    }
    void HandleInlineFunctionDefinition(clang::FunctionDecl *function) override {
      action.edit(*function);
    }
    void HandleTranslationUnit(clang::ASTContext &context) override {
      if (!context.getDiagnostics().hasErrorOccurred())
        action.step(context, action.generator());
    }
    const PreparedAction &action;
  };

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Consumer>(*this));
    consumers.push_back(WrapperFrontendAction::CreateASTConsumer(compiler, file));
    return consumers.back() ? std::make_unique<clang::MultiplexConsumer>(std::move(consumers))
                            : nullptr;
  }

  Edit edit;
  Step step;
};

Symbols symbolsUsedBy(const ir::Module &module) {
  Symbols symbols;
  auto note = [&](const ir::Expr &expr) {
    if (expr->variable && !expr->variable->symbol.empty())
      symbols[expr->variable->symbol] |= expr->variable->storage == ir::Storage::Mapped;
  };
  for (const auto &[name, function] : module.functions)
    ir::walkExprs(function.body, note);
  for (const ir::Region &region : module.regions)
    ir::walkExprs(region.body, note);
  return symbols;
}

bool hasExports(clang::ASTContext &context, clang::CodeGenerator &generator,
                const llvm::Module &module) {
  return llvm::any_of(module,
                      [&](const llvm::Function &function) {
                        if (function.isDeclaration() || function.isDiscardableIfUnused())
                          return false;
                        const auto *definition = llvm::dyn_cast_or_null<clang::FunctionDecl>(
                            generator.GetDeclForMangledName(function.getName()));
                        return definition != nullptr && isDeclaredForDevice(*definition);
                      }) ||
         llvm::any_of(findDeviceOnly(context),
                      [](const clang::ValueDecl *value) { return value->hasBody(); });
}

/// Runs between Clang's code generation and LLVM's optimisation, when it is known which regions
/// the file really has.
bool addDeviceCode(clang::CompilerInstance &compiler, clang::CodeGenerator &generator,
                   llvm::Module &module, const openacc::HostCode &calls,
                   const OffloadHooks &hooks) {
  adaptDefaultMemorySpace(module);
  if (!usesRuntime(module) && !hasExports(compiler.getASTContext(), generator, module))
    return true;
  completeStridedUpdates(module);
  markHandsOffConstructs(module);
  std::vector<HostRegion> regions = findHostRegions(module);
  std::vector<WantedRegion> wanted;
  for (const HostRegion &region : regions) {
    const clang::FunctionDecl *parent = nullptr;
    for (const std::string &holder : region.holders)
      if (parent == nullptr)
        parent =
            llvm::dyn_cast_or_null<clang::FunctionDecl>(generator.GetDeclForMangledName(holder));
    wanted.push_back({parent, region.line});
  }
  for (const openacc::HostConstruct &construct : calls.takeGenerated(module)) {
    regions.push_back({.id = construct.id});
    wanted.push_back(construct.wanted);
  }
  std::optional<DeviceSource> source = parseForDevice(compiler, wanted, *hooks.diagnostics);
  if (!source)
    return false;
  Symbols symbols = symbolsUsedBy(source->module);
  for (const auto &[symbol, isRequired] : symbols)
    if (const llvm::GlobalValue *value = module.getNamedValue(symbol);
        value != nullptr && value->hasLocalLinkage())
      source->localSymbols.insert(symbol);
  DeviceCode code = hooks.compile(std::move(*source));
  if (hooks.diagnostics->hasErrors())
    return false;
  embedDeviceCode(module, regions, code, symbols, [&](const std::string &symbol) {
    return hasDynamicInitializer(generator.GetDeclForMangledName(symbol));
  });
  return true;
}

bool generatesCode(const clang::FrontendOptions &options) {
  using namespace clang::frontend;
  return llvm::is_contained(
             {EmitObj, EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly},
             options.ProgramAction) &&
         options.Inputs.size() == 1 &&
         options.Inputs.front().getKind().getLanguage() != clang::Language::LLVM_IR;
}

bool readsPrecompiledCode(clang::CompilerInstance &compiler) {
  const clang::HeaderSearchOptions &search = compiler.getHeaderSearchOpts();
  return !compiler.getPreprocessorOpts().ImplicitPCHInclude.empty() ||
         !search.PrebuiltModuleFiles.empty() || !search.PrebuiltModulePaths.empty() ||
         !search.ModuleCachePath.empty() || !compiler.getFrontendOpts().ModuleFiles.empty();
}

void whenModuleIsReady(clang::CompilerInstance &compiler,
                       const std::function<void(llvm::Module &)> &callback) {
  compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
      [callback](llvm::PassBuilder &builder) {
        builder.registerPipelineStartEPCallback(
            [callback](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
              passes.addPass(CallbackPass(callback));
            });
      });
}

bool compileWithOffloading(clang::CompilerInstance &compiler, const OffloadHooks &hooks) {
  clang::CodeGenOptions &options = compiler.getCodeGenOpts();
  options.ClearASTBeforeBackend = false;
  options.DisableLLVMPasses = false;
  // Without this, Clang passes neither names nor lines to the runtime.
  bool borrowsLocations = (hooks.isEnabled || hooks.watchesHostAccesses) &&
                          options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo;
  if (borrowsLocations)
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);

  compiler.LoadRequestedPlugins();
  std::vector<const char *> llvmArguments = {"aclang"};
  for (const std::string &argument : compiler.getFrontendOpts().LLVMArgs)
    llvmArguments.push_back(argument.c_str());
  if (llvmArguments.size() > 1)
    llvm::cl::ParseCommandLineOptions(static_cast<int>(llvmArguments.size()), llvmArguments.data());

  std::unique_ptr<clang::FrontendAction> codeGen = clang::CreateFrontendAction(compiler);
  if (!codeGen)
    return false;
  LambdaParents lambdaParents;
  std::vector<std::string> residents;
  openacc::HostCode calls;
  openacc::adjustPragmas(compiler, [&] { calls.noteDirective(); });
  hmpp::readPragmas(compiler, [&] { calls.noteDirective(); });
  if (compiler.getLangOpts().OpenACC && readsPrecompiledCode(compiler))
    calls.noteDirective();
  automatic::Candidates candidates;
  bool isAutomatic = hooks.autoOffload != AutoOffload::Off;
  auto edit = [&](clang::Decl &declaration) {
    calls.complete(declaration);
    if (isAutomatic)
      candidates.findIn(findDefinitions(declaration));
  };
  auto action = std::make_unique<PreparedAction>(
      std::move(codeGen), edit, [&](clang::ASTContext &context, clang::CodeGenerator &generator) {
        residents = calls.finish(context, generator);
        if (isAutomatic)
          candidates.findIn(findDefinitions(context));
        if (!hooks.isEnabled)
          return;
        llvm::append_range(residents, emitDeviceOnlyVariables(context, generator));
        markStridedUpdates(context);
        std::vector<clang::CXXMethodDecl *> lambdaBodies = findLambdaBodies(context);
        lambdaParents.lend(context, lambdaBodies);
        keepCapturesInDirectives(lambdaBodies);
      });
  whenModuleIsReady(compiler, [&](llvm::Module &module) {
    lambdaParents.takeBack();
    refuseLostVariables(compiler.getDiagnostics(), action->generator(), module);
    repairHostCode(module);
    for (const std::string &symbol : residents)
      declareResident(module, symbol);
    if (isAutomatic)
      automatic::exposeStreamBuffers(module);
    if (hooks.watchesHostAccesses)
      watchHostAccesses(module);
    if (borrowsLocations)
      llvm::StripDebugInfo(module);
    bool succeeded = false;
    // No exception may unwind through LLVM.
    try {
      succeeded = addDeviceCode(compiler, action->generator(), module, calls, hooks);
      if (succeeded && isAutomatic)
        automatic::addRegions(compiler, module, candidates.all(), hooks);
    } catch (const std::exception &error) {
      succeeded = false;
      hooks.diagnostics->error({{}, concat("internal error: ", error.what())});
    }
    // This makes Clang fail, and remove its output.
    clang::DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    if (!succeeded)
      diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                     "cannot compile the device code of '%0'"))
          << module.getSourceFileName();
  });
  if (isAutomatic)
    options.PassBuilderCallbacks.emplace_back([](llvm::PassBuilder &builder) {
      builder.registerOptimizerEarlyEPCallback(
          [](llvm::ModulePassManager &passes, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase) {
            passes.addPass(CallbackPass(automatic::trackHostCode));
          });
    });
  bool succeeded = compiler.ExecuteAction(*action);
  if (compiler.getFrontendOpts().DisableFree)
    llvm::BuryPointer(std::move(action));
  return succeeded;
}

void warnAboutHostOnlyRegions(clang::CompilerInstance &compiler) {
  whenModuleIsReady(compiler, [&](llvm::Module &module) {
    clang::DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    if (!hasHostOnlyRegions(module))
      return;
    repairHostCode(module);
    diagnostics.Report(diagnostics.getCustomDiagID(
        clang::DiagnosticsEngine::Warning, "the 'target' regions of '%0' will run on the host; "
                                           "add -fopenmp-targets=spir64 to offload them"))
        << module.getSourceFileName();
  });
}

bool compile(clang::CompilerInstance &compiler, const OffloadHooks &hooks) {
  if (hooks.acceptsOpenACC || hooks.acceptsScops || hooks.acceptsHmpp)
    openacc::enable(compiler, {hooks.acceptsOpenACC, hooks.acceptsScops});
  if (hooks.acceptsHmpp)
    hmpp::enable(compiler);
  if (hooks.acceptsMic)
    mic::enable(compiler);
  if (hooks.translator && hooks.translator->describeHostData)
    return porting::writeWithTargets(compiler, *hooks.translator, *hooks.diagnostics);
  if (hooks.isDeviceOnly) {
    std::optional<DeviceSource> source =
        parseForDevice(compiler, std::nullopt, *hooks.diagnostics,
                       hooks.translator ? &*hooks.translator : nullptr);
    if (source && !hooks.translator)
      hooks.compile(std::move(*source));
    return source && !hooks.diagnostics->hasErrors();
  }
  if (hooks.isEnabled)
    adjustOpenMPPragmas(compiler);
  mic::readPragmas(compiler);
  bool hasCode = generatesCode(compiler.getFrontendOpts());
  bool hasOpenMP = compiler.getLangOpts().OpenMP != 0;
  if (hasCode && hasOpenMP && !hooks.isEnabled)
    warnAboutHostOnlyRegions(compiler);
  bool offloadsOpenMP = hasOpenMP && (hooks.isEnabled || hooks.autoOffload != AutoOffload::Off);
  if (hasCode && (offloadsOpenMP || compiler.getLangOpts().OpenACC || hooks.watchesHostAccesses))
    return compileWithOffloading(compiler, hooks);
  openacc::adjustPragmas(compiler);
  hmpp::readPragmas(compiler);
  return clang::ExecuteCompilerInvocation(&compiler);
}

} // namespace

int compileFile(std::span<const char *const> arguments, const OffloadHooks &hooks) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  return runJob(arguments, [&](auto &compiler) { return compile(compiler, hooks); }) ? 0 : 1;
}

} // namespace aclang::frontend
