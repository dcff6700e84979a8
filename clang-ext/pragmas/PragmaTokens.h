#pragma once

#include "clang-ext/Messages.h"

#include <clang/Lex/Preprocessor.h>

/// Reads and writes the tokens of a pragma.
namespace aclang::frontend::pragmas {

namespace tok = clang::tok;
using clang::Token;
using Tokens = llvm::ArrayRef<Token>;

inline bool isWord(const Token &token, llvm::StringRef word) {
  return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == word;
}

/// The tokens before the first that passes the test or closes a bracket, looking past nested ones.
template <class Test> Tokens takeUntil(Tokens tokens, Test test) {
  int depth = 0;
  return tokens.take_until([&](const Token &token) {
    if (depth == 0 && test(token))
      return true;
    depth += token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) ? 1 : 0;
    depth -= token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) ? 1 : 0;
    return depth < 0;
  });
}

inline Tokens untilClose(Tokens tokens) {
  return takeUntil(tokens, [](const Token &) { return false; });
}

inline std::vector<Tokens> split(Tokens tokens, tok::TokenKind separator) {
  std::vector<Tokens> parts;
  while (true) {
    parts.push_back(takeUntil(tokens, [&](const Token &token) { return token.is(separator); }));
    if (parts.back().size() == tokens.size())
      return parts;
    tokens = tokens.drop_front(parts.back().size() + 1);
  }
}

/// `name(arguments)`
struct Clause {
  const Token &name;
  Tokens arguments;
};

inline std::vector<Clause> clausesIn(Tokens tokens) {
  std::vector<Clause> clauses;
  for (size_t i = 1; i < tokens.size(); ++i)
    if (tokens[i].is(tok::l_paren)) {
      clauses.push_back({tokens[i - 1], untilClose(tokens.drop_front(i + 1))});
      i += clauses.back().arguments.size() + 1;
    }
  return clauses;
}

inline Token make(tok::TokenKind kind, clang::SourceLocation where) {
  Token token;
  token.startToken();
  token.setKind(kind);
  token.setLocation(where);
  return token;
}

/// An identifier, a keyword or a number.
inline Token word(clang::Preprocessor &preprocessor, llvm::StringRef text,
                  clang::SourceLocation where) {
  clang::IdentifierInfo *name =
      llvm::isDigit(text.front()) ? nullptr : preprocessor.getIdentifierInfo(text);
  Token token = make(name != nullptr ? name->getTokenID() : tok::numeric_constant, where);
  preprocessor.CreateString(text, token, where, where);
  if (name != nullptr)
    token.setIdentifierInfo(name);
  return token;
}

inline void refuse(clang::Preprocessor &preprocessor, const Token &token, const char *message) {
  frontend::refuse(preprocessor.getDiagnostics(), token.getLocation(), message);
}

} // namespace aclang::frontend::pragmas
