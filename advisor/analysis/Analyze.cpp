#include "advisor/analysis/Analyze.h"

#include "advisor/analysis/Maps.h"
#include "advisor/analysis/Shapes.h"
#include "advisor/analysis/Sharing.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <llvm/ADT/STLExtras.h>

namespace aclang::advisor {
namespace {

[[noreturn]] void refuse(const std::string &cause) { throw ir::UserError({}, cause); }

/// Returns what stopped it, or nothing.
std::string attempt(const std::function<void()> &step) {
  try {
    step();
    return "";
  } catch (const ir::UserError &error) {
    return error.message + (error.location ? concat(" (", error.location.str(), ")") : "");
  } catch (const std::exception &error) {
    return concat("internal error: ", error.what());
  }
}

void analyzeLoop(Loop &loop, const Options &options) {
  loop.offload = inferMaps(loop.source, options);
  if (loop.offload.data.observesThreads)
    refuse("its result depends on how many threads it has");
  findSharing(loop);
  findShapes(loop);
}

/// A `parallel` construct goes whole or not at all.
void keepTeamsWhole(std::vector<Loop> &loops) {
  for (const Loop &stuck : loops)
    for (Loop &other : loops)
      if (!stuck.obstacle.empty() && other.obstacle.empty() && stuck.source.team &&
          other.source.team && stuck.source.team->begin == other.source.team->begin)
        other.obstacle = concat("it shares a 'parallel' construct with the loop at line ",
                                stuck.source.location.line);
}

/// Whether the condition has one value throughout the scope, under the same names.
bool holdsThroughout(const ir::Expr &condition, const Offload &loop, const Offload &scope) {
  ir::Effects effects = ir::effectsOf(scope.data.region.body);
  return !ir::anyOf(condition, [&](const ir::Expr &node) {
    return node->variable && llvm::none_of(scope.data.region.parameters, [&](const ir::Var &each) {
             return !effects.mayChange(each) &&
                    scope.data.text.nameOf(each).text == loop.data.text.nameOf(node->variable).text;
           });
  });
}

Offload offloadOf(const frontend::SurveyedScope &scope, const std::vector<Loop> &loops,
                  const Options &options) {
  for (size_t number : llvm::make_first_range(scope.executions)) {
    const Loop &loop = loops[number];
    std::string other = concat("the loop at line ", loop.source.location.line);
    if (!loop.obstacle.empty() || !loop.requests.empty())
      refuse(other + (loop.obstacle.empty() ? " may run on the host" : " stays on the host"));
    if (!copiedArrays(loop.source).empty())
      refuse(other + " copies an array from the host");
  }
  if (scope.usesClosure)
    refuse("stock Clang loses what a lambda has captured inside one");
  Offload offload = inferMaps(scope, options);
  for (const ir::HostData::Operand &operand : offload.data.operands)
    if (operand.isBesidePointers || (operand.name.isAddress && !operand.name.isArray))
      refuse(concat("the host may use '", operand.name.text, "' between the loops"));
  return offload;
}

void addScope(frontend::SurveyedScope source, Advice &advice, const Options &options) {
  Offload offload;
  std::string obstacle = attempt([&] { offload = offloadOf(source, advice.loops, options); });
  for (size_t number : llvm::make_first_range(source.executions)) {
    Loop &loop = advice.loops[number];
    if (!obstacle.empty()) {
      loop.rejections.push_back({"target data", obstacle});
      continue;
    }
    loop.scope = advice.scopes.size();
    // It moves less, so it goes first, and wins ties.
    auto plain = std::exchange(loop.variants, {});
    for (Variant variant : plain) {
      variant.isHoisted = true;
      if (llvm::all_of(variant.conditions,
                       [&](auto &each) { return holdsThroughout(each, loop.offload, offload); }))
        loop.variants.push_back(std::move(variant));
    }
    llvm::append_range(loop.variants, plain);
  }
  if (obstacle.empty())
    advice.scopes.push_back({std::move(source), std::move(offload)});
}

} // namespace

Advice analyze(frontend::Survey survey, const Options &options) {
  Advice advice{std::move(survey.text)};
  for (frontend::SurveyedLoop &source : survey.loops) {
    Loop &loop = advice.loops.emplace_back(Loop{std::move(source)});
    loop.obstacle = loop.source.obstacle.empty() ? attempt([&] { analyzeLoop(loop, options); })
                                                 : loop.source.obstacle;
  }
  keepTeamsWhole(advice.loops);
  for (frontend::SurveyedScope &scope : survey.scopes)
    addScope(std::move(scope), advice, options);
  for (Loop &loop : advice.loops)
    if (!loop.obstacle.empty()) {
      loop.variants.clear();
      loop.rejections.clear();
    }
  return advice;
}

} // namespace aclang::advisor
