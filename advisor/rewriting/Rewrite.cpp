#include "advisor/rewriting/Rewrite.h"

#include "advisor/rewriting/Directives.h"

#include <llvm/ADT/STLExtras.h>

namespace aclang::advisor {
namespace {

using frontend::Span;

std::string_view lineBefore(std::string_view text, size_t offset) {
  std::string_view before = text.substr(0, offset);
  return before.substr(before.rfind('\n') + 1);
}

std::string indentAt(const std::string &text, size_t offset) {
  std::string_view line = lineBefore(text, offset);
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

/// What a directive needs before it at this place.
std::string freshLine(const std::string &text, size_t offset) {
  std::string indent = indentAt(text, offset);
  return indent.size() == lineBefore(text, offset).size() ? "" : "\n" + indent;
}

std::string wrap(const std::string &start, const std::vector<std::string> &pieces,
                 const std::string &indent, const std::string &lineEnd) {
  constexpr size_t width = 96;
  std::string text = start;
  size_t column = indent.size() + start.size();
  for (const std::string &piece : pieces) {
    if (column + piece.size() >= width && &piece != &pieces.front()) {
      text += concat(lineEnd, indent, "   ");
      column = indent.size() + 3;
    }
    text += " " + piece;
    column += piece.size() + 1;
  }
  return text;
}

std::string pragma(const Directive &directive, const std::string &indent) {
  return wrap("#pragma omp", directive, indent, " \\\n");
}

std::string conjunction(const std::string &start, std::vector<std::string> terms,
                        const std::string &indent) {
  for (std::string &term : llvm::drop_end(terms))
    term += " &&";
  return wrap(start, terms, indent, "\n");
}

std::string withOwnLineEnds(const std::string &addition, std::string_view text) {
  if (size_t end = text.find('\n'); end == std::string::npos || end == 0 || text[end - 1] != '\r')
    return addition;
  std::string converted;
  for (char each : addition) {
    if (each == '\n' && !converted.ends_with('\r'))
      converted += '\r';
    converted += each;
  }
  return converted;
}

} // namespace

std::string applyEdits(const std::string &text, Span part, const Edits &edits) {
  std::multimap<std::tuple<size_t, bool, size_t>, const Edit &> ordered;
  for (const Edit &edit : edits)
    ordered.emplace(std::tuple(edit.span.begin, edit.span.end > edit.span.begin, ~edit.span.end),
                    edit);
  std::string result;
  size_t done = part.begin;
  const Edit *previous = nullptr;
  for (const Edit &edit : llvm::make_second_range(ordered)) {
    bool isRepeated = previous != nullptr && previous->span.begin == edit.span.begin &&
                      previous->text == edit.text;
    if (edit.span.begin < done || edit.span.end > part.end || isRepeated)
      continue;
    result += text.substr(done, edit.span.begin - done) + withOwnLineEnds(edit.text, text);
    done = edit.span.end;
    previous = &edit;
  }
  return result + text.substr(done, part.end - done);
}

Edits editsFor(const Advice &advice, const Loop &loop, const Variant *variant) {
  const std::string &text = advice.text;
  const frontend::SurveyedLoop &source = loop.source;
  std::string indent = indentAt(text, source.nest.front().header.begin);
  if (variant == nullptr)
    return source.team ? Edits{{source.directive, pragma(hostDirective(loop), indent)}} : Edits();

  std::vector<Directive> directives = loopDirectives(advice, loop, *variant);
  Edits edits = {{source.directive, pragma(directives.front(), indent)}};
  if (variant->shape.isSplit) {
    size_t inner = source.nest[1].header.begin;
    std::string own = indentAt(text, inner);
    edits.push_back({{inner, inner},
                     concat(freshLine(text, inner), pragma(directives.back(), own), "\n", own)});
  }
  if (std::optional<size_t> depth = variant->shape.interchange) {
    Span outer = source.nest[*depth].header;
    Span inner = source.nest[*depth + 1].header;
    edits.push_back({outer, applyEdits(text, inner, {})});
    edits.push_back({inner, applyEdits(text, outer, {})});
  }
  std::vector<std::string> conditions = conditionsOf(advice, loop, *variant);
  if (!needsBranch(variant->shape) || conditions.empty())
    return edits;
  conditions.front().insert(0, "(");
  std::string own = indentAt(text, source.statement.begin);
  return {{source.statement,
           concat(indent.substr(std::min(own.size(), indent.size())),
                  conjunction("if", conditions, indent), ") {\n", own,
                  applyEdits(text, source.statement, edits), "\n", indent, "} else {\n", own,
                  applyEdits(text, source.statement, editsFor(advice, loop, nullptr)), "\n", indent,
                  "}")}};
}

Edits editsFor(const Advice &advice, const Scope &scope) {
  auto [begin, end] = scope.source.statements;
  std::string indent = indentAt(advice.text, begin);
  std::string line = "\n" + indent;
  std::string opening = concat(pragma(dataDirective(advice, scope), indent), line, "{", line);
  std::vector<std::string> conditions = conditionsOf(advice, scope);
  std::string definitions;
  for (const std::string &definition : scope.offload.definitions)
    definitions += definition + line;
  if (!conditions.empty())
    definitions +=
        concat(conjunction(concat("const int ", scopeFlag, " ="), conditions, indent), ";", line);
  if (definitions.empty())
    return {{{begin, begin}, freshLine(advice.text, begin) + opening}, {{end, end}, line + "}"}};
  return {{{begin, begin}, concat("{", line, definitions, opening)},
          {{end, end}, concat(line, "}", line, "}")}};
}

Edits editsAround(const Loop &loop) {
  Edits edits;
  if (loop.source.team)
    edits.push_back(
        {*loop.source.team, loop.source.needsTeam ? "#pragma omp parallel num_threads(1)" : ""});
  for (const auto &[name, end] : loop.source.constants)
    edits.push_back({{end, end}, concat("\n#pragma omp declare target(", name, ")\n")});
  return edits;
}

std::string rewrite(const Advice &advice, const std::map<size_t, const Variant *> &variants) {
  Edits edits;
  std::set<size_t> scopes;
  std::set<size_t> teams;
  for (auto [number, variant] : variants) {
    const Loop &loop = advice.loops[number];
    llvm::append_range(edits, editsAround(loop));
    llvm::append_range(edits, editsFor(advice, loop, variant));
    if (variant->isHoisted && loop.scope && scopes.insert(*loop.scope).second)
      llvm::append_range(edits, editsFor(advice, advice.scopes[*loop.scope]));
    if (loop.source.team)
      teams.insert(loop.source.team->begin);
  }
  for (auto [number, loop] : llvm::enumerate(advice.loops))
    if (!variants.contains(number) && loop.source.team && teams.contains(loop.source.team->begin))
      llvm::append_range(edits, editsFor(advice, loop, nullptr));
  return applyEdits(advice.text, {0, advice.text.size()}, edits);
}

std::string rewriteAsChosen(const Advice &advice) {
  std::map<size_t, const Variant *> variants;
  for (auto [number, loop] : llvm::enumerate(advice.loops))
    if (loop.chosen)
      variants[number] = &loop.variants[*loop.chosen];
  return rewrite(advice, variants);
}

} // namespace aclang::advisor
