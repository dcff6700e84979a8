#include "polyhedral/schedule/Contraction.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "polyhedral/schedule/Strides.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// Below this a loop does not fill a register block, or repay packing.
constexpr int64_t fewestTrips = 8;

/// The one place that a straight run of assignments updates.
const Access *accumulatorOf(const Statement &statement, bool mayReadLocals = false) {
  auto written = std::ranges::find(statement.accesses, true, &Access::writes);
  if (statement.loops.size() < 3 || written == statement.accesses.end() ||
      !written->place->type.isNumber() || written->place->type.isBool() ||
      (written->isLocal && !written->place->variable) ||
      contains<For, While, Switch>(statement.body))
    return nullptr;
  bool isAlone = std::ranges::all_of(statement.accesses, [&](const Access &access) {
    return same(access.place, written->place) ||
           (!access.writes && (mayReadLocals || !access.isLocal));
  });
  return isAlone ? &*written : nullptr;
}

class Matcher {
public:
  Matcher(const Model &model, const Group &group, size_t statement, const Access &accumulator)
      : model(model), scop(model.scop), group(group), source(scop.statements[statement]),
        effects(effectsOf(source.body)), number(statement), accumulator(accumulator) {}

  std::optional<Contraction> run() {
    if (group.innerLoops(scop, number).empty() || !standsApart())
      return std::nullopt;
    std::optional<Contraction> best;
    double bestScore = 0;
    for (size_t row = 0; row < group.axes.size(); ++row)
      for (size_t column = 0; column < group.axes.size(); ++column) {
        std::optional<Contraction> match = row != column ? matchWith(row, column) : std::nullopt;
        // Long loops first; then columns along which the results lie side by side.
        double score = fullness(row) * fullness(column) * 100 - storeCost(column) +
                       0.01 * static_cast<double>(row + 2 * column);
        if (match && (!best || score > bestScore)) {
          best = std::move(match);
          bestScore = score;
        }
      }
    return best;
  }

private:
  size_t loopOf(size_t axis) const { return group.axes[axis].at(number); }

  double fullness(size_t axis) const {
    constexpr int64_t plenty = 48;
    return static_cast<double>(
               std::min(scop.constantTrips(loopOf(axis)).value_or(plenty), plenty)) /
           plenty;
  }

  double storeCost(size_t axis) const {
    for (size_t statement : group.statements)
      for (const Access &access : scop.statements[statement].accesses)
        if (access.writes && strideOf(scop, access, group.axes[axis].at(statement)) == Stride::Unit)
          return 0;
    return 1;
  }

  bool standsApart() const {
    for (size_t other : group.statements) {
      // A tile keeps one copy of a local for each point, not one for each step of the sum.
      const Statement &neighbour = scop.statements[other];
      for (size_t depth = 0; depth < scop.sharedDepth(other, number); ++depth)
        if (other != number && !group.isAxis(number, source.loops[depth]) &&
            std::ranges::any_of(neighbour.accesses, &Access::isLocal))
          return false;
      // Operands are packed ahead of time.
      for (const Access &store : neighbour.accesses)
        for (const Access &operand : source.accesses)
          if (store.writes && !same(operand.place, accumulator.place) &&
              model.meetings(other, store, number, operand))
            return false;
      for (size_t earlier : group.statements)
        if (earlier < other && earlier <= number && other >= number &&
            model.depends(other, earlier))
          return false;
    }
    return std::ranges::none_of(
        scop.reductions, [&](const Reduction &r) { return effects.mentioned.contains(r.partial); });
  }

  bool usesAny(const Polynomial &polynomial, const std::vector<size_t> &loops) const {
    return std::ranges::any_of(loops, [&](size_t loop) {
      return !polynomial.coefficientOf(scop.loops[loop].atom).isZero();
    });
  }

  /// The sum must run over the same box for every row and column.
  bool hasBoxedSum(const Contraction &match) const {
    std::vector<size_t> moving = match.sumLoops;
    moving.insert(moving.end(), {loopOf(match.rowAxis), loopOf(match.columnAxis)});
    auto boundsUse = [&](size_t loop, const std::vector<size_t> &others) {
      auto uses = [&](const Polynomial &bound) { return usesAny(bound, others); };
      return std::ranges::any_of(scop.loops[loop].lower, uses) ||
             std::ranges::any_of(scop.loops[loop].upper, uses);
    };
    int64_t trips = 1;
    for (size_t loop : source.loops) {
      bool isSummed = std::ranges::count(match.sumLoops, loop) > 0;
      if (boundsUse(loop, isSummed ? moving : match.sumLoops) ||
          (isSummed && mentions(accumulator.place, scop.loops[loop].counter)))
        return false;
      if (isSummed)
        trips = std::min(trips * std::clamp<int64_t>(scop.constantTrips(loop).value_or(fewestTrips),
                                                     0, fewestTrips),
                         fewestTrips);
    }
    for (const Condition &condition : source.conditions)
      for (const Polynomial &compared : condition.compared)
        if (usesAny(compared, match.sumLoops))
          return false;
    return trips >= fewestTrips;
  }

