#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

/// What an object file carries for the driver's link. It grows by the same rules as the image.
namespace aclang::image {

/// Raise this when an older driver would misread a new unit.
inline constexpr uint64_t unitVersion = 1;

struct Export {
  std::string symbol;
  /// It gives way to a definition that is not.
  bool isWeak = false;
  auto fields() { return std::tie(symbol, isWeak); }
};

/// Regions that a link has compiled.
struct Finished {
  std::string unit;
  std::vector<uint64_t> regionNumbers;
  auto fields() { return std::tie(unit, regionNumbers); }
};

struct Unit {
  /// A hash of the other fields.
  std::string id;
  /// IR text: the exports, the regions that await the link, and all that they reach.
  std::string code;
  std::vector<Export> exports;
  /// Those of the code's globals that no other file can name.
  std::vector<std::string> localSymbols;
  /// For each region of the code, its number in the object's image.
  std::vector<uint64_t> regionNumbers;
  /// Those of aclang's own flags that the file was compiled with. What Clang's flags and the
  /// `requires` directives said follows.
  std::vector<std::string> flags;
  uint64_t optimizationLevel = 0;
  bool allowsContraction = false;
  bool allowsReassociation = false;
  std::string hostArchitecture;
  bool needsSharedMemory = false;
  bool needsUnifiedAddress = false;
  /// A unit that a link made has only this.
  Finished finished;
  bool hasDebugInfo = false;
  auto fields() {
    return std::tie(id, code, exports, localSymbols, regionNumbers, flags, optimizationLevel,
                    allowsContraction, allowsReassociation, hostArchitecture, needsSharedMemory,
                    needsUnifiedAddress, finished, hasDebugInfo);
  }
};

std::string encode(Unit unit);

/// Reads the units that a linker has strung together, with any zeros between them. Throws
/// std::runtime_error if the bytes are damaged or too new.
std::vector<Unit> decodeUnits(std::string_view bytes);

} // namespace aclang::image
