#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace aclang::image {

enum class Element : uint8_t { Other, Signed, Unsigned, Float };

/// A type of a region's data, for the comparison with the host. Layouts refer to each other by
/// their numbers in the region, and number zero stands for a type that is not known.
struct Layout {
  struct Member {
    /// Empty if the source does not name it.
    std::string name;
    uint64_t offset = 0;
    /// Above one for an array.
    uint64_t count = 1;
    /// Below that of the struct.
    uint64_t layout = 0;
    auto fields() { return std::tie(name, offset, count, layout); }
  };

  uint64_t bytes = 0;
  Element element = Element::Other;
  /// In order. What lies between them is padding.
  std::vector<Member> members;
  bool isPointer = false;
  uint64_t pointee = 0;
  auto fields() { return std::tie(bytes, element, members, isPointer, pointee); }
};

} // namespace aclang::image
