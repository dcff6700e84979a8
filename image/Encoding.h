#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>

/// The bytes of images and units. docs/formats.md describes them.
namespace aclang::image {

inline constexpr unsigned deepestNesting = 4096;

inline void require(bool holds) {
  if (!holds)
    throw std::runtime_error("the embedded kernels are damaged");
}

template <class T> void write(std::string &out, T &value) {
  if constexpr (std::is_same_v<T, std::string>) {
    uint64_t size = value.size();
    write(out, size);
    out += value;
  } else if constexpr (requires { value.fields(); }) {
    std::string body;
    std::apply([&](auto &...field) { (write(body, field), ...); }, value.fields());
    write(out, body);
  } else if constexpr (requires { value.size(); }) {
    uint64_t size = value.size();
    write(out, size);
    for (auto &element : value)
      write(out, element);
  } else {
    auto bits = static_cast<uint64_t>(value);
    for (; bits >= 0x80; bits >>= 7)
      out += static_cast<char>(bits | 0x80);
    out += static_cast<char>(bits);
  }
}

inline uint64_t readNumber(std::string_view &in) {
  uint64_t bits = 0;
  for (unsigned shift = 0;; shift += 7) {
    require(!in.empty() && shift < 64);
    auto byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    bits |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80)
      return bits;
  }
}

inline std::string_view readBytes(std::string_view &in) {
  uint64_t size = readNumber(in);
  require(size <= in.size());
  std::string_view bytes = in.substr(0, size);
  in.remove_prefix(size);
  return bytes;
}

template <class T> void read(std::string_view &in, T &value, unsigned depth) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = readBytes(in);
  } else if constexpr (requires { value.fields(); }) {
    require(depth < deepestNesting);
    // Fields that an older image lacks keep their defaults.
    std::string_view body = readBytes(in);
    std::apply(
        [&](auto &...field) { ((body.empty() ? void() : read(body, field, depth + 1)), ...); },
        value.fields());
  } else if constexpr (requires { value.size(); }) {
    for (uint64_t count = readNumber(in); count > 0; --count)
      read(in, value.emplace_back(), depth);
  } else {
    value = static_cast<T>(readNumber(in));
  }
}

} // namespace aclang::image
