#pragma once

#include "clang-ext/porting/Guesses.h"

#include <clang/AST/StmtOpenMP.h>

/// What the files that make a Survey share.
namespace aclang::frontend::porting {

struct Surveying {
  translate::Translation &file;
  Guesses guesses;
  Survey survey;
  /// By directive: the numbers of the loops that are not left alone.
  std::map<const clang::Stmt *, size_t> numbers;

  /// Throws UserError unless the tokens are the file's own text, or whole macros in it.
  Span spanOf(size_t first, size_t last) const;
  Span spanOf(const clang::Stmt &stmt) const;
  /// Takes in an `#if` on the line before, if the span has its end. Throws UserError for any other
  /// conditional that it cuts.
  Span withWholeConditionals(Span span) const;
  /// Throws UserError.
  SurveyedCode lower(const clang::FunctionDecl &function, const clang::Stmt &stmt,
                     const std::vector<automatic::Capture> &captures,
                     llvm::ArrayRef<const clang::Expr *> skipped = {}) const;
};

/// Adds the scopes of one function, whose loops are known.
void findScopes(Surveying &state, const clang::FunctionDecl &function);

} // namespace aclang::frontend::porting
