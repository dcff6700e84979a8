#pragma once

#include "advisor/Advice.h"
#include "driver/Options.h"

namespace aclang::advisor {

using SizeList = std::map<std::string, int64_t>;

struct Options {
  std::string file;
  /// Those that the file is compiled with, aclang's own included.
  std::vector<std::string> flags;
  /// The rest of the program, and its arguments, for measuring.
  std::vector<std::string> otherInputs;
  std::vector<std::string> programArguments;
  std::string output;
  std::string model;
  std::string buildFolder;
  frontend::Sizes sizes{.fallback = 1000};
  /// By a pointer's name: its number of elements, as C.
  std::map<std::string, std::string> lengths;
  std::vector<Pick> picks;
  /// For training: the sizes at which to print each variant's features.
  std::vector<SizeList> featureSizes;
  int64_t repeats = 2;
  bool assumesRestrict = false;
  bool allowsHost = false;
  bool isInPlace = false;
  bool measures = false;
  bool printsDiff = false;
  bool printsJson = false;
  bool showsHelp = false;
  bool showsVersion = false;
};

/// Throws UserError.
Options parseOptions(std::span<const std::string> arguments);

extern const std::string_view helpText;

} // namespace aclang::advisor
