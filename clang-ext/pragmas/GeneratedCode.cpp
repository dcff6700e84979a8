#include "clang-ext/pragmas/GeneratedCode.h"

namespace aclang::frontend::pragmas {

Token CodeWriter::located(tok::TokenKind kind, llvm::StringRef spelling) const {
  Token token = make(kind, range.getBegin());
  preprocessor.CreateString(spelling, token, range.getBegin(), range.getEnd());
  token.setFlag(generatedFlag);
  return token;
}

void CodeWriter::write(const std::string &text) {
  const char *start = text.c_str();
  const clang::SourceManager &sources = preprocessor.getSourceManager();
  clang::Lexer lexer(sources.getLocForStartOfFile(sources.getMainFileID()),
                     preprocessor.getLangOpts(), start, start, start + text.size());
  const char *last = start;
  Token raw;
  for (lexer.LexFromRawLexer(raw); raw.isNot(tok::eof); lexer.LexFromRawLexer(raw)) {
    const char *first = lexer.getBufferLocation() - raw.getLength();
    Token &token = tokens.emplace_back(located(raw.getKind(), {first, raw.getLength()}));
    token.setFlagValue(Token::StartOfLine, llvm::StringRef(last, first - last).contains('\n'));
    token.setFlagValue(Token::LeadingSpace, first != last);
    if (token.is(tok::raw_identifier))
      preprocessor.LookUpIdentifierInfo(token);
    last = lexer.getBufferLocation();
  }
}

void CodeWriter::writeDirective(tok::TokenKind begin, const std::string &text, tok::TokenKind end) {
  auto annotate = [&](tok::TokenKind kind) {
    tokens.push_back(make(kind, located(tok::semi, ";").getLocation()));
    tokens.back().setAnnotationEndLoc(tokens.back().getLocation());
  };
  annotate(begin);
  write(text);
  annotate(end);
}

void CodeWriter::writeOpenACC(const std::string &directive) {
  writeDirective(tok::annot_pragma_openacc, directive, tok::annot_pragma_openacc_end);
}

void CodeWriter::writeOpenMP(const std::string &directive) {
  writeDirective(tok::annot_pragma_openmp, directive, tok::annot_pragma_openmp_end);
}

std::string CodeWriter::site() const {
  clang::PresumedLoc place = preprocessor.getSourceManager().getPresumedLoc(range.getBegin());
  llvm::SmallString<128> file(place.getFilename());
  preprocessor.getLangOpts().remapPathPrefix(file);
  return quote(file) + ", " + std::to_string(place.getLine());
}

std::string spell(const clang::Preprocessor &preprocessor, Tokens tokens) {
  std::string text;
  for (const Token &token : tokens)
    if (!token.isAnnotation())
      text += (text.empty() ? "" : " ") + preprocessor.getSpelling(token);
  return text;
}

std::string quote(llvm::StringRef text) { return '"' + clang::Lexer::Stringify(text) + '"'; }

std::string expandMacros(clang::Preprocessor &preprocessor, const std::string &text,
                         clang::SourceLocation where) {
  CodeWriter code(preprocessor, where);
  code.write(text);
  code.tokens.push_back(make(tok::eod, where));
  auto stream = std::make_unique<Token[]>(code.tokens.size());
  llvm::copy(code.tokens, stream.get());
  preprocessor.EnterTokenStream(std::move(stream), code.tokens.size(), false, false);
  std::vector<Token> expanded;
  Token next;
  for (preprocessor.Lex(next); !next.isOneOf(tok::eod, tok::eof); preprocessor.Lex(next))
    expanded.push_back(next);
  return spell(preprocessor, expanded);
}

StatementReader::StatementReader(clang::Preprocessor &preprocessor)
    : StatementReader([&preprocessor] {
        // The end of the file would otherwise destroy the lexer that is reading the pragma.
        bool wasIncremental = preprocessor.isIncrementalProcessingEnabled();
        preprocessor.enableIncrementalProcessing();
        Token next;
        preprocessor.Lex(next);
        preprocessor.enableIncrementalProcessing(wasIncremental);
        return next;
      }) {}

const Token &StatementReader::peek() {
  if (lookahead.empty())
    lookahead.push_back(source());
  return lookahead.front();
}

bool StatementReader::take() {
  if (peek().is(tok::eof))
    return false;
  tokens.push_back(lookahead.front());
  lookahead.clear();
  return true;
}

/// One token, or all of a bracket.
bool StatementReader::takeGroup() {
  int depth = 0;
  do {
    depth += peek().isOneOf(tok::l_paren, tok::l_square, tok::l_brace, tok::annot_pragma_openmp,
                            tok::annot_pragma_openacc)
                 ? 1
                 : 0;
    depth -= peek().isOneOf(tok::r_paren, tok::r_square, tok::r_brace, tok::annot_pragma_openmp_end,
                            tok::annot_pragma_openacc_end)
                 ? 1
                 : 0;
    if (!take())
      return false;
  } while (depth > 0);
  return true;
}

void StatementReader::readStatement() {
  while (peek().isAnnotation() && takeGroup()) {
  }
  tok::TokenKind first = peek().getKind();
  if (peek().isOneOf(tok::kw_for, tok::kw_while, tok::kw_if, tok::kw_switch)) {
    while (!peek().is(tok::l_paren) && take()) {
    }
    takeGroup();
    readStatement();
    if (first == tok::kw_if && peek().is(tok::kw_else) && take())
      readStatement();
    return;
  }
  if (first == tok::kw_do && take())
    readStatement();
  while (first != tok::l_brace && !peek().isOneOf(tok::semi, tok::r_brace) && takeGroup()) {
  }
  if (peek().isNot(tok::r_brace))
    takeGroup();
}

size_t lengthOfStatement(Tokens tokens) {
  return StatementReader(
             [&] { return tokens.empty() ? make(tok::eof, {}) : tokens.consume_front(); })
      .tokens.size();
}

} // namespace aclang::frontend::pragmas
