// The part of SourceEditor that turns its edits into text.
#include "clang-ext/translate/SourceEditor.h"

#include "clang-ext/pragmas/GeneratedCode.h"
#include "ir/Diagnostics.h"

#include <clang/Lex/HeaderSearch.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::translate {

using clang::SourceLocation;
using clang::Token;
namespace tok = clang::tok;

bool SourceEditor::startsDirective(llvm::StringRef text) {
  return text.starts_with("#") || text.starts_with("%:");
}

/// The word after `#pragma`, which comments and continued lines may part from it.
std::string SourceEditor::familyAt(SourceLocation where) const {
  clang::Lexer lexer = lexerAt(where);
  lexer.setParsingPreprocessorDirective(true);
  Token token;
  for (int word = 0; word < 3 && (word == 0 || token.isNot(tok::eod)); ++word)
    lexer.LexFromRawLexer(token);
  return token.is(tok::raw_identifier) ? preprocessor.getSpelling(token) : "";
}

SourceEditor::Span SourceEditor::spanOf(clang::SourceRange tokenRange) const {
  clang::CharSourceRange range = sources.getExpansionRange(tokenRange);
  unsigned length =
      range.isTokenRange()
          ? clang::Lexer::MeasureTokenLength(range.getEnd(), sources, preprocessor.getLangOpts())
          : 0;
  return {range.getBegin(), range.getEnd().getLocWithOffset(static_cast<int>(length))};
}

clang::Lexer SourceEditor::lexerAt(SourceLocation where) const {
  auto [file, offset] = sources.getDecomposedLoc(where);
  llvm::StringRef text = sources.getBufferData(file);
  return {sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), text.begin(),
          text.begin() + offset, text.end()};
}

/// To the end of the line, with the lines that backslashes and comments join to it.
SourceEditor::Span SourceEditor::lineAt(SourceLocation where) const {
  clang::Lexer lexer = lexerAt(where);
  lexer.setParsingPreprocessorDirective(true);
  Token token;
  do
    lexer.LexFromRawLexer(token);
  while (!token.isOneOf(tok::eod, tok::eof));
  return {where, token.getLocation()};
}

/// The lines of pragmas, and the text that generated code stands for, in order and apart.
std::vector<SourceEditor::Span> SourceEditor::findDirectiveSpans() const {
  std::vector<Span> spans;
  for (SourceLocation where : reading.pragmas) {
    Span line = lineAt(where);
    std::string family = familyAt(where);
    line.isRewritten =
        family == "omp"
            ? preprocessor.getLangOpts().OpenMP == 0
            : !keepsOthers && llvm::is_contained({"acc", "hmpp", "hmppcg", "scop", "endscop"},
                                                 llvm::StringRef(family));
    if (line.isRewritten || family == "omp")
      spans.push_back(line);
  }
  for (size_t i = 0; i < reading.tokens.size(); ++i) {
    const Token &token = reading.tokens[i];
    if ((isGenerated(token) || token.is(tok::annot_pragma_openacc)) &&
        isUsers(token.getLocation())) {
      spans.push_back(spanOf(token.getLocation()));
      spans.back().isRewritten = true;
    }
    i = opensDirective(token) ? endOfDirective(i) : i;
  }
  std::ranges::sort(spans, std::less(),
                    [](const Span &span) { return span.begin.getRawEncoding(); });
  std::vector<Span> merged;
  for (const Span &span : spans) {
    if (merged.empty() || merged.back().end < span.begin ||
        (merged.back().end == span.begin && *sources.getCharacterData(span.begin) != '\n'))
      merged.push_back(span);
    merged.back().end = std::max(merged.back().end, span.end);
    merged.back().isRewritten |= span.isRewritten;
  }
  return merged;
}

/// The pragmas among its lines.
std::string SourceEditor::commentFor(const Span &span) const {
  llvm::StringRef text(sources.getCharacterData(span.begin),
                       span.end.getRawEncoding() - span.begin.getRawEncoding());
  std::vector<std::string> lines;
  bool continues = false;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (std::exchange(continues, line.rtrim().ends_with("\\")) || startsDirective(line.ltrim()))
      lines.push_back("// " + line.trim().rtrim("\\ \t").str());
  return llvm::join(lines, "\n" + indentAt(span.begin));
}

