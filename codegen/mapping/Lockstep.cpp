#include "codegen/mapping/Lockstep.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Jumps.h"
#include "ir/analysis/Places.h"

#include <utility>

namespace aclang::codegen {
using namespace ir;

namespace {

/// In elements. With shorter strides, a thread uses each cache line more than once.
constexpr int64_t longStride = 16;

class Lockstepper {
public:
  explicit Lockstepper(const VarSet &addressTaken) : addressTaken(addressTaken) {}

  void run(Block &block) {
    Block out;
    for (Stmt &stmt : block) {
      const auto *counted = stmt.as<For>();
      const auto *uncounted = stmt.as<While>();
      if (contains<Barrier>(stmt))
        forEachBlock(stmt, [&](Block &inner) { run(inner); });
      else if ((counted != nullptr && convert(*counted, out)) ||
               (uncounted != nullptr && convert(*uncounted, out)))
        continue;
      out.push_back(std::move(stmt));
    }
    block = std::move(out);
  }

  VarSet rounds;

private:
  /// A loop with a constant stride has been counted from zero, and starts by scaling its counter.
  bool convert(const For &loop, Block &out) {
    const auto *first = loop.body.empty() ? nullptr : loop.body.front().as<Decl>();
    if (first == nullptr || !isConstant(loop.begin, 0) || loop.counter->type != Type::int64() ||
        loop.end->is(Op::Int) || exitsOf(loop.body).any() ||
        !isInvariant(loop.end, effectsOf(loop.body), addressTaken) ||
        !anyOf(first->init, [&](const Expr &node) {
          return node->is(Op::Mul) && node->operands[0]->variable == loop.counter &&
                 constantOf(node->operands[1]) >= longStride;
        }))
      return false;
    emit(loop, out);
    return true;
  }

  bool convert(const While &loop, Block &out) {
    const auto *step = loop.step.size() == 1 ? loop.step.front().as<Assign>() : nullptr;
    if (step == nullptr || !step->target->variable || !step->value->is(Op::Add) ||
        !step->target->type.isInt() || !loop.condition->is(Op::Lt) || exitsOf(loop.body).any())
      return false;
    const Var &variable = step->target->variable;
    const Expr &stride = step->value->operands[1];
    const Expr &tested = loop.condition->operands[0];
    const Expr &limit = loop.condition->operands[1];
    Effects effects = effectsOf(loop.body);
    if (step->value->operands[0]->variable != variable ||
        !isInvariant(step->target, effects, addressTaken) ||
        !same(tested, cast(limit->type, step->target)) || !limit->type.isInt() ||
        limit->type.bits() < variable->type.bits() ||
        constantOf(stride).value_or(longStride) < longStride)
      return false;
    effects.written.insert(variable);
    if (!isInvariant(stride, effects, addressTaken) || !isInvariant(limit, effects, addressTaken))
      return false;

    // With a stride that is not positive the loop has no trips or no end, unless its counter wraps.
    // Then the loop as it was written does the work.
    bool mayWrap = !limit->type.isSigned();
    if (mayWrap && contains<Label>(loop.body))
      return false;
    Expr advances = lt(int64(0), toInt64(cast(Type::integer(stride->type.bits(), true), stride)));
    Expr end = mayWrap ? select(advances, limit, number(limit->type, 0)) : limit;
    Expr first = firstValue(variable, out);
    Expr positive = let(out, "stride", maximum(toInt64(stride), int64(1)));
    Var own = makeVariable(variable->name, variable->type);
    CountedLoop counted = countLoop({own, first, end, positive});
    Block body = loop.body;
    substitute(body, {{variable, use(own)}});
    append(counted.loop.body, std::move(body));
    emit(counted.loop, out);
    out.emplace_back(Assign{use(variable), counted.finalValue});
    if (mayWrap)
      append(out, cloneWithFreshVariables({loop}));
    return true;
  }

  /// A variable that never changes, so that its value can be recomputed instead of stored.
  static Expr firstValue(const Var &variable, Block &out) {
    Expr *value = nullptr;
    if (auto *decl = out.empty() ? nullptr : out.back().as<Decl>())
      value = decl->variable == variable && decl->init ? &decl->init : nullptr;
    if (auto *assign = out.empty() ? nullptr : out.back().as<Assign>())
      value = assign->target->variable == variable ? &assign->value : nullptr;
    if (value == nullptr)
      return let(out, "first", use(variable));
    Var first = makeVariable("first", variable->type);
    Decl declaration{first, std::exchange(*value, use(first))};
    out.insert(out.end() - 1, std::move(declaration));
    return use(first);
  }

  void emit(For loop, Block &out) {
    Expr most = use(makeVariable("rounds", Type::int64()));
    rounds.insert(most->variable);
    out.emplace_back(Decl{most->variable, int64(0)});
    Expr trips = let(out, "trips", loop.end);
    append(out, {Assign{most, maximum(most, trips)}, Barrier{}});
    out.emplace_back(For{loop.counter,
                         int64(0),
                         most,
                         {If{lt(use(loop.counter), trips), std::move(loop.body)}, Barrier{}}});
  }

  const VarSet &addressTaken;
};

} // namespace

bool mayHoldLock(const Block &body) {
  bool found = contains<Call>(body);
  walk(body, [&](const Stmt &stmt) { found |= stmt.is<While>() && contains<Atomic>(stmt); });
  return found;
}

VarSet strideInLockstep(Block &body, const VarSet &addressTaken) {
  Lockstepper lockstepper(addressTaken);
  if (!mayHoldLock(body))
    lockstepper.run(body);
  return std::move(lockstepper.rounds);
}

} // namespace aclang::codegen
