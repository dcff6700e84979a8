#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace aclang::image {

/// Values for the adjustable parameters of a program's launch plans. docs/formats.md has its JSON.
struct TuningFile {
  static constexpr uint64_t version = 1;
  static constexpr int64_t largestValue = int64_t{1} << 30;

  /// A file and a line.
  using Place = std::pair<std::string, uint64_t>;
  using Parameters = std::map<std::string, int64_t, std::less<>>;

  /// The one that the values were chosen for, if that is known.
  std::string device;
  std::map<Place, Parameters> regions;

  std::string text() const;
  /// Throws std::runtime_error if the text is damaged or too new.
  static TuningFile parse(std::string_view text);
  /// How a region's file is named here. JSON cannot hold every sequence of bytes.
  static std::string nameOfFile(std::string_view path);
};

} // namespace aclang::image
