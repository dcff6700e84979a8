#pragma once

#include "image/TuningFile.h"
#include "oclrt/Messages.h"
#include "oclrt/Settings.h"

#include <mutex>

namespace aclang::oclrt {

/// Overrides and records the adjustable parameters of launch plans. Thread-safe.
class Tuning {
public:
  /// Throws Error if the file that ACLANG_TUNING names cannot be used.
  explicit Tuning(const Settings &settings);

  /// Whether the environment asks for either.
  bool isWanted() const { return !givenPath.empty() || isSaved; }
  /// The value to use, given the plan's own. With `tells`, it says each new one.
  int64_t choose(const Site &site, const std::string &name, int64_t own, const std::string &device,
                 bool tells);
  /// The largest value that each parameter has had.
  std::string text() const;
  /// Warns of what the given file holds in vain.
  void checkGiven() const;

private:
  std::string givenPath;
  bool isSaved;
  image::TuningFile given;
  mutable std::mutex mutex;
  image::TuningFile used;
  std::map<std::string, std::string, std::less<>> fileNames;
};

} // namespace aclang::oclrt
