#include "polyhedral/model/FlatLoops.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// The counters here are never negative, so widening keeps their value.
bool divides(const Expr &expr, const Var &counter) {
  if (!expr->is(Op::Div) && !expr->is(Op::Rem))
    return false;
  Expr dividend = expr->operands[0];
  while (dividend->is(Op::Cast) && dividend->type.isInt() &&
         dividend->type.bits() >= dividend->operands[0]->type.bits())
    dividend = Expr(dividend->operands[0]);
  return dividend->variable == counter;
}

bool isMultipleOf(const Expr &expr, int64_t divisor) {
  if (expr->is(Op::Mul) || expr->is(Op::Cast))
    return std::ranges::any_of(expr->operands,
                               [&](const Expr &factor) { return isMultipleOf(factor, divisor); });
  return expr->is(Op::Int) && divisor > 1 && expr->integer % divisor == 0;
}

size_t sizeOf(const Expr &expr) {
  size_t nodes = 0;
  walk(expr, [&](const Expr &) { ++nodes; });
  return nodes;
}

std::vector<Expr> divisionsIn(const For &loop, const Effects &effects) {
  std::vector<Expr> divisions;
  walkExprs(loop.body, [&](const Expr &expr) {
    if (divides(expr, loop.counter) && effects.isParameter(expr->operands[1]))
      divisions.push_back(expr);
  });
  return divisions;
}

/// The divisor that seems to be the length of a row, or null.
Expr findRowLength(const For &loop, const Effects &effects) {
  if (loop.step != 1 || !isConstant(loop.begin, 0) || !effects.isParameter(loop.end) ||
      exitsOf(loop.body).any())
    return nullptr;
  std::vector<Expr> divisions = divisionsIn(loop, effects);
  if (std::ranges::none_of(divisions, [](const Expr &each) { return each->is(Op::Div); }))
    return nullptr;
  // The vectorizer also frees a row of `(k + shift) % n`, which would be left here.
  if (containsExpr(loop.body, [&](const Expr &expr) {
        return (expr->is(Op::Div) || expr->is(Op::Rem)) && !expr->operands[1]->is(Op::Int) &&
               expr->type.isInt() && mentions(expr->operands[0], loop.counter) &&
               (expr->operands[0]->is(Op::Add) || expr->operands[0]->is(Op::Sub));
      }))
    return nullptr;
  // A remainder that is divided again is that of a plane.
  auto isDividedAgain = [&](const Expr &division) {
    return division->is(Op::Rem) && containsExpr(loop.body, [&](const Expr &expr) {
             return expr->is(Op::Div) && same(expr->operands[0], division);
           });
  };
  Expr best = std::ranges::min(divisions, {}, [&](const Expr &each) {
    return std::tuple(!each->is(Op::Rem), isDividedAgain(each), sizeOf(each->operands[1]),
                      constantOf(each->operands[1]));
  });
  // With no remainder, `k / n` more likely names a group. So does a constant that leaves some over.
  const Expr &length = best->operands[1];
  if ((best->is(Op::Div) && !contains<For>(loop.body)) ||
      (length->is(Op::Int) && !isMultipleOf(loop.end, length->integer)))
    return nullptr;
  return length;
}

class Splitter {
public:
  explicit Splitter(Nest &nest) : nest(nest), effects(effectsOf(nest.body)) {}

  void run(Block &block) {
    for (Stmt &stmt : block) {
      for (auto *loop = stmt.as<For>(); loop != nullptr && splits < mostSplits; ++splits) {
        Expr length = findRowLength(*loop, effects);
        if (!length)
          break;
        split(*loop, toInt64(length));
        effects = effectsOf(nest.body);
      }
      forEachBlock(stmt, [&](Block &inner) { run(inner); });
    }
  }

  Expr condition = boolean(true);

private:
  static constexpr int mostSplits = 16;

  /// How many rows fill `total` exactly.
  Expr rowsIn(const Expr &total, const Expr &length, int64_t least) {
    Expr whole = toInt64(total);
    Expr divisor = maximum(length, int64(1));
    condition = both(condition, both(both(le(int64(least), whole), le(int64(1), length)),
                                     eq(rem(whole, divisor), int64(0))));
    // The other factor keeps its name, by which subscripts may know it.
    for (size_t i = 0; total->is(Op::Mul) && total->type.isSigned() && i < 2; ++i)
      if (same(toInt64(total->operands[i]), length))
        return toInt64(total->operands[1 - i]);
    for (const Stmt &known : nest.setup)
      if (same(known.as<Decl>()->init, div(whole, divisor)))
        return use(known.as<Decl>()->variable);
    return let(nest.setup, "rows", div(whole, divisor));
  }

  void split(For &loop, const Expr &length) {
    Var row = makeVariable(loop.counter->name + "_row", Type::int64());
    Var column = makeVariable(loop.counter->name + "_column", Type::int64());
    Block body = std::move(loop.body);
    ExprRule rule = [&](const Expr &expr) -> Expr {
      if (expr->variable == loop.counter)
        return cast(expr->type, add(mul(use(row), length), use(column)));
      if (!expr->is(Op::Div) && !expr->is(Op::Rem))
        return nullptr;
      const Expr &divisor = expr->operands[1];
      if (!effects.isParameter(divisor))
        return nullptr;
      bool isRow = same(toInt64(divisor), length);
      if (divides(expr, loop.counter))
        return cast(expr->type, isRow ? use(expr->is(Op::Div) ? row : column)
                                      : inPlanes(expr, row, column, length));
      // `k % plane / n` and `k % plane % n`.
      const Expr &inner = expr->operands[0];
      if (!isRow || !inner->is(Op::Rem) || !divides(inner, loop.counter) ||
          !effects.isParameter(inner->operands[1]))
        return nullptr;
      Expr rows = rowsIn(inner->operands[1], length, 1);
      return cast(expr->type, expr->is(Op::Div) ? rem(use(row), rows) : use(column));
    };
    rewrite(body, rule);
    // A later split must see that what is divided is the counter itself.
    for (const Var &counter : {row, column})
      rewrite(body, [&](const Expr &expr) -> Expr {
        if ((!expr->is(Op::Div) && !expr->is(Op::Rem)) || !effects.isParameter(expr->operands[1]) ||
            !same(expr->operands[0], cast(expr->type, use(counter))) ||
            expr->type.bits() < loop.counter->type.bits())
          return nullptr;
        condition = both(condition, le(int64(1), toInt64(expr->operands[1])));
        return cast(expr->type, binary(expr->op, use(counter), toInt64(expr->operands[1])));
      });
    For columns{column, int64(0), length, std::move(body)};
    columns.accumulators = loop.accumulators;
    loop.end = rowsIn(loop.end, length, 0);
    loop.counter = row;
    loop.begin = int64(0);
    loop.body = {std::move(columns)};
  }

  /// A division of the flat counter by a whole number of rows.
  Expr inPlanes(const Expr &division, const Var &row, const Var &column, const Expr &length) {
    Expr rows = rowsIn(division->operands[1], length, 1);
    return division->is(Op::Div) ? div(use(row), rows)
                                 : add(mul(rem(use(row), rows), length), use(column));
  }

  Nest &nest;
  Effects effects;
  int splits = 0;
};

} // namespace

bool isFlat(const For &loop) { return findRowLength(loop, effectsOf(Stmt(loop))) != nullptr; }

Expr splitFlatLoops(Nest &nest) {
  Splitter splitter(nest);
  splitter.run(nest.body);
  return splitter.condition;
}

} // namespace aclang::polyhedral
