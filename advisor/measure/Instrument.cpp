#include "advisor/measure/Instrument.h"

#include "advisor/rewriting/Rewrite.h"

#include <llvm/ADT/STLExtras.h>

#include <iomanip>

namespace aclang::advisor {
namespace {

constexpr const char *declarations = R"(#ifdef __cplusplus
extern "C" {
#endif
int aclang_choice(int);
double aclang_clock(void);
void aclang_charge(int, double);
#ifdef __cplusplus
}
#endif
)";

/// Makes the next line count as the one that holds this offset.
std::string lineMark(const Advice &advice, size_t offset) {
  return concat("\n#line ", llvm::count(std::string_view(advice.text).substr(0, offset), '\n') + 1,
                "\n");
}

std::string timed(size_t slot, const std::string &code) {
  return concat("{ const double aclang_start = aclang_clock();\n", code, "\naclang_charge(", slot,
                ", aclang_start); }");
}

std::string textOf(const Advice &advice, frontend::Span span, const Edits &edits) {
  return lineMark(advice, span.begin) + applyEdits(advice.text, span, edits) + "\n";
}

/// The profile must name the loop's line, also where a test comes before the directive.
std::string textOf(const Advice &advice, const Loop &loop, const Variant &variant) {
  frontend::Span span = loop.source.statement;
  std::string text = textOf(advice, span, editsFor(advice, loop, &variant));
  return text.insert(text.find("#pragma omp target"),
                     lineMark(advice, loop.source.directive.begin));
}

Edit dispatch(const Advice &advice, size_t number, bool isHoisted) {
  const Loop &loop = advice.loops[number];
  frontend::Span span = loop.source.statement;
  std::string code;
  for (auto [index, variant] : llvm::enumerate(loop.variants))
    if (variant.isHoisted == isHoisted)
      code += concat("if (aclang_choice_", number, " == ", index + 1, ") {",
                     textOf(advice, loop, variant), "} else ");
  code += concat("{", isHoisted ? "" : textOf(advice, span, editsFor(advice, loop, nullptr)), "}");
  if (!isHoisted)
    code = timed(number, concat("const int aclang_choice_", number, " = aclang_choice(", number,
                                ");\n", code));
  return {span, code + lineMark(advice, span.end)};
}

/// No call stands inside its `target data`, since one would change how that is compiled.
Edit dispatchScope(const Advice &advice, const Scope &scope, size_t slot, const Edits &others) {
  frontend::Span span = scope.source.statements;
  Edits hoisted = editsFor(advice, scope);
  std::string choices;
  for (size_t number : llvm::make_first_range(scope.source.executions)) {
    llvm::append_range(hoisted, editsAround(advice.loops[number]));
    hoisted.push_back(dispatch(advice, number, true));
    choices += concat("const int aclang_choice_", number, " = aclang_choice(", number, ");\n");
  }
  return {span, concat("if (aclang_choice(", slot, ")) ",
                       timed(slot, choices + textOf(advice, span, hoisted)), " else {",
                       textOf(advice, span, others), "}", lineMark(advice, span.end))};
}

std::string finish(const Advice &advice, const std::string &path, const Edits &edits) {
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  size_t begin = advice.text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  return concat(declarations, "#line 1 ", std::quoted(path), "\n",
                applyEdits(advice.text, {begin, advice.text.size()}, edits));
}

} // namespace

std::string timedOriginal(const Advice &advice, const std::string &path) {
  Edits edits;
  for (auto [number, loop] : llvm::enumerate(advice.loops))
    if (frontend::Span span = loop.source.statement; loop.obstacle.empty())
      edits.push_back({span, timed(number, textOf(advice, span, {})) + lineMark(advice, span.end)});
  return finish(advice, path, edits);
}

std::string timedVariants(const Advice &advice, const std::string &path) {
  Edits edits;
  for (auto [number, loop] : llvm::enumerate(advice.loops))
    if (loop.obstacle.empty()) {
      llvm::append_range(edits, editsAround(loop));
      edits.push_back(dispatch(advice, number, false));
    }
  Edits scopes;
  for (auto [number, scope] : llvm::enumerate(advice.scopes))
    scopes.push_back(dispatchScope(advice, scope, advice.loops.size() + number, edits));
  llvm::append_range(scopes, edits);
  return finish(advice, path, scopes);
}

} // namespace aclang::advisor
