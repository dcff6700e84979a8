#pragma once

#include "ir/Stmt.h"

namespace aclang::frontend {

struct PrintArgument {
  ir::Expr value;
  /// Set for a string literal, whose text can be printed at once.
  std::optional<std::string> text;
};

/// Translates C's formats into those of OpenCL. Throws UserError where it has none.
ir::Block lowerPrintf(std::string_view format, const std::vector<PrintArgument> &arguments,
                      const ir::Location &location);

} // namespace aclang::frontend
