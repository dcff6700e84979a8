#include "polyhedral/model/Phases.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

namespace aclang::polyhedral {
using namespace ir;

namespace {

constexpr int64_t longestPeriod = 4;

/// `(counter + shift) % period`
struct Phase {
  int64_t shift = 0;
  int64_t period = 0;
};

/// The sum must not be negative, and must not wrap unless the period divides the type's range.
std::optional<Phase> phaseIn(const Expr &expr, const For &loop) {
  if (!expr->is(Op::Rem) && !expr->is(Op::BitAnd))
    return std::nullopt;
  std::optional<int64_t> constant = constantOf(expr->operands[1]);
  if (!constant || *constant < 0 || *constant > longestPeriod)
    return std::nullopt;
  Phase phase{0, *constant + (expr->is(Op::BitAnd) ? 1 : 0)};
  Expr sum = expr->operands[0];
  if ((sum->is(Op::Add) || sum->is(Op::Sub)) && sum->operands[1]->is(Op::Int)) {
    phase.shift = sum->operands[1]->integer;
    if (phase.shift < -longestPeriod || phase.shift > longestPeriod)
      return std::nullopt;
    phase.shift *= sum->is(Op::Add) ? 1 : -1;
    sum = Expr(sum->operands[0]);
  }
  bool isPowerOfTwo = phase.period == 2 || phase.period == 4;
  if (sum->variable != loop.counter || loop.begin->integer + phase.shift < 0 ||
      !(isPowerOfTwo || (phase.period == 3 && expr->is(Op::Rem) && sum->type.isSigned())))
    return std::nullopt;
  return phase;
}

void unroll(For &loop, int64_t period) {
  Var round = makeVariable(loop.counter->name, Type::int64());
  int64_t first = loop.begin->integer;
  Expr end = toInt64(loop.end);
  Block phases;
  for (int64_t number = 0; number < period; ++number) {
    Expr step = plus(times(use(round), period), first + number);
    Block body = cloneWithFreshVariables(loop.body);
    rewrite(body, [&](const Expr &expr) -> Expr {
      if (std::optional<Phase> phase = phaseIn(expr, loop); phase && phase->period == period)
        return integer(expr->type, (first + number + phase->shift) % period);
      return expr->variable == loop.counter ? cast(expr->type, step) : nullptr;
    });
    phases.emplace_back(If{lt(step, end), std::move(body)});
  }
  loop = {round, int64(0), div(plus(end, period - 1 - first), int64(period)), std::move(phases)};
}

} // namespace

void unrollPhases(Block &nest) {
  constexpr int64_t latestStart = 1 << 20;
  Effects effects = effectsOf(nest);
  for (Stmt &stmt : nest) {
    auto *loop = stmt.as<For>();
    if (loop == nullptr || loop->step != 1 || !contains<For>(loop->body) ||
        constantOf(loop->begin).value_or(-1) < 0 || loop->begin->integer > latestStart ||
        !effects.isParameter(loop->end) || !loop->accumulators.empty() || exitsOf(loop->body).any())
      continue;
    // Only a phase that chooses where to store stands in the model's way.
    int64_t period = 0;
    walk(loop->body, [&](const Stmt &inner) {
      for (const Expr &target : targetsOf(inner))
        walk(target, [&](const Expr &expr) {
          if (std::optional<Phase> phase = phaseIn(expr, *loop))
            period = phase->period;
        });
    });
    if (period > 0)
      unroll(*loop, period);
  }
}

} // namespace aclang::polyhedral
