#include "advisor/measure/Measure.h"

#include "advisor/Processes.h"
#include "advisor/measure/Instrument.h"
#include "advisor/measure/Outputs.h"
#include "codegen/TemporaryFile.h"
#include "driver/Installation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <nlohmann/json.hpp>

#include <iostream>

namespace aclang::advisor {
namespace {

using codegen::TemporaryFile;

/// By the number of each loop that is offloaded: that of its variant.
using Trial = std::map<size_t, size_t>;

constexpr std::string_view neverHeld =
    "some variants were not timed, since their conditions never held";

struct Total {
  double executions = 0;
  double seconds = 0;
};

struct Run {
  Outcome outcome;
  /// By slot, from the stopwatches, and by line, from the runtime's profile.
  std::map<size_t, Total> slots;
  std::map<size_t, Total> regions;
};

/// Every loop changes its variant from one trial to the next, so few runs cover them all.
std::vector<Trial> planTrials(const Advice &advice) {
  std::vector<Trial> trials;
  for (bool isHoisted : {false, true}) {
    std::map<size_t, std::vector<size_t>> kinds;
    size_t most = 0;
    for (auto [number, loop] : llvm::enumerate(advice.loops))
      for (auto [index, variant] : llvm::enumerate(loop.variants))
        if (variant.isHoisted == (isHoisted && loop.scope)) {
          kinds[number].push_back(index);
          most = std::max(most, variant.isHoisted == isHoisted ? kinds[number].size() : 0);
        }
    for (size_t turn = 0; turn < most; ++turn)
      for (Trial &trial = trials.emplace_back(); const auto &[number, variants] : kinds)
        trial[number] = variants[turn % variants.size()];
  }
  return trials;
}

class Measurement {
public:
  Measurement(Advice &advice, const Options &options, const std::string &prefix)
      : advice(advice), options(options), prefix(prefix) {}

  std::vector<std::string> run() {
    build(timedOriginal(advice, options.file), original);
    build(timedVariants(advice, options.file), variants);
    expected = runOriginal();
    repeated = runOriginal();
    std::vector<Trial> trials = planTrials(advice);
    for (int64_t round = 0; round < options.repeats; ++round)
      for (auto [number, trial] : llvm::enumerate(trials)) {
        showProgress(concat("run ", round * trials.size() + number + 1, " of ",
                            options.repeats * trials.size()));
        runTrial(trial);
      }
    showProgress("");
    std::vector<std::string> notes;
    if (expected.output.empty() && expected.errors.empty())
      notes.emplace_back("the program prints nothing, so only its exit status was compared");
    if (expected.output != repeated.output || expected.errors != repeated.errors)
      notes.emplace_back("lines that differ between two runs of the original were not compared");
    return notes;
  }

private:
  static void showProgress(const std::string &text) {
    if (llvm::sys::Process::StandardErrIsDisplayed())
      std::cerr << "\r\033[K" << text << std::flush;
  }

  void build(const std::string &text, const TemporaryFile &program) const {
    showProgress("building");
    llvm::StringRef extension = llvm::sys::path::extension(options.file).drop_front();
    llvm::StringRef folder = llvm::sys::path::parent_path(options.file);
    TemporaryFile source(extension, text);
    std::vector<std::string> command = {prefix +
                                            (extension == "c" ? "/bin/aclang" : "/bin/aclang++"),
                                        "-fopenmp-targets=spir64",
                                        "--kernel-formats=source",
                                        "-w",
                                        "-iquote",
                                        folder.empty() ? "." : folder.str()};
    llvm::append_range(command, options.flags);
    llvm::append_values(command, source.path().str(),
                        driver::libraryFolderOf(prefix + "/bin/aclang") + "/aclang-stopwatch.c");
    llvm::append_range(command, options.otherInputs);
    llvm::append_values(command, "-lm", "-o", program.path().str());
    if (Outcome outcome = runProgram(command); outcome.status != 0)
      throw ir::UserError({},
                          concat("--measure cannot build a program from '", options.file,
                                 "'; give its other files and libraries too:\n", outcome.errors));
  }

