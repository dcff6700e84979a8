#include "clang-ext/translate/SourceEditor.h"

#include "clang-ext/Identifiers.h"
#include "clang-ext/openacc/Syntax.h"
#include "clang-ext/pragmas/GeneratedCode.h"
#include "ir/Diagnostics.h"

#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Lex/TokenConcatenation.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::translate {

using clang::SourceLocation;
using clang::Token;
using llvm::dyn_cast;
namespace tok = clang::tok;

namespace {

/// The statement with which this one ends, or null if it ends by itself.
const clang::Stmt *tailOf(const clang::Stmt &stmt) {
  if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(&stmt))
    return directive->isStandaloneDirective() ? nullptr : directive->getRawStmt();
  if (const auto *branch = dyn_cast<clang::IfStmt>(&stmt))
    return branch->getElse() != nullptr ? branch->getElse() : branch->getThen();
  if (const auto *loop = dyn_cast<clang::CXXForRangeStmt>(&stmt))
    return loop->getBody();
  if (const auto *label = dyn_cast<clang::SwitchCase>(&stmt))
    return label->getSubStmt();
  const clang::Stmt *last = nullptr;
  if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::SwitchStmt, clang::LabelStmt,
                clang::AttributedStmt, openacc::Construct>(stmt) &&
      !llvm::isa<clang::OpenACCWaitConstruct, clang::OpenACCCacheConstruct>(stmt))
    for (const clang::Stmt *child : stmt.children())
      last = child;
  return last;
}

} // namespace

bool SourceEditor::opensDirective(const Token &token) {
  return token.isOneOf(tok::annot_pragma_openacc, tok::annot_pragma_openmp);
}
bool SourceEditor::closesDirective(const Token &token) {
  return token.isOneOf(tok::annot_pragma_openacc_end, tok::annot_pragma_openmp_end);
}

bool SourceEditor::isGenerated(const Token &token) {
  return !token.isAnnotation() && token.isNot(tok::eof) &&
         (token.getFlag(pragmas::generatedFlag) || token.getLength() == 0);
}

SourceEditor::SourceEditor(const Reading &reading, clang::Preprocessor &preprocessor)
    : reading(reading), preprocessor(preprocessor), sources(preprocessor.getSourceManager()) {
  for (size_t i = 0; i < reading.tokens.size();
       i = opensDirective(reading.tokens[i]) ? endOfDirective(i) + 1 : i + 1)
    positions.try_emplace(reading.tokens[i].getLocation(), i);
}

std::optional<size_t> SourceEditor::find(SourceLocation where) const {
  auto found = positions.find(where);
  return found != positions.end() ? std::optional(found->second) : std::nullopt;
}

size_t SourceEditor::at(SourceLocation where) const {
  if (std::optional<size_t> position = find(where))
    return *position;
  throw pragmas::Fault{where,
                       "this code is not in the file's own text, so it cannot be translated"};
}

size_t SourceEditor::endOfDirective(size_t first) const {
  while (first + 1 < reading.tokens.size() && !closesDirective(reading.tokens[first]))
    ++first;
  return first;
}

size_t SourceEditor::lastOf(const clang::Stmt &stmt) const {
  if (const clang::Stmt *tail = tailOf(stmt))
    return lastOf(*tail);
  if (llvm::isa<clang::OMPExecutableDirective, openacc::Construct>(stmt))
    return endOfDirective(at(stmt.getBeginLoc()));
  size_t last = at(stmt.getEndLoc());
  return llvm::isa<clang::CompoundStmt, clang::NullStmt, clang::DeclStmt, clang::CXXTryStmt>(stmt)
             ? last
             : last + 1;
}

bool SourceEditor::isUsers(SourceLocation where) const {
  where = sources.getExpansionLoc(where);
  return where.isValid() && !sources.isInSystemHeader(where) &&
         sources.getFileID(where) != preprocessor.getPredefinesFileID();
}

std::string SourceEditor::indentAt(SourceLocation where) const {
  auto [file, offset] = sources.getDecomposedExpansionLoc(where);
  llvm::StringRef text = sources.getBufferData(file);
  return text.substr(text.take_front(offset).rfind('\n') + 1)
      .take_while([](char c) { return c == ' ' || c == '\t'; })
      .str();
}

void SourceEditor::wrap(size_t first, size_t last, const std::string &before,
                        const std::string &after, bool isWeak) {
  if (!before.empty()) {
    edits[first].before += before;
    edits[first].isWeak &= isWeak;
  }
  if (!after.empty()) {
    edits[last].after.insert(0, after);
    edits[last].isWeak &= isWeak;
  }
}

void SourceEditor::replace(size_t first, size_t last, const std::string &text) {
  for (size_t i = first; i <= last; ++i) {
    edits[i].text = i == first ? text : "";
    edits[i].isWeak = false;
  }
}

std::string SourceEditor::wordsOfDirective(size_t first) const {
  size_t end = endOfDirective(first);
  SourceLocation start = reading.tokens[first].getLocation();
  if (!start.isFileID() || !startsDirective({sources.getCharacterData(start), 2}))
    return llvm::StringRef(textOf(first, end)).trim().str();
  Span words =
      spanOf({reading.tokens[first + 1].getLocation(), reading.tokens[end - 1].getLocation()});
  return {sources.getCharacterData(words.begin), sources.getCharacterData(words.end)};
}

void SourceEditor::replaceDirective(size_t first, const std::vector<std::string> &directives) {
  std::string text;
  for (const std::string &words : directives)
    text += concat("\n", indentAt(reading.tokens[first].getLocation()), "#pragma omp ", words);
  replace(first, endOfDirective(first), text + "\n");
  edits[first].isSelfEvident = true;
}

std::string SourceEditor::withNewNames(const std::string &code) const {
  std::string result;
  for (llvm::StringRef rest = code; !rest.empty();) {
    llvm::StringRef word = isOfName(rest.front()) ? rest.take_while(isOfName) : rest.take_front();
    result += word.str() + (renamed.contains(std::string_view(word)) ? "_" : "");
    rest = rest.drop_front(word.size());
  }
  return result;
}

std::string SourceEditor::textOf(size_t first, size_t last) const {
  clang::TokenConcatenation concatenation(preprocessor);
  std::string text;
  for (size_t i = first; i <= last; ++i) {
    const Token &token = reading.tokens[i];
    if (token.isAnnotation())
      continue;
    bool follows = i > first && !reading.tokens[i - 1].isAnnotation();
    if (follows && (token.hasLeadingSpace() || token.isAtStartOfLine() ||
                    isGenerated(token) != isGenerated(reading.tokens[i - 1]) ||
                    concatenation.AvoidConcat(reading.tokens[i - 1], reading.tokens[i - 1], token)))
      text += ' ';
    if (const clang::IdentifierInfo *name = token.getIdentifierInfo())
      text +=
          name->getName().str() +
          (token.is(tok::identifier) && renamed.contains(std::string_view(name->getName())) ? "_"
                                                                                            : "");
    else
      text += token.isLiteral() ? preprocessor.getSpelling(token)
                                : tok::getPunctuatorSpelling(token.getKind());
  }
  return text;
}

} // namespace aclang::frontend::translate
