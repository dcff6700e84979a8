#include "ir/passes/CountLoops.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/FlowGraph.h"
#include "ir/analysis/Jumps.h"

#include <utility>

namespace aclang::ir {
namespace {

/// The assignment that advances the loop: its step, or else the end of its body.
const Assign *incrementOf(const While &loop) {
  if (!loop.step.empty())
    return loop.step.size() == 1 ? loop.step.front().as<Assign>() : nullptr;
  if (loop.body.empty() || exitsOf(loop.body).continues)
    return nullptr;
  return loop.body.back().as<Assign>();
}

std::optional<int64_t> constantStep(const Assign &increment) {
  const Expr &value = increment.value;
  if (!value->is(Op::Add) && !value->is(Op::Sub))
    return std::nullopt;
  auto amount = constantOf(value->operands[1]);
  if (!amount || *amount == 0 || !same(value->operands[0], increment.target))
    return std::nullopt;
  return value->is(Op::Add) ? *amount : -*amount;
}

bool isValueOf(const Expr &expr, const Var &variable) {
  return (expr->is(Op::Cast) && expr->type.isInt() ? expr->operands[0] : expr)->variable ==
         variable;
}

/// `i < a && i < b` is `i < min(a, b)`, if `b` can be computed whatever `a` is.
Expr joinedTest(const Expr &test, const Var &variable, bool upwards) {
  if (!test->is(Op::And))
    return test;
  Expr first = joinedTest(test->operands[0], variable, upwards);
  Expr second = joinedTest(test->operands[1], variable, upwards);
  size_t side = upwards ? 0 : 1;
  if (first->op != second->op || (!first->is(Op::Lt) && !first->is(Op::Le)) ||
      !same(first->operands[side], second->operands[side]) ||
      !isValueOf(first->operands[side], variable) || readsMemory(second) ||
      anyOf(second, [](const Expr &node) { return node->is(Op::Div) || node->is(Op::Rem); }))
    return test;
  const Expr &a = first->operands[1 - side];
  const Expr &b = second->operands[1 - side];
  return upwards ? binary(first->op, first->operands[0], minimum(a, b))
                 : binary(first->op, maximum(a, b), first->operands[1]);
}

/// `i != n` is `i < n` if passing the limit would overflow, and nothing else ends the loop.
Expr orderedTest(const While &loop, const Var &variable, int64_t step) {
  const Expr &test = loop.condition;
  Exits exits = exitsOf(loop.body);
  if (!loop.isAutomatic || !test->is(Op::Ne) || std::abs(step) != 1 || exits.breaks ||
      !exits.labels.empty() || !same(test->operands[0], use(variable)))
    return test;
  const Expr &limit = test->operands[1];
  bool isFixed = !readsMemory(limit) && effectsOf(loop.body).leavesAlone(limit);
  if (!variable->type.isSigned() || !isFixed)
    return test;
  return step > 0 ? lt(use(variable), limit) : lt(limit, use(variable));
}

/// The header of a loop, but for its first value.
std::optional<LoopHeader> matchHeader(const While &loop) {
  const Assign *increment = incrementOf(loop);
  if (increment == nullptr || !increment->target->variable || !increment->target->type.isInt())
    return std::nullopt;
  const Var &variable = increment->target->variable;
  std::optional<int64_t> step = constantStep(*increment);
  if (!step)
    return std::nullopt;
  Expr test = joinedTest(orderedTest(loop, variable, *step), variable, *step > 0);
  if (!test->is(Op::Lt) && !test->is(Op::Le))
    return std::nullopt;
  bool upwards = *step > 0;
  const Expr &limit = test->operands[upwards ? 1 : 0];
  if (!isValueOf(test->operands[upwards ? 0 : 1], variable) || mentions(limit, variable) ||
      limit->type.bits() < variable->type.bits())
    return std::nullopt;
  // Unsigned arithmetic wraps, and only a step of one towards a strict limit cannot pass it.
  bool mayWrap = !variable->type.isSigned() || !limit->type.isSigned();
  if (mayWrap && (std::abs(*step) != 1 || test->is(Op::Le)) && limit->type.bits() < 64)
    return std::nullopt;
  if (mayWrap && !upwards && (*step != -1 || test->is(Op::Le)))
    return std::nullopt;
  return LoopHeader{variable, nullptr, limit, int64(*step), upwards, test->is(Op::Le)};
}

class Counter {
public:
  explicit Counter(Block &body) : addressTaken(effectsOf(body).addressTaken) {
    FlowGraph flow(body);
    walk(body, [&](Stmt &stmt) {
      const auto *loop = stmt.as<While>();
      std::optional<LoopHeader> header = loop != nullptr ? matchHeader(*loop) : std::nullopt;
      if (header && !isEnteredByJump(stmt, body))
        matches.emplace(&stmt, Match{*header, flow.isLiveAfter(stmt, header->variable)});
    });
  }

