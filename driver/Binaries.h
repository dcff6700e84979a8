#pragma once

#include "image/Unit.h"

#include <map>
#include <optional>

/// Reads the device code in the output of a link, and in the shared libraries around it.
namespace aclang::driver {

struct Binary {
  std::string path;
  /// What others list to have it loaded.
  std::string name;
  std::vector<std::string> needed;
  std::vector<std::string> runPaths;
  std::vector<image::Unit> units;
  /// The dynamic symbols, each with whether it is defined here. `readLink` reads them if some
  /// region calls into another file.
  std::map<std::string, bool> symbols;
  /// Where the units are in the file.
  uint64_t unitOffset = 0;
  uint64_t unitBytes = 0;
  /// For a library that the linker left out because no host code needs it: how it was named.
  std::string droppedArgument;
};

/// Returns nothing for a file that is no program or shared library. Throws UserError if its units
/// cannot be read.
std::optional<Binary> readBinary(const std::string &path);

/// The output, and then the libraries, in the order in which symbols are looked up.
std::vector<Binary> readLink(const std::string &output, const std::vector<std::string> &arguments);

} // namespace aclang::driver
