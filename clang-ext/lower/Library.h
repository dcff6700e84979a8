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

struct PrintArgument {
  ir::Expr value;
  /// Set for a string literal, which has no value.
  std::optional<std::string> text;
};

/// Translates C's formats into those of OpenCL. Throws UserError where it has none.
ir::Print lowerPrintf(std::string_view format, const std::vector<PrintArgument> &arguments,
                      const ir::Location &location);

} // namespace aclang::frontend
