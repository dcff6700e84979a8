#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace aclang::image {

/// A 128-bit hash, in hexadecimal. Stored files depend on it, so it never changes.
std::string digest(std::string_view bytes);

/// Tells whether bytes have changed. It is stored nowhere.
uint64_t checksum(std::string_view bytes);

} // namespace aclang::image
