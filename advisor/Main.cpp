#include "Config.h"
#include "advisor/Choose.h"
#include "advisor/Processes.h"
#include "advisor/Report.h"
#include "advisor/analysis/Analyze.h"
#include "advisor/measure/Measure.h"
#include "advisor/prediction/Predict.h"
#include "advisor/rewriting/Rewrite.h"
#include "codegen/TemporaryFile.h"
#include "driver/Compilation.h"
#include "driver/Installation.h"
#include "driver/Output.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <iostream>

using namespace aclang;
using namespace aclang::advisor;

namespace {

/// The user's flags follow the project's, and so override them.
void addImpliedFlags(Options &options) {
  std::vector<std::string> flags = frontend::findCompileFlags(options.file, options.buildFolder);
  llvm::append_values(flags, "-fopenmp", "-O3");
  options.flags.insert(options.flags.begin(), flags.begin(), flags.end());
}

/// Returns nothing if the file has errors, which Clang has then reported.
std::optional<frontend::Survey> survey(const Options &options, const driver::CommandLine &line,
                                       const std::string &prefix) {
  std::vector<std::string> arguments = {"-fsyntax-only", "-Wno-unused-command-line-argument",
                                        "-D__ACLANG__=1"};
  llvm::append_range(arguments, line.clang);
  arguments.push_back(options.file);
  ir::Diagnostics diagnostics(std::cerr, {});
  std::optional<frontend::Survey> result;
  auto read = [&](std::span<const char *const> job) {
    result = frontend::surveyFile(job.subspan(2), options.sizes, diagnostics);
    return result ? 0 : 1;
  };
  frontend::runDriver(
      arguments,
      {.clang = config::clang, .self = prefix + "/bin/aclang", .compileInProcess = read});
  return result;
}

/// The name of the device that a program would use, or nothing.
std::string defaultDevice(const std::string &prefix) {
  const char *number = std::getenv("OMP_DEFAULT_DEVICE");
  std::string list =
      runProgram({driver::libraryFolderOf(prefix + "/bin/aclang") + "/aclang-list-devices"}).output;
  for (llvm::StringRef line : llvm::split(list, '\n'))
    if (line.consume_front(concat(number != nullptr ? number : "0", ": ")))
      return line.rsplit("  class=").first.str();
  return "";
}

std::string diffOf(const std::string &file, const std::string &text) {
  codegen::TemporaryFile changed("c", text);
  Outcome outcome = runProgram(
      {"diff", "-a", "-u", "--label", file, "--label", file, "--", file, changed.path().str()});
  if (outcome.status != 0 && outcome.status != 1)
    throw ir::UserError({}, "'diff' failed: " + outcome.errors);
  return outcome.output;
}

/// For when no table says so.
void reportLeftAlone(const Advice &advice, const Options &options) {
  ir::Diagnostics diagnostics(std::cerr, {});
  if (advice.loops.empty())
    std::cerr << tableOf(advice, {}, options);
  for (const Loop &loop : advice.loops)
    if (!loop.obstacle.empty())
      diagnostics.warning(loop.source.location, "the loop is left alone: " + loop.obstacle);
}

void warnOfUnusedNames(const Advice &advice, const Options &options) {
  auto check = [&](const char *flag, const std::string &name) {
    llvm::StringRef last = name;
    if (!llvm::StringRef(advice.text).contains(last.substr(last.find_last_of(".>") + 1)))
      std::cerr << "aclang-advisor: warning: " << flag << " names '" << name << "', which '"
                << options.file << "' does not have\n";
  };
  for (const std::string &name : llvm::make_first_range(options.sizes.given))
    check("--size", name);
  for (const std::string &name : llvm::make_first_range(options.lengths))
    check("--length", name);
}

/// Returns whether there were none.
bool reportFaults(const Advice &advice) {
  ir::Diagnostics diagnostics(std::cerr, {});
  for (const Loop &loop : advice.loops)
    for (auto [number, variant] : llvm::enumerate(loop.variants))
      if (!variant.fault.empty())
        diagnostics.error(
            {loop.source.location, concat("variant ", number + 1, " failed: ", variant.fault)});
  return !diagnostics.hasErrors();
}

int advise(Options options, const std::string &prefix) {
  costmodel::Model model = costmodel::Model::open(options.model);
  addImpliedFlags(options);
  driver::CommandLine line = driver::parseCommandLine(options.flags);
  std::optional<frontend::Survey> surveyed = survey(options, line, prefix);
  if (!surveyed)
    return 1;
  Compiler compiler{
      driver::tuningFor({.optimizationLevel = surveyed->optimizationLevel}, line.options),
      targets::forHost(*line.options.classes.front(), surveyed->hostArchitecture),
      surveyed->allowsReassociation};
  Advice advice = analyze(std::move(*surveyed), options);
  warnOfUnusedNames(advice, options);
  countWork(advice, compiler);
  predict(advice, model, options.sizes);
  Circumstances circumstances{model.device, defaultDevice(prefix)};
  if (options.measures)
    circumstances.notes = measure(advice, options, prefix);
  choose(advice, options);

  std::string text = rewriteAsChosen(advice);
  if (options.printsDiff)
    std::cout << diffOf(options.file, text);
  else if (options.printsJson)
    std::cout << jsonOf(advice, circumstances, options);
  if (options.printsDiff || options.printsJson || options.output == "-")
    reportLeftAlone(advice, options);
  else
    std::cout << tableOf(advice, circumstances, options);
  std::cout.flush();
  if (!options.output.empty())
    driver::writeOutput(options.output, text);
  return reportFaults(advice) ? 0 : 1;
}

} // namespace

int main(int argc, const char **argv) {
  llvm::InitLLVM llvmSetup(argc, argv);
  llvm::setBugReportMsg(
      "aclang-advisor crashed. Please report this to its maintainers, with the source file.\n");
  try {
    Options options = parseOptions(std::vector<std::string>(argv + 1, argv + argc));
    if (options.showsHelp || options.showsVersion) {
      std::cout << (options.showsHelp ? std::string(helpText)
                                      : concat("aclang-advisor version ", config::version, "\n"));
      return 0;
    }
    std::string self = llvm::sys::fs::getMainExecutable(argv[0], reinterpret_cast<void *>(&advise));
    return advise(std::move(options),
                  llvm::sys::path::parent_path(llvm::sys::path::parent_path(self)).str());
  } catch (const ir::UserError &error) {
    std::cerr << (error.location ? error.location.str() : "aclang-advisor")
              << ": error: " << error.message << "\n";
  } catch (const std::exception &error) {
    std::cerr << "aclang-advisor: error: " << error.what() << "\n";
  }
  return 1;
}
