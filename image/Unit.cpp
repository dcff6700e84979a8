#include "image/Unit.h"

#include "image/Encoding.h"

namespace aclang::image {

constexpr std::string_view magic = "ACLUNIT";

std::string encode(Unit unit) {
  std::string bytes(magic);
  uint64_t current = unitVersion;
  write(bytes, current);
  write(bytes, unit);
  return bytes;
}

std::vector<Unit> decodeUnits(std::string_view bytes) {
  std::vector<Unit> units;
  for (size_t start = 0; (start = bytes.find_first_not_of('\0')) != std::string_view::npos;) {
    require(bytes.substr(start).starts_with(magic));
    bytes.remove_prefix(start + magic.size());
    if (uint64_t found = readNumber(bytes); found > unitVersion)
      throw std::runtime_error("it has format " + std::to_string(found) +
                               ", and this aclang reads up to format " +
                               std::to_string(unitVersion) + "; link with the newer aclang");
    read(bytes, units.emplace_back(), 0);
  }
  return units;
}

} // namespace aclang::image
