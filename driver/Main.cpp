#include "Config.h"
#include "driver/Automatic.h"
#include "driver/Compilation.h"
#include "driver/DeviceLink.h"
#include "driver/ExportKernels.h"
#include "driver/Installation.h"
#include "driver/Translators.h"
#include "driver/Tune.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Program.h>

#include <iostream>
#include <sys/resource.h>

using namespace aclang;

namespace {

/// Our flags travel to each `-cc1` job behind this prefix.
constexpr llvm::StringLiteral ownFlagPrefix = "-aclang:";

std::vector<std::string> expandResponseFiles(std::span<const char *const> arguments) {
  llvm::BumpPtrAllocator memory;
  llvm::SmallVector<const char *> expanded(arguments.begin(), arguments.end());
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(expanded))
    throw ir::UserError({}, llvm::toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

/// The usual 8 MiB do not reach the limits of ir/Limits.h.
void raiseStackLimit() {
  constexpr rlim_t wanted = rlim_t(96) << 20;
  rlimit limit{};
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < wanted) {
    limit.rlim_cur = std::min(wanted, limit.rlim_max);
    setrlimit(RLIMIT_STACK, &limit);
  }
}

/// Runs a job of Clang's driver: `-cc1` here, and the assembler in Clang itself.
int runJob(const std::vector<std::string> &arguments) {
  if (arguments.front() != "-cc1") {
    std::vector<llvm::StringRef> command = {config::clang};
    llvm::append_range(command, arguments);
    return llvm::sys::ExecuteAndWait(config::clang, command) == 0 ? 0 : 1;
  }
  raiseStackLimit();
  std::vector<std::string> own;
  std::vector<const char *> rest;
  for (llvm::StringRef argument : llvm::drop_begin(arguments)) {
    if (argument.consume_front(ownFlagPrefix))
      own.push_back(argument.str());
    else
      rest.push_back(argument.data());
  }
  driver::CommandLine line = driver::parseCommandLine(own);
  const driver::Options &options = line.options;
  ir::Diagnostics diagnostics(std::cerr, options.remarks);
  return frontend::compileFile(
      rest, {.isEnabled = options.offloads,
             .acceptsOpenACC = options.acceptsOpenACC,
             .acceptsScops = options.acceptsScops,
             .acceptsHmpp = options.acceptsHmpp,
             .acceptsMic = options.acceptsMic,
             .isDeviceOnly = options.emit.has_value(),
             .diagnostics = &diagnostics,
             .compile =
                 [&](frontend::DeviceSource source) {
                   return driver::compileDeviceCode(std::move(source), line, diagnostics);
                 },
             .translator = driver::translatorFor(line, diagnostics),
             .autoOffload = options.autoOffload,
             .compileAutomatic =
                 [&](frontend::AutomaticSource source) {
                   return driver::compileAutomatic(std::move(source), options, diagnostics);
                 },
             .watchesHostAccesses = options.checks != image::checks::Mode::Off});
}

/// Drivers bring an LLVM of their own, which cannot share a process with ours.
int runHelper(const std::string &helper, std::span<const std::string> arguments = {}) {
  std::vector<llvm::StringRef> command = {helper};
  llvm::append_range(command, arguments);
  std::string failure;
  int status = llvm::sys::ExecuteAndWait(helper, command, std::nullopt, {}, 0, 0, &failure);
  if (status < 0)
    throw ir::UserError({}, concat("'", helper, "' failed: ", failure));
  return status;
}

std::vector<std::string> clangArguments(const driver::CommandLine &line, bool isCxx,
                                        const std::string &libraries) {
  std::vector<std::string> arguments = {isCxx ? "--driver-mode=g++" : "--driver-mode=gcc",
                                        "--start-no-unused-arguments", "-D__ACLANG__=1"};
  // GCC and older Clangs accept `v.template f(x)`, so real programs have it.
  if (isCxx)
    arguments.emplace_back("-Wno-error=missing-template-arg-list-after-template-kw");
  // The checks keep the host's `simd` loops from being vectorized.
  if (line.options.checks != image::checks::Mode::Off)
    arguments.emplace_back("-Wno-pass-failed");
  // Clang is told of the target behind its driver's back, so that it only generates host code.
  if (line.options.offloads && line.options.emit != driver::Emit::OpenMP)
    arguments.insert(arguments.end(), {"-fopenmp", "-Xclang", "-fopenmp-targets=spirv64"});
  if (line.options.autoOffload != frontend::AutoOffload::Off)
    arguments.emplace_back("-fopenmp");
  if (line.options.acceptsOpenACC || line.options.acceptsMic)
    arguments.insert(arguments.end(), {"-isystem", libraries + "/include"});
  else if (line.options.needsRuntime())
    arguments.insert(arguments.end(), {"-idirafter", libraries + "/include"});
  for (const std::string &flag : line.own)
    arguments.insert(arguments.end(), {"-Xclang", ownFlagPrefix.str() + flag});
  arguments.emplace_back("--end-no-unused-arguments");
  if (line.options.emit)
    arguments.insert(arguments.end(), {"-fsyntax-only", "-Wno-unused-command-line-argument"});
  llvm::append_range(arguments, line.clang);
  return arguments;
}

/// Objects may need the runtime even when this command names no target. The host's version of a
/// complex reduction needs libatomic.
std::vector<std::string> linkArguments(const driver::Options &options,
                                       const std::string &libraries) {
  llvm::SmallString<128> folder(options.runtimeFolder.empty() ? libraries : options.runtimeFolder);
  if (std::error_code failure = llvm::sys::fs::make_absolute(folder))
    throw ir::UserError({}, "cannot find the current folder: " + failure.message());
  std::string runtime = folder.str().str();
  if (!options.runtimeFolder.empty() && !llvm::sys::fs::exists(runtime + "/liboclrt.so"))
    throw ir::UserError(
        {}, concat("'", options.runtimeFolder, "', which --oclrt-path names, has no liboclrt.so"));
  // A runtime that was built alone has a link to its own libomp.
  std::string libomp = runtime + "/libomp.so";
  return {"-L" + runtime,
          "--push-state",
          options.needsRuntime() ? "--no-as-needed" : "--as-needed",
          runtime + "/liboclrt.so",
          "--as-needed",
          llvm::sys::fs::exists(libomp) ? libomp : config::libomp,
          "-l:libatomic.so.1",
          "--pop-state",
          "-rpath",
          runtime};
}

int run(std::span<const char *const> argv) {
  if (llvm::StringRef first = argv.size() > 1 ? argv[1] : ""; first.consume_front("--tune=")) {
    driver::tune(first.str(), std::vector<std::string>(argv.begin() + 2, argv.end()));
    return 0;
  }
  std::vector<std::string> arguments = expandResponseFiles(argv.subspan(1));
  if (!arguments.empty() && arguments.front().starts_with("-cc1"))
    return runJob(arguments);

  driver::CommandLine line = driver::parseCommandLine(arguments);
  std::string self = llvm::sys::fs::getMainExecutable(argv[0], reinterpret_cast<void *>(&run));
  std::string libraries = driver::libraryFolderOf(self);
  if (line.options.listsDevices)
    return runHelper(libraries + "/aclang-list-devices");
  if (line.options.printsCudaFlags) {
    std::cout << driver::cudaFlags(line, libraries) << "\n";
    return 0;
  }
  if (!line.options.exportedKernels.empty()) {
    driver::exportKernels(line);
    return 0;
  }
  if (!line.options.prebuiltKernels.empty()) {
    line.clang.insert(line.clang.begin(), line.options.prebuiltKernels);
    return runHelper(libraries + "/aclang-build-binary", line.clang);
  }
  if (line.options.showsVersion)
    std::cout << "aclang version " << config::version
              << ", an offloading compiler for OpenCL, built on\n"
              << std::flush;
  if (line.options.showsHelp)
    std::cout << driver::helpText << std::flush;

  frontend::DriverSetup setup{
      .clang = config::clang,
      .self = self,
      .compileInProcess =
          [](std::span<const char *const> job) { return runJob({job.begin() + 1, job.end()}); },
      .linkArguments = linkArguments(line.options, libraries),
      .isRuntimeGiven = !line.options.runtimeFolder.empty(),
      .afterLink = driver::linkDeviceCode,
      .needsRuntime = line.options.needsRuntime(),
      .needsOneSource = line.options.emit.has_value()};
  return frontend::runDriver(
      clangArguments(line, llvm::StringRef(argv[0]).ends_with("++"), libraries), setup);
}

} // namespace

int main(int argc, const char **argv) {
  llvm::InitLLVM llvmSetup(argc, argv);
  llvm::setBugReportMsg(
      "aclang crashed. Please report this to its maintainers, with the source file.\n");
  try {
    return run({argv, static_cast<size_t>(argc)});
  } catch (const std::exception &error) {
    std::cerr << "aclang: error: " << error.what() << "\n";
    return 1;
  }
}
