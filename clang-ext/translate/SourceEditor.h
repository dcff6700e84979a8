#pragma once

#include "clang-ext/translate/Reading.h"

#include <llvm/ADT/DenseMap.h>

#include <clang/Lex/Lexer.h>

#include <map>
#include <set>

namespace clang {
class Preprocessor;
class SourceManager;
class Stmt;
} // namespace clang

namespace aclang::frontend::translate {

/// Edits a file by the tokens that the parser saw, and keeps the rest of its text. A macro is
/// expanded only if an edit falls inside it, and a header is copied in only if it has one. The
/// directives of OpenACC, HMPP and scops become comments.
class SourceEditor {
public:
  SourceEditor(const Reading &reading, clang::Preprocessor &preprocessor);

  /// Positions among the tokens. A directive's is that of the token that opens it.
  std::optional<size_t> find(clang::SourceLocation where) const;
  size_t at(clang::SourceLocation where) const;
  /// With its semicolon.
  size_t lastOf(const clang::Stmt &stmt) const;
  size_t endOfDirective(size_t first) const;
  const std::vector<clang::Token> &tokens() const { return reading.tokens; }
  std::string textOf(size_t first, size_t last) const;
  bool isUsers(clang::SourceLocation where) const;
  /// The blanks at the start of its line.
  std::string indentAt(clang::SourceLocation where) const;

  /// Later edits go inside earlier ones. A weak one applies only if its macro is expanded anyway.
  void wrap(size_t first, size_t last, const std::string &before, const std::string &after,
            bool isWeak = false);
  void replace(size_t first, size_t last, const std::string &text);
  /// What follows `omp`, as it is written.
  std::string wordsOfDirective(size_t first) const;
  /// Puts OpenMP directives with these words in its place.
  void replaceDirective(size_t first, const std::vector<std::string> &directives);
  /// Those of OpenACC, HMPP and scops then stay as they are.
  void keepOtherDirectives() { keepsOthers = true; }
  void replaceInclude(const std::string &name, const std::string &text) {
    includeReplacements[name] = text;
  }
  /// Everywhere in the user's files, also in macros.
  void rename(const std::string &name) { renamed.insert(name); }
  std::string withNewNames(const std::string &code) const;

  std::string render() const;

private:
  struct Edit {
    std::string before;
    std::string after;
    std::optional<std::string> text;
    bool isWeak = true;
    /// The directive that it replaces needs no comment.
    bool isSelfEvident = false;
  };
  /// Characters of one file.
  struct Span {
    clang::SourceLocation begin;
    clang::SourceLocation end;
    /// Its text cannot stay.
    bool isRewritten = false;
  };
  struct Replacement {
    unsigned end = 0;
    std::string text;
    /// It is no reason to copy a header in.
    bool isWeak = false;
  };
  using Replacements = std::map<clang::FileID, std::map<unsigned, Replacement>>;

  static bool opensDirective(const clang::Token &token);
  static bool closesDirective(const clang::Token &token);
  static bool isGenerated(const clang::Token &token);
  Span spanOf(clang::SourceRange tokenRange) const;
  static bool startsDirective(llvm::StringRef text);
  clang::Lexer lexerAt(clang::SourceLocation where) const;
  std::string familyAt(clang::SourceLocation where) const;
  Span lineAt(clang::SourceLocation where) const;
  std::vector<Span> findDirectiveSpans() const;
  std::string commentFor(const Span &span) const;
  std::string print(size_t first, size_t last, const std::string &indent,
                    bool describesDirectives) const;
  std::optional<std::string> rewrite(const Span &span, size_t first, size_t last) const;
  Replacements findReplacements() const;
  void addRenames(clang::FileID file, std::map<unsigned, Replacement> &replacements) const;
  using Files = std::set<const clang::FileEntry *>;
  bool isOwn(const Reading::Include &include) const;
  bool needsCopy(clang::FileID file, Replacements &all, const Files &copied) const;
  std::string renderFile(clang::FileID file, Replacements &all, Files &copied) const;

  const Reading &reading;
  clang::Preprocessor &preprocessor;
  const clang::SourceManager &sources;
  llvm::DenseMap<clang::SourceLocation, size_t> positions;
  std::map<size_t, Edit> edits;
  std::map<std::string, std::string> includeReplacements;
  std::set<std::string, std::less<>> renamed;
  bool keepsOthers = false;
};

} // namespace aclang::frontend::translate
