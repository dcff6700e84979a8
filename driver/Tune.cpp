#include "driver/Tune.h"

#include "codegen/TemporaryFile.h"
#include "image/TuningFile.h"
#include "ir/Diagnostics.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <iostream>

namespace aclang::driver {
namespace {

using image::TuningFile;
using Seconds = std::map<TuningFile::Place, double>;

[[noreturn]] void fail(const std::string &message) { throw ir::UserError({}, message); }

class Program {
public:
  explicit Program(std::span<const std::string> command) : command(command.begin(), command.end()) {
    llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(command.front());
    if (!found)
      fail(concat("cannot find the program '", command.front(), "'"));
    path = *found;
  }

  /// The time that each region took. `used` gets the values that its parameters had.
  Seconds run(const TuningFile &given, TuningFile *used = nullptr) const {
    codegen::TemporaryFile in("json", given.text());
    codegen::TemporaryFile out("json");
    codegen::TemporaryFile profile("json");
    codegen::TemporaryFile errors("txt");
    setenv("ACLANG_TUNING", in.path().str().c_str(), 1);
    setenv("ACLANG_SAVE_TUNING", out.path().str().c_str(), 1);
    setenv("ACLANG_PROFILE", profile.path().str().c_str(), 1);
    std::string failure;
    if (int status = llvm::sys::ExecuteAndWait(path, command, std::nullopt,
                                               {{""}, {""}, errors.path()}, 0, 0, &failure))
      fail(concat("'", path, "' failed: ", failure.empty() ? concat("status ", status) : failure,
                  "\n", errors.read()));
    if (out.read().empty())
      fail(concat("'", path, "' reported no parameters; it must offload with aclang, and exit"));
    if (used != nullptr)
      *used = TuningFile::parse(out.read());
    return secondsIn(profile.read());
  }

private:
  static Seconds secondsIn(const std::string &text) {
    llvm::Expected<llvm::json::Value> profile = llvm::json::parse(text);
    if (!profile)
      fail("cannot read the program's profile: " + llvm::toString(profile.takeError()));
    Seconds seconds;
    const llvm::json::Object *root = profile->getAsObject();
    if (const llvm::json::Array *regions = root != nullptr ? root->getArray("regions") : nullptr)
      for (const llvm::json::Value &each : *regions)
        if (const llvm::json::Object *region = each.getAsObject())
          seconds[{region->getString("file").value_or("").str(),
                   region->getInteger("line").value_or(0)}] =
              region->getNumber("seconds").value_or(0);
    return seconds;
  }

  std::vector<llvm::StringRef> command;
  std::string path;
};

/// Halves or doubles one parameter of a region at a time, for as long as that pays.
class Climb {
public:
  explicit Climb(TuningFile::Parameters start) : values(std::move(start)) {
    for (const auto &[name, value] : values)
      for (bool doubles : {false, true})
        moves.push_back({name, doubles});
    dropIdleMoves();
  }

  size_t movesLeft() const { return moves.size(); }

  TuningFile::Parameters candidate() const {
    TuningFile::Parameters result = changed;
    if (!moves.empty())
      result[moves.front().name] = nextValue();
    return result;
  }

  void conclude(bool isFaster) {
    if (moves.empty())
      return;
    Move move = moves.front();
    if (isFaster) {
      changed[move.name] = values[move.name] = nextValue();
      std::erase(moves, Move{move.name, !move.doubles});
    } else {
      moves.pop_front();
    }
    dropIdleMoves();
  }

  TuningFile::Parameters changed;

private:
  struct Move {
    std::string name;
    bool doubles;
    bool operator==(const Move &) const = default;
  };

  int64_t nextValue() const {
    int64_t value = values.at(moves.front().name);
    return std::min(moves.front().doubles ? 2 * value : (value + 1) / 2, TuningFile::largestValue);
  }

  void dropIdleMoves() {
    while (!moves.empty() && nextValue() == values.at(moves.front().name))
      moves.pop_front();
  }

  TuningFile::Parameters values;
  std::deque<Move> moves;
};

class Search {
public:
  explicit Search(std::span<const std::string> command) : program(command) {
    // This run also builds the kernels.
    program.run({}, &defaults);
    if (defaults.regions.empty())
      fail("no tuned kernel ran, so there is nothing to search; -Minfo says what stood in the way");
    for (const auto &[place, parameters] : defaults.regions)
      climbs.emplace(place, parameters);
  }

  /// Each region has its own clock, so all of them take a step in each trial.
  TuningFile run() {
    for (size_t trial = 1; movesLeft() > 0; ++trial) {
      std::cerr << "aclang: trial " << trial << ", with about " << movesLeft() << " to go\n";
      TuningFile candidate = chosen();
      for (const auto &[place, climb] : climbs)
        candidate.regions[place] = climb.candidate();
      Gains gains = compare(chosen(), candidate);
      for (auto &[place, climb] : climbs)
        climb.conclude(gains[place] >= leastGain);
    }
    Gains gains = compare({}, chosen());
    for (auto &[place, climb] : climbs) {
      if (gains[place] < leastGain)
        climb.changed.clear();
      std::cerr << place.first << ":" << place.second << ": "
                << (climb.changed.empty()
                        ? "no faster parameters were found"
                        : llvm::formatv("{0:f2} times as fast", gains[place]).str())
                << "\n";
    }
    return chosen();
  }

private:
  using Gains = std::map<TuningFile::Place, double>;
  /// Less is noise.
  static constexpr double leastGain = 1.03;

  size_t movesLeft() const {
    size_t most = 0;
    for (const auto &[place, climb] : climbs)
      most = std::max(most, climb.movesLeft());
    return most;
  }

  TuningFile chosen() const {
    TuningFile file{defaults.device};
    for (const auto &[place, climb] : climbs)
      file.regions[place] = climb.changed;
    return file;
  }

  /// The least gain over a few pairs of runs. Taking turns gives both the same load.
  Gains compare(const TuningFile &before, const TuningFile &after) const {
    constexpr int pairs = 3;
    Gains gains;
    for (int pair = 0; pair < pairs; ++pair) {
      Seconds old = program.run(before);
      for (const auto &[place, seconds] : program.run(after)) {
        double gain = seconds > 0 && climbs.contains(place) ? old[place] / seconds : 0;
        gains[place] = pair == 0 ? gain : std::min(gains[place], gain);
      }
      if (std::ranges::all_of(gains, [](const auto &each) { return each.second < leastGain; }))
        break;
    }
    return gains;
  }

  Program program;
  TuningFile defaults;
  std::map<TuningFile::Place, Climb> climbs;
};

} // namespace

void tune(const std::string &path, std::span<const std::string> command) {
  if (path.empty() || command.empty())
    fail("the form is: aclang --tune=FILE PROGRAM [ARGUMENT...]");
  Search search(command);
  // Better now than after the search.
  if (!std::ofstream(path, std::ios::app))
    fail(concat("cannot write '", path, "'"));
  std::string text = search.run().text();
  if (!(std::ofstream(path) << text << std::flush))
    fail(concat("cannot write '", path, "'"));
}

} // namespace aclang::driver
