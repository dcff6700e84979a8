#include "oclrt/Settings.h"

#include "oclrt/Messages.h"

#include <algorithm>
#include <cstdlib>

namespace aclang::oclrt {
namespace {

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// OpenMP's variables ignore case and surrounding space, and ours follow them.
template <class Choice>
std::optional<Choice> choice(const char *name, std::span<const std::string_view> valid) {
  std::string given = variable(name);
  std::string value = given.substr(0, given.find_last_not_of(" \t") + 1);
  value.erase(0, value.find_first_not_of(" \t"));
  if (value.empty())
    return std::nullopt;
  for (char &c : value)
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (auto found = std::ranges::find(valid, value); found != valid.end())
    return static_cast<Choice>(found - valid.begin());
  std::string list;
  for (std::string_view option : valid)
    list += concat(list.empty() ? "" : ", ", option);
  throw Error(concat(name, "=", given, " is not understood; the valid values are: ", list));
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
  if (choice<int>("ACLANG_MEMORY", List{"separate", "shared"}) == 1)
    throw Error("ACLANG_MEMORY=shared is not supported by this version; use 'separate'");
  settings.profilePath = variable("ACLANG_PROFILE");
  if (!variable("ACLANG_TRACE").empty())
    say("aclang: warning: ACLANG_TRACE is not supported by this version; no trace is written");
  settings.cacheDirectory = findCacheDirectory();
  return settings;
}

} // namespace aclang::oclrt
