#pragma once

#include "ir/Stmt.h"

/// The library functions that a device has, in terms of the IR alone.
namespace aclang::frontend {

struct LibraryCall {
  /// Without any `__builtin_`.
  std::string name;
  ir::Type resultType;
  std::vector<ir::Expr> arguments;
};

/// Whether lowerLibraryFunction knows the name.
bool isLibraryFunction(std::string_view name);

/// Appends any statements to `code`. Returns null for a function of type void.
ir::Expr lowerLibraryFunction(const LibraryCall &call, ir::Block &code);

} // namespace aclang::frontend