std::string SourceEditor::print(size_t first, size_t last, const std::string &indent,
                                bool describesDirectives) const {
  std::string text;
  auto startLine = [&] {
    if (!text.empty() && !llvm::StringRef(text).rtrim(" \t").ends_with("\n"))
      text += "\n" + indent;
  };
  for (size_t i = first; i <= last; ++i) {
    const Token &token = reading.tokens[i];
    Edit edit = edits.contains(i) ? edits.at(i) : Edit();
    if (opensDirective(token)) {
      size_t end = endOfDirective(i);
      bool stays = token.is(tok::annot_pragma_openmp) && !edit.text;
      if (describesDirectives && !stays && !edit.isSelfEvident &&
          !isGenerated(reading.tokens[i + 1])) {
        startLine();
        text += concat("// ", token.is(tok::annot_pragma_openmp) ? "omp " : "acc ", textOf(i, end),
                       "\n", indent);
      }
      if (!edit.before.empty())
        startLine();
      text += edit.before + (stays ? concat("\n#pragma omp ", textOf(i, end), "\n", indent)
                                   : edit.text.value_or(""));
      text += edits.contains(end) ? edits.at(end).after : "";
      i = end;
      continue;
    }
    if (token.isAnnotation() && token.isNot(tok::annot_pragma_loop_hint))
      throw pragmas::Fault{token.getLocation(),
                           "this macro has to be expanded, and its pragma would be lost"};
    std::string own = edit.text ? *edit.text : textOf(i, i);
    if (isGenerated(token) && token.isAtStartOfLine() && !own.empty())
      startLine();
    else if (i > first && !own.empty() && !text.empty() && !llvm::isSpace(text.back()) &&
             (token.isAnnotation() ||
              textOf(i - 1, i).size() > textOf(i - 1, i - 1).size() + textOf(i, i).size()))
      text += ' ';
    text += edit.before + own + edit.after;
  }
  return text;
}

/// Nothing if its text stays as it is.
std::optional<std::string> SourceEditor::rewrite(const Span &span, size_t first,
                                                 size_t last) const {
  bool isExpanded = span.isRewritten;
  bool hasEdits = false;
  for (auto edit = edits.lower_bound(first); edit != edits.upper_bound(last); ++edit) {
    const auto &[before, after, text, isWeak, isSelfEvident] = edit->second;
    hasEdits |= !isWeak;
    isExpanded |= !isWeak && (text || (!before.empty() && edit->first != first) ||
                              (!after.empty() && edit->first != last));
  }
  bool isPragma = startsDirective({sources.getCharacterData(span.begin), 2});
  std::string indent =
      indentAt(isPragma && last + 1 < reading.tokens.size() ? reading.tokens[last + 1].getLocation()
                                                            : span.begin);
  // A pragma may stand further left than the code that goes before it.
  std::string margin =
      isPragma ? llvm::StringRef(indent).substr(indentAt(span.begin).size()).str() : "";
  if (isExpanded) {
    std::string comment =
        edits.contains(first) && edits.at(first).isSelfEvident ? "" : commentFor(span);
    std::string code =
        llvm::StringRef(print(first, last, indent, comment.empty())).rtrim(" \t").str();
    // A comment at the end must not swallow the rest of the line.
    if (!isPragma && llvm::StringRef(code).ends_with("\n"))
      code += indent;
    if (isPragma && llvm::StringRef(code).ends_with("\n"))
      code.pop_back();
    return (comment.empty() && !code.empty() ? margin : comment) +
           (comment.empty() || code.empty() ? "" : "\n" + indent) + code;
  }
  if (!hasEdits)
    return std::nullopt;
  std::string own(sources.getCharacterData(span.begin),
                  span.end.getRawEncoding() - span.begin.getRawEncoding());
  std::string before = edits.contains(first) ? edits.at(first).before : "";
  std::string after = edits.contains(last) ? edits.at(last).after : "";
  if (isPragma && !before.empty())
    before = concat(margin, llvm::StringRef(before).rtrim().str(), "\n", indentAt(span.begin));
  return concat(before, withNewNames(own), isPragma && !after.empty() ? "\n" : "", after);
}

