#include "polyhedral/parallel/LaunchCost.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// In statements. A launch takes as long as one core does for thousands of them, and the more
/// compute units a device has, the slower each of them tends to be.
constexpr int64_t launchCostTimesUnits = 8192;
constexpr int64_t leastLaunchCost = 64;

class Estimator {
public:
  explicit Estimator(const Stmt &loop) : effects(effectsOf(loop)) {}

  /// The most statements that one workshare in here runs.
  Expr largestWorkshare(const Stmt &stmt) {
    if (const auto *workshare = stmt.as<Workshare>())
      return workOf(workshare->body);
    if (const auto *loop = stmt.as<For>())
      noteMiddle(*loop);
    Expr largest = int64(0);
    forEachBlock(stmt, [&](const Block &block) {
      for (const Stmt &inner : block)
        if (contains<Workshare>(inner)) {
          Expr work = largestWorkshare(inner);
          largest = isConstant(largest, 0) ? work : maximum(largest, work);
        }
    });
    return largest;
  }

private:
  void noteMiddle(const For &loop) {
    Expr middle = add(toInt64(loop.begin), div(tripCount(loop), int64(2)));
    middles[loop.counter] = cast(loop.counter->type, substitute(middle, middles));
  }

  Expr workOf(const Block &block) {
    Expr work = int64(0);
    for (const Stmt &stmt : block) {
      Expr own = int64(stmt.is<For>() ? 0 : (stmt.is<While, Call>() ? launchCostTimesUnits : 1));
      const auto *loop = stmt.as<For>();
      if (loop != nullptr)
        noteMiddle(*loop);
      forEachBlock(stmt, [&](const Block &inner) { own = add(own, workOf(inner)); });
      if (loop != nullptr) {
        Expr trips = substitute(tripCount(*loop), middles);
        own = mul(own, effects.isParameter(trips) ? trips : int64(launchCostTimesUnits));
      }
      work = minimum(add(work, own), int64(launchCostTimesUnits));
    }
    return work;
  }

  Effects effects;
  Substitution middles;
};

} // namespace

Expr paysForLaunches(const Stmt &loop) {
  Expr work = Estimator(loop).largestWorkshare(loop);
  if (std::optional<int64_t> known = constantOf(work);
      known && (*known < leastLaunchCost || *known >= launchCostTimesUnits / 2))
    return boolean(*known >= leastLaunchCost);
  return le(maximum(div(int64(launchCostTimesUnits), maximum(query(Op::ComputeUnits), int64(2))),
                    int64(leastLaunchCost)),
            work);
}

} // namespace aclang::polyhedral