  /// Packing reads every row and column between the first and the last, so none may be missing.
  bool hasNoGaps(const Contraction &match) const {
    for (size_t axis : {match.rowAxis, match.columnAxis})
      if (scop.constantTrips(loopOf(axis)).value_or(fewestTrips) < fewestTrips)
        return false;
    isl::set domain = model.instances(number).coalesce();
    auto stepsByOne = [&](const Polynomial &bound) {
      return std::ranges::all_of(scop.loops, [&](const Loop &loop) {
        return std::abs(bound.coefficientOf(loop.atom).constantTerm()) <= 1;
      });
    };
    for (size_t loop : source.loops)
      if (!std::ranges::all_of(scop.loops[loop].lower, stepsByOne) ||
          !std::ranges::all_of(scop.loops[loop].upper, stepsByOne))
        return false;
    return domain.n_basic_set() == 1 &&
           std::ranges::all_of(source.conditions, [&](const Condition &condition) {
             return std::ranges::all_of(condition.compared, stepsByOne);
           });
  }

  std::optional<Contraction> matchWith(size_t row, size_t column) const {
    Contraction match{number, row, column, group.innerLoops(scop, number), accumulator};
    match.sum = makeVariable("sum", accumulator.place->type);
    if (!hasBoxedSum(match))
      return std::nullopt;
    match.update = source.body;
    bool isSafe = true;
    extractOperands(match.update, match, false, isSafe);
    auto summed = [&](const Var &side, const std::vector<Contraction::Operand> &operands) {
      return std::ranges::any_of(operands, [&](const Contraction::Operand &operand) {
        return mentions(operand.value, side) &&
               std::ranges::any_of(match.sumLoops, [&](size_t loop) {
                 return mentions(operand.value, scop.loops[loop].counter);
               });
      });
    };
    constexpr size_t mostOperands = 3;
    if (!isSafe || !summed(scop.loops[loopOf(row)].counter, match.rowOperands) ||
        !summed(scop.loops[loopOf(column)].counter, match.columnOperands) ||
        std::max(match.rowOperands.size(), match.columnOperands.size()) > mostOperands ||
        !hasNoGaps(match))
      return std::nullopt;
    return match;
  }

  void extractOperands(Block &block, Contraction &match, bool isConditional, bool &isSafe) const {
    for (Stmt &stmt : block) {
      forEachExpr(stmt,
                  [&](Expr &expr) { expr = extractOperands(expr, match, isConditional, isSafe); });
      forEachBlock(stmt, [&](Block &inner) { extractOperands(inner, match, true, isSafe); });
    }
  }

  /// Operands are evaluated ahead of time, and padding makes up extra lanes, so nothing may trap.
  Expr extractOperands(const Expr &expr, Contraction &match, bool isConditional,
                       bool &isSafe) const {
    if (same(expr, accumulator.place))
      return use(match.sum);
    bool onRow = mentions(expr, scop.loops[loopOf(match.rowAxis)].counter);
    bool onColumn = mentions(expr, scop.loops[loopOf(match.columnAxis)].counter);
    bool isComputed = anyOf(expr, [&](const Expr &node) {
      return effects.declared.contains(node->variable) || same(node, accumulator.place);
    });
    bool changes = readsMemory(expr) || std::ranges::any_of(source.loops, [&](size_t loop) {
                     return mentions(expr, scop.loops[loop].counter);
                   });
    if (!isComputed && !changes)
      return expr;
    if (!isComputed && (!onRow || !onColumn) && expr->type.isNumber() && !expr->type.isBool()) {
      auto &operands = onColumn ? match.columnOperands : match.rowOperands;
      auto known =
          std::ranges::find_if(operands, [&](auto &operand) { return same(operand.value, expr); });
      if (known != operands.end())
        return use(known->variable);
      isSafe &= !isConditional;
      return use(operands
                     .emplace_back(
                         Contraction::Operand{expr, makeVariable(onColumn ? "b" : "a", expr->type)})
                     .variable);
    }
    isSafe &= (!expr->isPlace() || (expr->variable && expr->type.isNumber())) &&
              !(expr->type.isInt() && (expr->is(Op::Div) || expr->is(Op::Rem)));
    std::vector<Expr> operands = expr->operands;
    bool chooses = expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
    for (size_t i = 0; i < operands.size() && isSafe; ++i)
      operands[i] =
          extractOperands(operands[i], match, isConditional || (chooses && i > 0), isSafe);
    return rebuild(expr, std::move(operands));
  }

  const Model &model;
  const Scop &scop;
  const Group &group;
  const Statement &source;
  Effects effects;
  size_t number;
  const Access &accumulator;
};

} // namespace

bool mayBeContraction(const Statement &statement) {
  // Locals can be expanded.
  const Access *accumulator = accumulatorOf(statement, true);
  return accumulator != nullptr && std::ranges::count_if(statement.accesses, [&](const Access &a) {
                                     return same(a.place, accumulator->place);
                                   }) > 1;
}

std::optional<Contraction> findContraction(const Model &model, const Group &group) {
  for (size_t statement : group.statements)
    if (const Access *accumulator = accumulatorOf(model.scop.statements[statement]))
      if (auto match = Matcher(model, group, statement, *accumulator).run())
        return match;
  return std::nullopt;
}

} // namespace aclang::polyhedral
