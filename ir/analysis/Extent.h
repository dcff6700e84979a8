#pragma once

#include "ir/Expr.h"

namespace aclang::ir {

/// The bytes that a region may touch through one pointer.
struct Extent {
  /// The offsets of the first byte and of the one past the last, as 64-bit plan expressions over
  /// the integer parameters that the region leaves alone. Null if they are not known.
  Expr begin;
  Expr end;
  /// The region writes every byte, and reads none before it has written it.
  bool isFilled = false;
};

} // namespace aclang::ir
