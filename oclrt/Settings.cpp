#include "oclrt/Settings.h"

#include "oclrt/Messages.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace aclang::oclrt {
namespace {

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

template <class Choice>
std::optional<Choice> choice(const char *name, std::span<const std::string_view> valid) {
  std::optional<size_t> position = findChoice(name, valid);
  return position ? std::optional(static_cast<Choice>(*position)) : std::nullopt;
}

std::optional<uint64_t> findHeapBytes() {
  constexpr uint64_t smallest = 4096;
  std::string text = variable("ACLANG_HEAP_BYTES");
  if (text.empty())
    return std::nullopt;
  uint64_t bytes = 0;
  std::string_view unit = std::from_chars(text.data(), text.data() + text.size(), bytes).ptr;
  constexpr std::array<std::string_view, 4> units = {"", "K", "M", "G"};
  const auto *found = std::ranges::find(units, unit);
  if (found == units.end() ||
      __builtin_mul_overflow(bytes, uint64_t{1} << (10 * (found - units.begin())), &bytes) ||
      bytes < smallest)
    throw Error(concat("ACLANG_HEAP_BYTES=", text, " is not understood; the valid values are ",
                       "numbers from ", smallest, ", or with K, M or G after them"));
  return bytes;
}

CheckSettings findChecks() {
  CheckSettings checks;
  if (std::string text = variable("ACLANG_CHECK"); !text.empty()) {
    checks = {false, false, false, false};
    std::istringstream list(text);
    for (std::string name; std::getline(list, name, ',');) {
      checks.unsent |= name == "unsent";
      checks.stale |= name == "stale";
      checks.unfetched |= name == "unfetched";
      checks.compares = *checks.compares || name == "compare";
      if (std::ranges::count(std::array{"bounds", "unsent", "stale", "unfetched", "compare"},
                             name) == 0)
        throw Error(concat("ACLANG_CHECK=", text,
                           " is not understood; the valid values are: bounds, ",
                           "unsent, stale, unfetched, compare, and lists of those with commas"));
    }
  }
  if (std::string text = variable("ACLANG_TOLERANCE"); !text.empty()) {
    double tolerance = -1;
    const char *end = text.data() + text.size();
    if (std::from_chars(text.data(), end, tolerance).ptr != end || !(tolerance >= 0))
      throw Error(concat("ACLANG_TOLERANCE=", text, " is not understood; the valid values are ",
                         "numbers from 0, such as 1e-6"));
    checks.tolerance = tolerance;
  }
  return checks;
}

std::filesystem::path findCacheDirectory() {
  if (std::string path = variable("ACLANG_CACHE_DIR"); !path.empty())
    return path;
  if (std::filesystem::path path = variable("XDG_CACHE_HOME"); path.is_absolute())
    return path / "aclang";
  std::filesystem::path home = variable("HOME");
  return home.empty() ? home : home / ".cache" / "aclang";
}

} // namespace

/// OpenMP's variables ignore case and surrounding space, and ours follow them.
std::optional<size_t> findChoice(const char *name, std::span<const std::string_view> valid) {
  std::string given = variable(name);
  std::string value = given.substr(0, given.find_last_not_of(" \t") + 1);
  value.erase(0, value.find_first_not_of(" \t"));
  if (value.empty())
    return std::nullopt;
  for (char &c : value)
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (auto found = std::ranges::find(valid, value); found != valid.end())
    return found - valid.begin();
  std::string list;
  for (std::string_view option : valid)
    list += concat(list.empty() ? "" : ", ", option);
  throw Error(concat(name, "=", given, " is not understood; the valid values are: ", list));
}

Settings Settings::fromEnvironment() {
  using List = std::vector<std::string_view>;
  Settings settings;
  settings.policy =
      choice<OffloadPolicy>("OMP_TARGET_OFFLOAD", List{"default", "mandatory", "disabled"})
          .value_or(OffloadPolicy::Default);
  settings.deviceFilter = variable("ACLANG_DEVICE");
  List classes;
  for (const targets::Target &target : targets::allTargets())
    classes.push_back(target.name);
  if (auto number = choice<size_t>("ACLANG_DEVICE_CLASS", classes))
    settings.deviceClass = &targets::allTargets()[*number];
  settings.format = choice<image::Format>("ACLANG_KERNEL_FORMAT", image::formatNames);
  settings.log = choice<image::LogMode>("ACLANG_LOG", image::logModeNames);
  if (auto doublings = choice<int>("ACLANG_VECTOR_BYTES", List{"16", "32", "64"}))
    settings.vectorBytes = 16 << *doublings;
  settings.prefersSharedMemory = choice<int>("ACLANG_MEMORY", List{"separate", "shared"}) == 1;
  settings.alwaysWaits = choice<int>("ACLANG_WAIT", List{"auto", "always"}) == 1;
  settings.prebuilds = choice<int>("ACLANG_PREBUILD", List{"on", "off"}) != 1;
  // The first of a list. libomp complains about what is not a number.
  settings.threadLimit = std::strtoll(variable("OMP_NUM_THREADS").c_str(), nullptr, 10);
  settings.heapBytes = findHeapBytes();
  settings.binaryPath = variable("ACLANG_BINARY");
  if (settings.format && !settings.binaryPath.empty())
    throw Error("ACLANG_BINARY and ACLANG_KERNEL_FORMAT both say what to load; set only one");
  settings.profilePath = variable("ACLANG_PROFILE");
  settings.tuningPath = variable("ACLANG_TUNING");
  settings.savedTuningPath = variable("ACLANG_SAVE_TUNING");
  settings.tracePath = variable("ACLANG_TRACE");
  settings.checks = findChecks();
  settings.cacheDirectory = findCacheDirectory();
  return settings;
}

} // namespace aclang::oclrt
