#pragma once

#include "clang-ext/pragmas/PragmaTokens.h"

#include <functional>

/// Writes the code that a pragma stands for, as tokens for Clang's parser.
namespace aclang::frontend::pragmas {

/// A fault in a pragma. Its handler reports it.
struct Fault {
  clang::SourceLocation where;
  std::string message;
};

/// Marks generated tokens. Clang itself uses it only for Microsoft's preprocessor.
inline constexpr Token::TokenFlags generatedFlag = Token::IgnoredComma;

class CodeWriter {
public:
  /// The code seems to come from a macro that stands in this range.
  CodeWriter(clang::Preprocessor &preprocessor, clang::SourceRange range)
      : range(range), preprocessor(preprocessor) {}

  /// Macros are not expanded.
  void write(const std::string &text);
  void write(Tokens given) { llvm::append_range(tokens, given); }
  void writeOpenACC(const std::string &directive);
  void writeOpenMP(const std::string &directive);

  /// The arguments by which the runtime knows the place: a file's name and a line.
  std::string site() const;

  clang::SourceRange range;
  std::vector<Token> tokens;

private:
  Token located(tok::TokenKind kind, llvm::StringRef spelling) const;
  void writeDirective(tok::TokenKind begin, const std::string &text, tok::TokenKind end);

  clang::Preprocessor &preprocessor;
};

std::string spell(const clang::Preprocessor &preprocessor, Tokens tokens);
std::string quote(llvm::StringRef text);
std::string expandMacros(clang::Preprocessor &preprocessor, const std::string &text,
                         clang::SourceLocation where);

/// Reads the tokens of one statement, without understanding more of it than where it ends.
class StatementReader {
public:
  using Source = std::function<Token()>;

  explicit StatementReader(Source source) : source(std::move(source)) { readStatement(); }
  explicit StatementReader(clang::Preprocessor &preprocessor);

  std::vector<Token> tokens;
  /// The token after the statement, if that had to be read.
  std::vector<Token> lookahead;

private:
  const Token &peek();
  bool take();
  bool takeGroup();
  void readStatement();

  Source source;
};

/// How many of the tokens their first statement has.
size_t lengthOfStatement(Tokens tokens);

} // namespace aclang::frontend::pragmas
