#include "clang-ext/Frontend.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Driver/Tool.h>
#include <clang/Driver/ToolChain.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Options/Options.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/Host.h>

namespace aclang::frontend {
namespace {

/// Why the runtime, a shared library for this machine, cannot be part of the link; or null.
const char *whyNotLinkable(const clang::driver::Compilation &compilation) {
  const llvm::opt::ArgList &arguments = compilation.getArgs();
  if (arguments.hasArgNoClaim(clang::options::OPT_static, clang::options::OPT_static_pie))
    return "a static program cannot load OpenCL drivers; link it without -static";
  if (compilation.getDefaultToolChain().getArch() !=
      llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return "liboclrt is built for this machine only, so it cannot be linked for another";
  return nullptr;
}

void addRuntime(clang::driver::Compilation &compilation, const DriverSetup &setup,
                clang::DiagnosticsEngine &diagnostics) {
  const llvm::opt::ArgList &given = compilation.getArgs();
  for (clang::driver::Command &job : compilation.getJobs()) {
    if (!job.getCreator().isLinkJob() ||
        given.hasArgNoClaim(clang::options::OPT_r, clang::options::OPT_emit_static_lib))
      continue;
    if (const char *reason = whyNotLinkable(compilation)) {
      if (setup.needsRuntime)
        diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
            << reason;
      continue;
    }
    llvm::opt::ArgStringList arguments = job.getArguments();
    for (const std::string &argument : setup.linkArguments)
      arguments.push_back(argument.c_str());
    job.replaceArguments(arguments);
  }
}

} // namespace

int runDriver(const std::vector<std::string> &arguments, const DriverSetup &setup) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  std::vector<const char *> argv = {setup.clang.c_str()};
  for (const std::string &argument : arguments)
    argv.push_back(argument.c_str());

  std::unique_ptr<clang::DiagnosticOptions> options = clang::CreateAndPopulateDiagOpts(argv);
  clang::TextDiagnosticPrinter printer(llvm::errs(), *options);
  printer.setPrefix("aclang");
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), *options, &printer, false);
  clang::ProcessWarningOptions(diagnostics, *options, *llvm::vfs::getRealFileSystem(), false);

  clang::driver::Driver driver(setup.clang, llvm::sys::getDefaultTargetTriple(), diagnostics,
                               "aclang, an offloading compiler built on Clang");
  driver.ClangExecutable = setup.self;
  auto runJob = [&](llvm::SmallVectorImpl<const char *> &job) {
    return setup.compileInProcess(job);
  };
  driver.CC1Main = runJob;

  std::unique_ptr<clang::driver::Compilation> compilation(driver.BuildCompilation(argv));
  if (!compilation || compilation->containsError())
    return 1;
  if (setup.needsOneSource && compilation->getJobs().size() != 1)
    diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                   "--emit needs exactly one source file"));
  addRuntime(*compilation, setup, diagnostics);
  llvm::SmallVector<std::pair<int, const clang::driver::Command *>> failures;
  int status = driver.ExecuteCompilation(*compilation, failures);
  return status != 0 || !failures.empty() || diagnostics.hasErrorOccurred() ? 1 : 0;
}

} // namespace aclang::frontend