  void run(Block &block) {
    Block out;
    for (Stmt &stmt : block) {
      forEachBlock(stmt, [&](Block &inner) { run(inner); });
      auto match = matches.find(&stmt);
      if (match == matches.end() || !convert(stmt, match->second, out))
        out.push_back(std::move(stmt));
    }
    // The old storage stays allocated, so that no new statement gets a matched address.
    retired.push_back(std::exchange(block, std::move(out)));
  }

private:
  struct Match {
    LoopHeader header;
    bool isLiveAfter;
  };

  bool isInvariant(const Expr &expr, const Effects &effects) const {
    return !readsMemory(expr) && !anyOf(expr, [&](const Expr &node) {
      return effects.written.contains(node->variable) || addressTaken.contains(node->variable);
    });
  }

  /// What the variable holds when the loop starts, in a form that stays true during the loop.
  Expr firstValue(const Var &variable, const Effects &effects, Block &out) const {
    Expr value;
    if (const auto *assign = out.empty() ? nullptr : out.back().as<Assign>())
      value = assign->target->variable == variable ? assign->value : nullptr;
    if (const auto *decl = out.empty() ? nullptr : out.back().as<Decl>())
      value = decl->variable == variable ? decl->init : nullptr;
    if (value && !mentions(value, variable) && isInvariant(value, effects))
      return value;
    return let(out, variable->name + "_first", use(variable));
  }

  bool convert(Stmt &stmt, const Match &match, Block &out) const {
    While &loop = *stmt.as<While>();
    LoopHeader header = match.header;
    Var original = header.variable;
    Block body = loop.body;
    if (loop.step.empty())
      body.pop_back();
    Effects effects = effectsOf(body);
    if ((original->storage != Storage::Automatic && !loop.isAutomatic) ||
        addressTaken.contains(original) || effects.written.contains(original))
      return false;
    Exits exits = exitsOf(body);
    // A loop that leaves early may have the largest number as its limit, and too many trips to
    // count.
    bool keepsItsHeader =
        isConstant(header.step, 1) && !header.inclusive && header.limit->type == original->type;
    if (!keepsItsHeader && (exits.breaks || exits.returns || !exits.labels.empty()))
      return false;
    bool knowsFinalValue = isInvariant(header.limit, effects);
    if (match.isLiveAfter &&
        (exits.breaks || !exits.labels.empty() || (!knowsFinalValue && !loop.isAutomatic)))
      return false;

    size_t before = out.size();
    header.first = firstValue(original, effects, out);
    // Nothing reads the first value any more, and it would keep the nest from being perfect.
    if (loop.isAutomatic && knowsFinalValue && out.size() == before && out.back().is<Assign>())
      out.pop_back();
    header.variable = makeVariable(original->name, original->type);
    CountedLoop counted = countLoop(header);
    substitute(body, {{original, use(header.variable)}});
    if (match.isLiveAfter && !knowsFinalValue)
      counted.loop.body.emplace_back(
          Assign{use(original), add(use(header.variable), cast(original->type, header.step))});
    append(counted.loop.body, std::move(body));
    counted.loop.isAutomatic = loop.isAutomatic;
    out.emplace_back(std::move(counted.loop), stmt.location);
    if (match.isLiveAfter && knowsFinalValue)
      out.emplace_back(Assign{use(original), counted.finalValue}, stmt.location);
    return true;
  }

  VarSet addressTaken;
  std::map<const Stmt *, Match> matches;
  std::vector<Block> retired;
};

} // namespace

void countLoops(Block &body) { Counter(body).run(body); }

} // namespace aclang::ir