  Run execute(const TemporaryFile &program, const Trial &trial) const {
    std::vector<size_t> choices(advice.loops.size() + advice.scopes.size());
    for (auto [number, index] : trial) {
      const Loop &loop = advice.loops[number];
      choices[number] = index + 1;
      if (loop.scope && loop.variants[index].isHoisted)
        choices[advice.loops.size() + *loop.scope] = 1;
    }
    std::string list;
    for (size_t choice : choices)
      list += concat(" ", choice);
    TemporaryFile times("txt");
    TemporaryFile profile("json");
    std::vector<std::string> command = {program.path().str()};
    llvm::append_range(command, options.programArguments);
    Run run{runProgram(command, {{"ACLANG_STOPWATCH_CHOICES", list},
                                 {"ACLANG_STOPWATCH_TIMES", times.path().str()},
                                 {"ACLANG_PROFILE", profile.path().str()},
                                 {"ACLANG_LOG", "none"},
                                 {"ACLANG_WAIT", "always"},
                                 {"OMP_TARGET_OFFLOAD", "mandatory"}})};
    std::istringstream lines(times.read());
    Total total;
    for (size_t slot = 0; lines >> slot >> total.executions >> total.seconds;)
      run.slots[slot] = {total.executions, total.seconds * 1e-9};
    if (auto json = nlohmann::json::parse(profile.read(), nullptr, false); json.is_object())
      for (const auto &region : json["regions"])
        if (region["file"] == options.file)
          run.regions[region["line"]] = {region["launches"], region["seconds"]};
    return run;
  }

  Outcome runOriginal() {
    showProgress("running the original");
    Run run = execute(original, {});
    if (run.outcome.status != 0)
      throw ir::UserError({}, concat("the original program fails, with status ", run.outcome.status,
                                     "; its arguments go after '--':\n", run.outcome.errors));
    for (auto [slot, total] : run.slots)
      advice.loops[slot].onHost.runs.push_back(total.seconds / total.executions);
    return run.outcome;
  }

  std::string faultOf(const Outcome &outcome) const {
    if (outcome.status != 0)
      return concat("it ended with status ", outcome.status, ": ",
                    llvm::StringRef(outcome.errors).trim().rsplit('\n').first.str());
    std::string fault = firstDifference(expected.output, repeated.output, outcome.output);
    return fault.empty() ? firstDifference(expected.errors, repeated.errors, outcome.errors)
                         : fault;
  }

  /// The parts of a trial that can run without the others.
  std::vector<Trial> partsOf(const Trial &trial) const {
    std::map<size_t, Trial> parts;
    for (auto [number, index] : trial) {
      const Loop &loop = advice.loops[number];
      parts[loop.scope && loop.variants[index].isHoisted ? advice.loops.size() + *loop.scope
                                                         : number][number] = index;
    }
    auto each = llvm::make_second_range(parts);
    return {each.begin(), each.end()};
  }

  void runTrial(const Trial &trial) {
    Run run = execute(variants, trial);
    std::string fault = faultOf(run.outcome);
    if (std::vector<Trial> parts = partsOf(trial); !fault.empty() && parts.size() > 1) {
      for (const Trial &part : parts)
        runTrial(part);
      return;
    }
    for (auto [number, index] : trial) {
      Loop &loop = advice.loops[number];
      Variant &variant = loop.variants[index];
      Total own = run.regions[loop.source.location.line];
      if (!fault.empty())
        variant.fault = fault;
      else if (own.executions > 0)
        variant.time.runs.push_back(secondsOf(run, number, variant.isHoisted));
      else if (!loop.onHost.runs.empty() && !llvm::is_contained(loop.offload.notes, neverHeld))
        loop.offload.notes.emplace_back(neverHeld);
    }
  }

  /// For one execution. What a scope takes beside its loops is shared among their executions.
  double secondsOf(Run &run, size_t number, bool isHoisted) const {
    const Loop &loop = advice.loops[number];
    if (!isHoisted || !loop.scope)
      return run.slots[number].seconds / run.slots[number].executions;
    Total rest{0, run.slots[advice.loops.size() + *loop.scope].seconds};
    for (size_t each : llvm::make_first_range(advice.scopes[*loop.scope].source.executions)) {
      Total region = run.regions[advice.loops[each].source.location.line];
      rest = {rest.executions + region.executions, rest.seconds - region.seconds};
    }
    Total own = run.regions[loop.source.location.line];
    return own.seconds / own.executions + std::max(rest.seconds, 0.0) / rest.executions;
  }

  Advice &advice;
  const Options &options;
  const std::string &prefix;
  TemporaryFile original{"program"};
  TemporaryFile variants{"program"};
  Outcome expected;
  Outcome repeated;
};

} // namespace

std::vector<std::string> measure(Advice &advice, const Options &options,
                                 const std::string &prefix) {
  if (llvm::all_of(advice.loops, [](const Loop &loop) { return loop.variants.empty(); }))
    return {};
  return Measurement(advice, options, prefix).run();
}

} // namespace aclang::advisor
