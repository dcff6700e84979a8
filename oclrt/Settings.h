#pragma once

#include "image/Image.h"
#include "targets/Target.h"

#include <filesystem>
#include <optional>
#include <span>

namespace aclang::oclrt {

enum class OffloadPolicy : uint8_t { Default, Mandatory, Disabled };

/// The position of an environment variable's value, if it is set. Throws Error, listing the valid
/// values, for any other.
std::optional<size_t> findChoice(const char *name, std::span<const std::string_view> valid);

/// What a program that was built with -foffload-check reports, beside stray accesses.
struct CheckSettings {
  bool unsent = true;
  bool stale = true;
  bool unfetched = true;
  /// Unless it is set, each file's flag says.
  std::optional<bool> compares;
  std::optional<double> tolerance;
};

/// What the environment asks for.
struct Settings {
  OffloadPolicy policy = OffloadPolicy::Default;
  std::string deviceFilter;
  const targets::Target *deviceClass = nullptr;
  std::optional<image::Format> format;
  std::optional<image::LogMode> log;
  std::optional<int64_t> vectorBytes;
  /// Whether maps alias the host's memory where the device can reach it.
  bool prefersSharedMemory = false;
  /// Whether the host waits for every region, even where it could not tell.
  bool alwaysWaits = false;
  bool prebuilds = true;
  /// The most cores that a CPU device uses, or zero.
  int64_t threadLimit = 0;
  std::optional<uint64_t> heapBytes;
  /// A driver's binary that holds all the kernels.
  std::string binaryPath;
  std::string profilePath;
  std::string tracePath;
  std::string tuningPath;
  std::string savedTuningPath;
  CheckSettings checks;
  /// Empty if there is nowhere to keep kernels.
  std::filesystem::path cacheDirectory;

  /// Throws Error, listing the valid values, for one that is not understood.
  static Settings fromEnvironment();
};

} // namespace aclang::oclrt
