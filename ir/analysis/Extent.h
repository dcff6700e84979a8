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
  /// No condition on data keeps it from touching the first byte or the last.
  bool isCertain = false;
  /// Null, or a condition on the same parameters under which it is filled after all.
  Expr isFilledIf;
  /// Empty, or rows that it writes before it reads them, as `image::Parameter` describes them.
  std::vector<Expr> overwritten;
};

/// An extent in whole elements, as a person would write it in a clause.
struct Section {
  Expr first;
  Expr count;
  /// Unless all of these hold, nothing is touched.
  std::vector<Expr> needs;
  /// Unless all of these hold too, it is not known what is.
  std::vector<Expr> assumptions;
  /// It holds no byte that the extent does not.
  bool isTight = false;
};

} // namespace aclang::ir
