#pragma once

#include "clang-ext/lower/ModuleLowering.h"

namespace clang {
class ASTUnit;
}

namespace aclang::frontend {

/// The library functions that are written in C, in clang-ext/support. They are parsed apart from
/// the user's file, so that none of its macros or flags can reach them.
class SupportLibrary {
public:
  explicit SupportLibrary(ModuleLowering &host);
  ~SupportLibrary();

  /// Lowers the function into the host's module, and returns its name there, if there is one.
  std::optional<std::string> function(std::string_view name);

private:
  std::unique_ptr<clang::ASTUnit> ast;
  std::unique_ptr<ModuleLowering> unit;
};

} // namespace aclang::frontend
