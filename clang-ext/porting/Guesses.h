#pragma once

#include "clang-ext/Survey.h"
#include "clang-ext/porting/HostFile.h"

namespace aclang::frontend::porting {

/// Guesses the values of integers from initializers, callers and the middles of loops.
class Guesses {
public:
  Guesses(const translate::Translation &file, const Sizes &sizes);

  std::optional<int64_t> of(const clang::ValueDecl &variable, const clang::Stmt &user) const {
    return of(variable, user, 0);
  }
  std::optional<int64_t> of(const clang::Expr *expr) const { return of(expr, 0); }
  /// With the fallback for what is not known.
  double tripsOf(const clang::Stmt &loop) const;

private:
  struct Range {
    int64_t first, limit, step;
  };

  std::optional<int64_t> of(const clang::ValueDecl &variable, const clang::Stmt &user,
                            unsigned depth) const;
  std::optional<int64_t> of(const clang::Expr *expr, unsigned depth) const;
  std::optional<Range> rangeOf(const clang::ForStmt &loop, unsigned depth) const;

  clang::ASTContext &context;
  const Sizes &sizes;
  /// What each variable is initialized with, assigned or passed, in the order of the file.
  std::multimap<const clang::Decl *, const clang::Expr *> values;
  std::multimap<const clang::Decl *, const clang::ForStmt *> loops;
};

/// The variable that a loop starts by setting, and its first value. Null if there is none.
std::pair<const clang::VarDecl *, const clang::Expr *> startOf(const clang::ForStmt &loop);

} // namespace aclang::frontend::porting
