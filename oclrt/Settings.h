#pragma once

#include "image/Image.h"
#include "targets/Target.h"

#include <filesystem>
#include <optional>

namespace aclang::oclrt {

enum class OffloadPolicy : uint8_t { Default, Mandatory, Disabled };

/// What the environment asks for.
struct Settings {
  OffloadPolicy policy = OffloadPolicy::Default;
  std::string deviceFilter;
  const targets::Target *deviceClass = nullptr;
  std::optional<image::Format> format;
  std::optional<image::LogMode> log;
  std::optional<int64_t> vectorBytes;
  std::string profilePath;
  /// Empty if there is nowhere to keep kernels.
  std::filesystem::path cacheDirectory;

  /// Throws Error, listing the valid values, for one that is not understood.
  static Settings fromEnvironment();
};

} // namespace aclang::oclrt
