#include "advisor/rewriting/Directives.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::advisor {
namespace {

void addConditions(std::vector<std::string> &terms, const Offload &offload,
                   const std::vector<ir::Expr> &conditions) {
  for (const ir::Expr &condition : conditions) {
    std::string term = offload.data.text.of(condition);
    if (term.find("||") != std::string::npos || term.find('?') != std::string::npos)
      term = concat("(", term, ")");
    if (!llvm::is_contained(terms, term))
      terms.push_back(term);
  }
}

/// With no modifier, so that a host which runs it keeps to one thread and to the loops' order.
void addIf(Directive &directive, const std::vector<std::string> &terms) {
  for (auto [number, term] : llvm::enumerate(terms))
    directive.push_back(
        concat(number == 0 ? "if(" : "", term, number + 1 == terms.size() ? ")" : " &&"));
}

void addMaps(Directive &directive, const std::vector<Mapped> &maps) {
  for (std::string_view type : {"to", "from", "tofrom"}) {
    std::vector<std::string> items;
    for (const Mapped &mapped : maps)
      if (type == concat(mapped.isSent ? "to" : "", mapped.isFetched ? "from" : ""))
        items.push_back(mapped.text);
    for (auto [number, item] : llvm::enumerate(items))
      directive.push_back(concat(number == 0 ? concat("map(", type, ": ") : "", item,
                                 number + 1 == items.size() ? ")" : ","));
  }
}

std::vector<Mapped> mapsOf(const Advice &advice, const Loop &loop, const Variant &variant) {
  std::vector<Mapped> maps = loop.offload.maps;
  // With the scope's sections, which are present, so nothing moves.
  if (variant.isHoisted && loop.scope)
    for (Mapped &mapped : maps)
      for (const Mapped &outer : advice.scopes[*loop.scope].offload.maps)
        if (outer.name == mapped.name)
          mapped = {.name = mapped.name, .isFetched = mapped.isFetched, .text = outer.text};
  for (const ir::Var &result : loop.offload.data.results)
    maps.push_back({.isFetched = true, .text = loop.offload.data.text.nameOf(result).text});
  return maps;
}

std::string threadsConstruct(const Shape &shape) {
  // With a chunk of one, stock Clang's code skips iterations in a team of one thread.
  constexpr std::array schedules = {"", " schedule(static, 2)", " schedule(dynamic)"};
  return concat("parallel for", shape.isSimd ? " simd" : "",
                shape.collapse > 1 ? concat(" collapse(", shape.collapse, ")") : "",
                schedules.at(static_cast<size_t>(shape.schedule)));
}

std::string outerConstruct(const Shape &shape) {
  return concat(shape.isOneTeam ? "target" : "target teams distribute",
                shape.isSplit ? "" : " " + threadsConstruct(shape));
}

std::string describeInterchange(const Loop &loop, size_t depth) {
  return concat(loop.source.nest[depth].counter, " and ", loop.source.nest[depth + 1].counter,
                " interchanged");
}

} // namespace

std::vector<std::string> conditionsOf(const Advice &advice, const Scope &scope) {
  std::vector<std::string> terms;
  addConditions(terms, scope.offload, scope.offload.conditions);
  for (size_t number : llvm::make_first_range(scope.source.executions))
    for (const Variant &variant : advice.loops[number].variants)
      if (variant.isHoisted)
        addConditions(terms, advice.loops[number].offload, variant.conditions);
  llvm::append_range(terms, scope.offload.pointerTests);
  return terms;
}

std::vector<std::string> conditionsOf(const Advice &advice, const Loop &loop,
                                      const Variant &variant) {
  std::vector<std::string> terms = loop.requests;
  if (variant.isHoisted && loop.scope) {
    if (!conditionsOf(advice, advice.scopes[*loop.scope]).empty())
      terms.emplace_back(scopeFlag);
    return terms;
  }
  addConditions(terms, loop.offload, loop.offload.conditions);
  addConditions(terms, loop.offload, variant.conditions);
  llvm::append_range(terms, loop.offload.pointerTests);
  return terms;
}

Directive dataDirective(const Advice &advice, const Scope &scope) {
  Directive directive = {"target data"};
  addMaps(directive, scope.offload.maps);
  if (!conditionsOf(advice, scope).empty())
    addIf(directive, {std::string(scopeFlag)});
  return directive;
}

std::vector<Directive> loopDirectives(const Advice &advice, const Loop &loop,
                                      const Variant &variant) {
  const Shape &shape = variant.shape;
  std::vector<Directive> directives = {{outerConstruct(shape)}};
  llvm::append_range(directives.front(), loop.sharing);
  if (shape.isSplit)
    llvm::append_range(directives.emplace_back(Directive{threadsConstruct(shape)}),
                       loop.innerSharing);
  addMaps(directives.front(), mapsOf(advice, loop, variant));
  if (!needsBranch(shape))
    addIf(directives.front(), conditionsOf(advice, loop, variant));
  return directives;
}

Directive hostDirective(const Loop &loop) {
  Directive directive = {loop.source.isSimd ? "parallel for simd" : "parallel for"};
  for (const frontend::SurveyedLoop::Clause &clause : loop.source.clauses)
    if (clause.name != "nowait")
      directive.push_back(clause.text);
  if (loop.source.team)
    llvm::append_range(directive, loop.addedSharing);
  return directive;
}

std::string directivesOf(const Advice &advice, const Loop &loop, const Variant &variant) {
  std::vector<Directive> directives = loopDirectives(advice, loop, variant);
  if (variant.isHoisted && loop.scope)
    directives.insert(directives.begin(), dataDirective(advice, advice.scopes[*loop.scope]));
  std::vector<std::string> lines;
  lines.reserve(directives.size());
  for (const Directive &directive : directives)
    lines.push_back("#pragma omp " + llvm::join(directive, " "));
  const std::optional<size_t> &interchange = variant.shape.interchange;
  return llvm::join(lines, "\n") +
         (interchange ? " // " + describeInterchange(loop, *interchange) : "");
}

std::string describe(const Loop &loop, const Variant &variant) {
  const Shape &shape = variant.shape;
  return concat(variant.isHoisted ? "target data > " : "", outerConstruct(shape),
                shape.isSplit ? " > " + threadsConstruct(shape) : "",
                shape.interchange ? ", with " + describeInterchange(loop, *shape.interchange) : "");
}

} // namespace aclang::advisor
