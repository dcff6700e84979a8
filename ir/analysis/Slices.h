#pragma once

#include "ir/Expr.h"

namespace aclang::ir {

/// A position inside a variable.
struct Slice {
  Var owner;
  int64_t offset = 0;
};

/// Where a place starts, if that is known while compiling. It looks through casts of addresses.
std::optional<Slice> sliceOf(const Expr &place);
std::optional<Slice> sliceAt(const Expr &pointer);

} // namespace aclang::ir
