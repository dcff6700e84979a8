#include "advisor/Choose.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace aclang::advisor {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

struct Choice {
  std::optional<size_t> variant;
  double seconds = never;
};

double secondsOf(const Timing &time) { return time.measured().value_or(time.predicted.seconds); }

std::optional<size_t> pickedRank(const Loop &loop, const Options &options) {
  std::optional<size_t> rank;
  for (const Pick &pick : options.picks)
    if (pick.line == loop.source.location.line || (!pick.line && !rank))
      rank = pick.rank;
  if (rank > loop.variants.size())
    throw ir::UserError(loop.source.location,
                        concat("this loop has ", loop.variants.size(),
                               " variants, so there is no number ", rank.value_or(0)));
  return rank;
}

Choice bestOf(const Loop &loop, bool isHoisted, const Options &options) {
  std::optional<size_t> rank = pickedRank(loop, options);
  Choice best;
  for (auto [number, variant] : llvm::enumerate(loop.variants))
    if (variant.isHoisted == isHoisted && (rank ? rank == number + 1 : variant.fault.empty()) &&
        secondsOf(variant.time) < best.seconds)
      best = {number, secondsOf(variant.time)};
  bool mayStay = rank ? rank == 0 : options.allowsHost || !best.variant;
  if (!isHoisted && mayStay && secondsOf(loop.onHost) < best.seconds)
    best = {std::nullopt, secondsOf(loop.onHost)};
  return best;
}

void chooseInScope(const Scope &scope, std::vector<Loop> &loops, const Options &options) {
  auto total = [&](bool isHoisted) {
    double seconds = 0;
    for (auto [number, executions] : scope.source.executions)
      seconds += executions * bestOf(loops[number], isHoisted, options).seconds;
    return seconds;
  };
  bool isHoisted = total(true) <= total(false);
  if (total(isHoisted) == never)
    throw ir::UserError(loops[scope.source.executions.begin()->first].source.location,
                        "this loop shares a 'target data' with others, so --variant must choose "
                        "that for all of them or for none");
  for (size_t number : llvm::make_first_range(scope.source.executions))
    loops[number].chosen = bestOf(loops[number], isHoisted, options).variant;
}

} // namespace

void choose(Advice &advice, const Options &options) {
  for (const Pick &pick : options.picks)
    if (pick.line && llvm::none_of(advice.loops, [&](const Loop &loop) {
          return loop.obstacle.empty() && loop.source.location.line == pick.line;
        }))
      throw ir::UserError(
          {}, concat("--variant names line ", *pick.line, ", where no loop has variants"));
  for (Loop &loop : advice.loops)
    if (loop.obstacle.empty() && !loop.scope)
      loop.chosen = bestOf(loop, false, options).variant;
  for (const Scope &scope : advice.scopes)
    chooseInScope(scope, advice.loops, options);
}

} // namespace aclang::advisor
