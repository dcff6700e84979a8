#pragma once

#include <clang/AST/Expr.h>

/// The shape of an item of a data clause, for those who turn it into host code and into text.
namespace aclang::frontend::openacc {

bool hasSection(const clang::Expr *item);

/// The struct or array that holds a place, or the pointer that leads to it. Null for neither.
const clang::Expr *wholeOf(const clang::Expr *place);

/// Whether the device may have a copy of this pointer. A region is given a local pointer's value.
bool mayBeAttached(const clang::Expr *pointer);

} // namespace aclang::frontend::openacc
