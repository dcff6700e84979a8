#pragma once

#include "ir/Stmt.h"

#include <map>

namespace aclang::codegen::checks {

/// Finds which of some pointer variables each pointer of a piece of code is derived from.
class PointerRoots {
public:
  /// What an `Allocate` declares is a root too.
  PointerRoots(const ir::Block &code, const std::vector<ir::Var> &roots);

  /// Null unless it is always the same one.
  ir::Var onlyRootOf(const ir::Expr &pointer) const;
  /// Whether it comes from the roots alone, and never from memory or from an integer.
  bool isRooted(const ir::Expr &pointer) const { return !originOf(pointer).isUnknown; }

private:
  struct Origin {
    ir::Var root;
    bool hasSeveral = false;
    bool isUnknown = false;

    Origin joinedWith(const Origin &other) const;
    bool operator==(const Origin &) const = default;
  };

  Origin originOf(const ir::Expr &pointer) const;

  std::map<ir::Var, Origin> origins;
};

} // namespace aclang::codegen::checks
