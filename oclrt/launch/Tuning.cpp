#include "oclrt/launch/Tuning.h"

#include <algorithm>
#include <fstream>

namespace aclang::oclrt {
namespace {

using image::TuningFile;

std::optional<int64_t> find(const TuningFile &file, const TuningFile::Place &place,
                            const std::string &name) {
  auto region = file.regions.find(place);
  if (region == file.regions.end() || !region->second.contains(name))
    return std::nullopt;
  return region->second.at(name);
}

} // namespace

Tuning::Tuning(const Settings &settings)
    : givenPath(settings.tuningPath), isSaved(!settings.savedTuningPath.empty()) {
  if (givenPath.empty())
    return;
  try {
    std::ifstream file(givenPath);
    if (!file)
      throw Error("it cannot be read");
    given = TuningFile::parse(concat(file.rdbuf()));
  } catch (const std::runtime_error &error) {
    throw Error(concat("ACLANG_TUNING=", givenPath, " cannot be used: ", error.what()));
  }
}

int64_t Tuning::choose(const Site &site, const std::string &name, int64_t own,
                       const std::string &device, bool tells) {
  std::scoped_lock lock(mutex);
  auto file = fileNames.find(site.file);
  if (file == fileNames.end())
    file = fileNames.emplace(site.file, TuningFile::nameOfFile(site.file)).first;
  TuningFile::Place place{file->second, site.line};
  std::optional<int64_t> override = find(given, place, name);
  int64_t value = override.value_or(own);
  used.device = device;
  int64_t &largest = used.regions[place][name];
  if (tells && value > largest)
    say(concat(site.str(), ": ", name, " = ", value, override ? ", from " + givenPath : ""));
  largest = std::clamp(value, largest, TuningFile::largestValue);
  return value;
}

std::string Tuning::text() const {
  std::scoped_lock lock(mutex);
  return used.text();
}

void Tuning::checkGiven() const {
  std::scoped_lock lock(mutex);
  if (!given.device.empty() && !used.device.empty() && given.device != used.device)
    say(concat("aclang: warning: '", givenPath, "' was made for '", given.device, "', not for '",
               used.device, "'"));
  std::string first;
  size_t unused = 0;
  for (const auto &[place, parameters] : given.regions)
    for (const auto &[name, value] : parameters)
      if (!find(used, place, name) && unused++ == 0)
        first = concat("'", name, "' of ", place.first, ":", place.second);
  if (unused > 0)
    say(concat("aclang: warning: this run had no use for ", unused, " of the parameters in '",
               givenPath, "', such as ", first));
}

} // namespace aclang::oclrt
