#include "polyhedral/vector/SplitRows.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// Shorter rows would hardly fill a vector.
constexpr int64_t shortestRow = 16;

class RowSplitter {
public:
  explicit RowSplitter(const For &loop) : loop(loop), effects(effectsOf(loop.body)) {}

  std::optional<Block> run() {
    For row = loop;
    rewrite(row.body, [&](const Expr &expr) { return replace(expr); });
    if (divisions.empty())
      return std::nullopt;
    row.begin = start;
    row.end = let(perRow, "row_end", cast(start->type, add(toInt64(start), length)));
    Assign advance{start, row.end};
    perRow.emplace_back(std::move(row));
    perRow.emplace_back(std::move(advance));
    return Block{Decl{start->variable, loop.begin}, While{lt(start, loop.end), std::move(perRow)}};
  }

private:
  struct Division {
    Expr dividend, divisor, quotient, remainder;
  };

  /// The loop may not evaluate it at all, so it must be harmless too.
  bool isInvariant(const Expr &expr) const {
    return effects.leavesAlone(expr) && !readsMemory(expr) && !anyOf(expr, [&](const Expr &node) {
             return node->variable == loop.counter || node->is(Op::Div) || node->is(Op::Rem);
           });
  }

  /// Whether the value grows by one with the counter. If `mayWrap`, modulo the range of its type.
  bool followsCounter(const Expr &expr, bool mayWrap) const {
    const std::vector<Expr> &in = expr->operands;
    if (expr->variable || !expr->type.isInt())
      return expr->variable == loop.counter;
    if (expr->is(Op::Cast) && in[0]->type.isInt()) {
      bool widens = expr->type.bits() > in[0]->type.bits();
      bool keepsValue = widens && (expr->type.isSigned() || !in[0]->type.isSigned());
      return (mayWrap || keepsValue) && followsCounter(in[0], !widens);
    }
    if ((!expr->is(Op::Add) && !expr->is(Op::Sub)) || (!mayWrap && !expr->type.isSigned()))
      return false;
    return (isInvariant(in[1]) && followsCounter(in[0], mayWrap)) ||
           (expr->is(Op::Add) && isInvariant(in[0]) && followsCounter(in[1], mayWrap));
  }

  Expr replace(const Expr &expr) {
    if ((!expr->is(Op::Div) && !expr->is(Op::Rem)) || !expr->type.isInt() || expr->type.bits() < 32)
      return nullptr;
    const Expr &dividend = expr->operands[0];
    const Expr &divisor = expr->operands[1];
    if (!isInvariant(divisor) || constantOf(divisor).value_or(shortestRow) < shortestRow ||
        !followsCounter(dividend, true))
      return nullptr;
    auto found = std::ranges::find_if(divisions, [&](const Division &known) {
      return same(known.dividend, dividend) && same(known.divisor, divisor);
    });
    const Division &division =
        found != divisions.end() ? *found : divisions.emplace_back(declare(dividend, divisor));
    if (expr->is(Op::Div))
      return division.quotient;
    return add(division.remainder, cast(expr->type, sub(use(loop.counter), start)));
  }

  Division declare(const Expr &dividend, const Expr &divisor) {
    const Type &type = dividend->type;
    Expr zero = integer(type, 0);
    Expr largest = integer(type, static_cast<int64_t>(~uint64_t{0} >> (65 - type.bits())));
    Expr first = let(perRow, "dividend", substitute(dividend, {{loop.counter, start}}));
    Expr quotient = let(perRow, "quotient", select(eq(divisor, zero), zero, div(first, divisor)));
    Expr remainder = let(perRow, "remainder", sub(first, mul(quotient, divisor)));
    // With odd signs, or close to wrapping, each iteration is a row.
    Expr isOrdinary = both(both(le(zero, first), both(lt(zero, divisor), le(divisor, largest))),
                           le(first, sub(largest, divisor)));
    length = minimum(length, select(isOrdinary, toInt64(sub(divisor, remainder)), int64(1)));
    return {dividend, divisor, quotient, remainder};
  }

  const For &loop;
  Effects effects;
  Expr start = use(makeVariable("row_start", loop.counter->type));
  Expr length = sub(toInt64(loop.end), toInt64(start));
  Block perRow;
  std::vector<Division> divisions;
};

} // namespace

std::optional<Block> splitRows(const For &loop) { return RowSplitter(loop).run(); }

} // namespace aclang::polyhedral