SourceEditor::Replacements SourceEditor::findReplacements() const {
  Replacements all;
  auto add = [&](const Span &span, std::string text, bool isWeak = false) {
    auto [file, offset] = sources.getDecomposedLoc(span.begin);
    all[file][offset] = {sources.getFileOffset(span.end), std::move(text), isWeak};
  };
  std::vector<Span> directives = findDirectiveSpans();
  for (const Span &span : directives)
    if (span.isRewritten)
      add(span, commentFor(span), true);
  for (SourceLocation where : reading.pragmas)
    if (familyAt(where) == "once")
      add(lineAt(where), "", true);
  auto spanAround = [&](const Token &token) {
    Span own = spanOf(token.getLocation());
    auto after = std::ranges::upper_bound(directives, own.begin, std::less(), &Span::begin);
    bool isInside =
        after != directives.begin() &&
        (own.begin < (after - 1)->end ||
         (own.begin == (after - 1)->end && *sources.getCharacterData(own.begin) == '\n'));
    return isInside ? *(after - 1) : own;
  };
  for (size_t first = 0, last = 0; first < reading.tokens.size(); first = last + 1) {
    last = first;
    if (reading.tokens[first].is(tok::eof) || !isUsers(reading.tokens[first].getLocation()))
      continue;
    Span span = spanAround(reading.tokens[first]);
    for (size_t next = first;
         next < reading.tokens.size() && spanAround(reading.tokens[next]).begin == span.begin;
         next = last + 1)
      last = opensDirective(reading.tokens[next]) ? endOfDirective(next) : next;
    if (std::optional<std::string> text = rewrite(span, first, last))
      add(span, std::move(*text));
  }
  return all;
}

void SourceEditor::addRenames(clang::FileID file,
                              std::map<unsigned, Replacement> &replacements) const {
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor.getLangOpts());
  bool isInInclude = false;
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && !renamed.empty();
       lexer.LexFromRawLexer(token)) {
    isInInclude &= !token.isAtStartOfLine();
    llvm::StringRef name = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    isInInclude |= name == "include" || name == "pragma";
    unsigned offset = sources.getFileOffset(token.getLocation());
    auto after = replacements.upper_bound(offset);
    if (!isInInclude && renamed.contains(std::string_view(name)) &&
        (after == replacements.begin() || std::prev(after)->second.end <= offset))
      replacements[offset] = {offset + token.getLength(), name.str() + "_"};
  }
}

/// Whether it, or a header in it, differs from what a compiler would read.
bool SourceEditor::needsCopy(clang::FileID file, Replacements &all, const Files &copied) const {
  addRenames(file, all[file]);
  return llvm::any_of(all[file], [](const auto &each) { return !each.second.isWeak; }) ||
         llvm::any_of(reading.includes, [&](const Reading::Include &include) {
           return sources.getFileID(include.range.getBegin()) == file &&
                  (includeReplacements.contains(include.name) ||
                   (include.contents.isInvalid()
                        ? copied.contains(include.file)
                        : isOwn(include) && needsCopy(include.contents, all, copied)));
         });
}

bool SourceEditor::isOwn(const Reading::Include &include) const {
  return include.contents.isValid() && isUsers(sources.getLocForStartOfFile(include.contents));
}

std::string SourceEditor::renderFile(clang::FileID file, Replacements &all, Files &copied) const {
  addRenames(file, all[file]);
  std::map<unsigned, Replacement> replacements = all[file];
  copied.insert(sources.getFileEntryForID(file));
  for (const Reading::Include &include : reading.includes) {
    if (sources.getFileID(include.range.getBegin()) != file)
      continue;
    // Such a name is relative to a header that is no longer there.
    bool isLost = file != sources.getMainFileID() && !include.isAngled;
    // A guard that is still open lets a header be entered, and then skips all of it.
    bool isSkipped = include.contents.isInvalid() ||
                     (copied.contains(include.file) &&
                      preprocessor.getHeaderSearchInfo().isFileMultipleIncludeGuarded(
                          *sources.getFileEntryRefForID(include.contents)));
    std::optional<std::string> text;
    if (includeReplacements.contains(include.name))
      text = includeReplacements.at(include.name);
    else if (isSkipped && (isLost || copied.contains(include.file)))
      text = "";
    else if (isOwn(include) && (isLost || needsCopy(include.contents, all, copied)))
      text = concat("// From ", include.name, "\n", renderFile(include.contents, all, copied),
                    "// End of ", include.name);
    Span line = lineAt(include.range.getBegin());
    if (text)
      replacements[sources.getFileOffset(line.begin)] = {sources.getFileOffset(line.end), *text};
  }
  std::string result;
  llvm::StringRef text = sources.getBufferData(file);
  unsigned done = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (const auto &[begin, replacement] : replacements)
    if (begin >= done) {
      result += text.slice(done, begin).str() + replacement.text;
      done = replacement.end;
    }
  result += text.substr(done);
  return llvm::StringRef(result).ends_with("\n") ? result : result + "\n";
}

std::string SourceEditor::render() const {
  Replacements all = findReplacements();
  Files copied;
  return renderFile(sources.getMainFileID(), all, copied);
}

} // namespace aclang::frontend::translate
