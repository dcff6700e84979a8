#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>

namespace aclang::oclrt {

/// Drivers' binaries on disk. Entries appear atomically and carry a checksum, so processes share
/// the folder without locks, and a damaged entry is a miss.
class KernelCache {
public:
  explicit KernelCache(std::filesystem::path directory) : directory(std::move(directory)) {}

  /// `parts` is everything that the binary depends on.
  static std::string keyFor(std::initializer_list<std::string_view> parts);

  std::optional<std::string> find(const std::string &key) const;
  /// Returns false if the entry could not be written.
  bool store(const std::string &key, std::string_view binary) const;
  const std::filesystem::path &path() const { return directory; }

private:
  std::filesystem::path directory;
};

} // namespace aclang::oclrt
