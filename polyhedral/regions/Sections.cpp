#include "polyhedral/regions/Sections.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "polyhedral/regions/Conditions.h"
#include "polyhedral/regions/Extents.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// The terms of `value` that are nearest to a multiple of one term, divided by that.
Polynomial nearestQuotient(const Polynomial &value, const Polynomial &divisor) {
  const auto &[factors, scale] = *divisor.terms().begin();
  Polynomial quotient;
  for (const auto &[monomial, coefficient] : value.terms())
    if (std::ranges::includes(monomial, factors)) {
      Polynomial::Monomial rest;
      std::ranges::set_difference(monomial, factors, std::back_inserter(rest));
      quotient = quotient +
                 Polynomial(rest, (coefficient + (coefficient < 0 ? -scale : scale) / 2) / scale);
    }
  return quotient;
}

bool isMostlyPositive(const Polynomial &value) {
  return std::ranges::max_element(value.terms(), {}, [](const auto &term) {
           return term.first.size();
         })->second > 0;
}

class SectionWriter {
public:
  SectionWriter(const Extent &extent, bool hasRows) : extent(extent), hasRows(hasRows) {}

  Section run(const Expr &elementBytes) {
    assumeAllIsTouched();
    element = conditions.read(elementBytes);
    if (element.terms().size() != 1)
      throw NotModelled("the length of its rows is a sum");
    Expr first = bound(extent.begin, Op::Min);
    Expr last = bound(extent.end, Op::Max);
    section.first = first;
    section.count = conditions.write(conditions.read(sub(last, first)));
    section.assumptions = conditions.list(section.needs);
    return section;
  }

private:
  void assumeAllIsTouched() {
    std::vector<Expr> tests;
    walk(extent.begin, [&](const Expr &node) {
      if (node->is(Op::Select) && isConstant(node->operands[2], farAway))
        tests.push_back(node->operands[0]);
    });
    for (const Expr &test : tests)
      conditions.add(test);
    for (const Expr &candidate : conditions.list())
      if (std::ranges::all_of(tests,
                              [&](const Expr &test) {
                                Conditions alone;
                                alone.add(test);
                                return alone.imply(candidate);
                              }) &&
          !hasCertainPart(extent.begin))
        section.needs.push_back(candidate);
    // Strides are seldom negative.
    for (const Expr &edge : {extent.begin, extent.end})
      walk(edge, [&](const Expr &node) {
        if (const Expr test = node->is(Op::Select) ? node->operands[0] : nullptr;
            test && test->is(Op::Le) && isConstant(test->operands[0], 0))
          if (Polynomial stride = conditions.read(test->operands[1]);
              stride.terms().size() == 1 && isMostlyPositive(stride))
            conditions.addNotNegative(stride);
      });
  }

  /// Whether some access happens whatever the parameters are.
  static bool hasCertainPart(const Expr &begin) {
    if (begin->is(Op::Min) || begin->is(Op::Max))
      return std::ranges::any_of(begin->operands, hasCertainPart);
    return !begin->is(Op::Select) || !isConstant(begin->operands[2], farAway);
  }

  /// The first element for Min, and the one past the last for Max.
  Expr bound(const Expr &bytes, Op side) {
    if (bytes->is(Op::Min) || bytes->is(Op::Max))
      return conditions.write(conditions.read(
          binary(bytes->op, bound(bytes->operands[0], side), bound(bytes->operands[1], side))));
    Polynomial value = conditions.read(bytes);
    Polynomial whole = nearestQuotient(value, element);
    Polynomial rest = value - whole * element;
    if (rest.isZero())
      return conditions.write(whole);
    section.isTight = false;
    if (!hasRows && !rest.isConstant())
      throw NotModelled("it does not step by whole elements");
    if (!isMostlyPositive(rest)) {
      whole = whole - 1;
      rest = rest + element;
    }
    conditions.addNotNegative(side == Op::Min ? rest : rest - 1);
    conditions.addNotNegative(side == Op::Min ? element - rest - 1 : element - rest);
    return conditions.write(side == Op::Min ? whole : whole + 1);
  }

  const Extent &extent;
  bool hasRows;
  Conditions conditions;
  Polynomial element;
  Section section{.isTight = true};
};

} // namespace

std::optional<Section> sectionOf(const Extent &extent, const Expr &elementBytes, bool hasRows) {
  try {
    return extent.begin && elementBytes
               ? std::optional(SectionWriter(extent, hasRows).run(elementBytes))
               : std::nullopt;
  } catch (const NotModelled &) {
    return std::nullopt;
  }
}

} // namespace aclang::polyhedral
