#pragma once

#include "image/Image.h"

#include <limits>
#include <optional>

/// The integer operations of plans.
namespace aclang::oclrt {

inline uint64_t wrap(const image::Scalar &type, uint64_t bits) {
  uint64_t unused = 64 - 8 * type.bytes;
  return type.isSigned ? static_cast<uint64_t>(static_cast<int64_t>(bits << unused) >> unused)
                       : bits << unused >> unused;
}

/// For the operations from Add to Lt. Returns nothing for a division by zero.
inline std::optional<uint64_t> arithmetic(const image::Value &value, uint64_t a, uint64_t b,
                                          bool &hasOverflowed) {
  using image::Op;
  bool isSigned = value.operands[0].type.isSigned;
  auto x = static_cast<int64_t>(a);
  auto y = static_cast<int64_t>(b);
  bool less = isSigned ? x < y : a < b;
  int64_t exact = 0;
  auto checked = [&](bool overflowed) {
    hasOverflowed |= overflowed && isSigned;
    return static_cast<uint64_t>(exact);
  };
  switch (value.op) {
  case Op::Add:
    return checked(__builtin_add_overflow(x, y, &exact));
  case Op::Sub:
    return checked(__builtin_sub_overflow(x, y, &exact));
  case Op::Mul:
    return checked(__builtin_mul_overflow(x, y, &exact));
  case Op::Div:
  case Op::Rem:
    if (b == 0 || (isSigned && y == -1 && x == std::numeric_limits<int64_t>::min()))
      return std::nullopt;
    if (isSigned)
      return value.op == Op::Div ? x / y : x % y;
    return value.op == Op::Div ? a / b : a % b;
  case Op::Shl:
    return a << (b % (8 * value.type.bytes));
  case Op::Shr:
    return isSigned ? x >> (b % (8 * value.type.bytes)) : a >> (b % (8 * value.type.bytes));
  case Op::BitAnd:
    return a & b;
  case Op::BitOr:
    return a | b;
  case Op::BitXor:
    return a ^ b;
  case Op::Min:
    return less ? a : b;
  case Op::Max:
    return less ? b : a;
  case Op::Eq:
    return a == b ? 1 : 0;
  default:
    return less ? 1 : 0;
  }
}

} // namespace aclang::oclrt
