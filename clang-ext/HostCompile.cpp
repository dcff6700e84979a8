#include "clang-ext/DeviceParse.h"
#include "clang-ext/HostModule.h"
#include "ir/Walk.h"

#include <clang/AST/Decl.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Passes/PassBuilder.h>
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

/// Runs between Clang's code generation and LLVM's optimisation, when it is known which regions
/// the file really has.
bool addDeviceCode(clang::CompilerInstance &compiler, clang::CodeGenerator &generator,
                   llvm::Module &module, const OffloadHooks &hooks) {
  if (!usesRuntime(module))
    return true;
  std::vector<HostRegion> regions = findHostRegions(module);
  std::vector<RegionKey> wanted;
  for (const HostRegion &region : regions) {
    const auto *parent =
        llvm::dyn_cast_or_null<clang::FunctionDecl>(generator.GetDeclForMangledName(region.parent));
    wanted.push_back(
        {parent != nullptr ? keyOf(*parent) : region.parent, region.line, region.count});
  }
  std::optional<DeviceSource> source = parseForDevice(compiler, wanted, *hooks.diagnostics);
  if (!source)
    return false;
  Symbols symbols = symbolsUsedBy(source->module);
  DeviceCode code = hooks.compile(std::move(*source));
  if (hooks.diagnostics->hasErrors())
    return false;
  embedDeviceCode(module, regions, code, symbols);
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
  // Without this, Clang passes neither names nor lines to the runtime. It emits no debug sections.
  if (options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);

  compiler.LoadRequestedPlugins();
  std::vector<const char *> llvmArguments = {"aclang"};
  for (const std::string &argument : compiler.getFrontendOpts().LLVMArgs)
    llvmArguments.push_back(argument.c_str());
  if (llvmArguments.size() > 1)
    llvm::cl::ParseCommandLineOptions(static_cast<int>(llvmArguments.size()), llvmArguments.data());

  std::unique_ptr<clang::FrontendAction> action = clang::CreateFrontendAction(compiler);
  whenModuleIsReady(compiler, [&](llvm::Module &module) {
    bool succeeded = false;
    // No exception may unwind through LLVM.
    try {
      succeeded =
          addDeviceCode(compiler, *static_cast<clang::CodeGenAction &>(*action).getCodeGenerator(),
                        module, hooks);
    } catch (const std::exception &error) {
      hooks.diagnostics->error({{}, concat("internal error: ", error.what())});
    }
    // This makes Clang fail, and remove its output.
    clang::DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    if (!succeeded)
      diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                     "cannot compile the device code of '%0'"))
          << module.getSourceFileName();
  });
  return action && compiler.ExecuteAction(*action);
}

void warnAboutHostOnlyRegions(clang::CompilerInstance &compiler) {
  whenModuleIsReady(compiler, [&](llvm::Module &module) {
    clang::DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
    if (hasHostOnlyRegions(module))
      diagnostics.Report(diagnostics.getCustomDiagID(
          clang::DiagnosticsEngine::Warning, "the 'target' regions of '%0' will run on the host; "
                                             "add -fopenmp-targets=spir64 to offload them"))
          << module.getSourceFileName();
  });
}

} // namespace

int compileFile(std::span<const char *const> arguments, const OffloadHooks &hooks) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  // Complaints about the arguments wait until it is known how they are to be printed.
  clang::DiagnosticOptions earlyOptions;
  clang::TextDiagnosticBuffer complaints;
  clang::DiagnosticsEngine early(clang::DiagnosticIDs::create(), earlyOptions, &complaints, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  bool isValid = clang::CompilerInvocation::CreateFromArgs(
      *invocation, {arguments.data(), arguments.size()}, early);
  clang::CompilerInstance compiler(invocation);
  compiler.createVirtualFileSystem(llvm::vfs::getRealFileSystem(), &complaints);
  compiler.createDiagnostics();
  complaints.FlushDiagnostics(compiler.getDiagnostics());
  if (!isValid)
    return 1;

  if (hooks.isDeviceOnly) {
    std::optional<DeviceSource> source = parseForDevice(compiler, std::nullopt, *hooks.diagnostics);
    if (source)
      hooks.compile(std::move(*source));
    return source && !hooks.diagnostics->hasErrors() ? 0 : 1;
  }
  bool mayHaveRegions =
      compiler.getLangOpts().OpenMP != 0 && generatesCode(compiler.getFrontendOpts());
  if (mayHaveRegions && hooks.isEnabled)
    return compileWithOffloading(compiler, hooks) ? 0 : 1;
  if (mayHaveRegions)
    warnAboutHostOnlyRegions(compiler);
  return clang::ExecuteCompilerInvocation(&compiler) ? 0 : 1;
}

} // namespace aclang::frontend
