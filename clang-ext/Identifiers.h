#pragma once

#include <clang/Basic/CharInfo.h>

namespace aclang::frontend {

/// Whether a byte of UTF-8 code can be part of an identifier.
inline bool isOfName(char byte) {
  return !clang::isASCII(byte) || clang::isAsciiIdentifierContinue(byte, true);
}

} // namespace aclang::frontend
