#include "polyhedral/regions/Extents.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "polyhedral/emit/IslToIr.h"
#include "polyhedral/model/Conflicts.h"
#include "polyhedral/model/Guards.h"
#include "polyhedral/regions/Family.h"
#include "polyhedral/regions/Overwrites.h"
#include "polyhedral/regions/RegionAccesses.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

class ExtentFinder {
public:
  explicit ExtentFinder(const Accesses &accesses)
      : accesses(accesses), scop(accesses.scop), model(context, scop) {}

  Extent run(const Var &base, Gaps gaps) const {
    std::vector<size_t> statements = accesses.through(base);
    std::erase_if(statements, [&](size_t s) { return accesses.sites[s].followsWrite; });
    for (size_t statement : statements)
      requireExactModel(statement);
    Extent extent;
    for (auto [statement, spread] : lowestOfEachKind(statements)) {
      Family family = familyOf(model, statement, Reading::OneForEachStride);
      if (family.touched.is_empty())
        continue;
      auto [begin, end] = bytesOf(family);
      // Either reading covers what is touched, so what they have in common does too.
      if (Family other = familyOf(model, statement, Reading::JoinedIfAlike);
          other.strides != family.strides) {
        auto [otherBegin, otherEnd] = bytesOf(other);
        begin = maximum(begin, otherBegin);
        end = minimum(end, otherEnd);
      }
      end = plus(end, spread);
      extent.begin = extent.begin ? minimum(extent.begin, begin) : begin;
      extent.end = extent.end ? maximum(extent.end, end) : end;
    }
    if (!extent.begin)
      return {int64(0), int64(0)};
    if (std::optional<std::vector<Expr>> conditions = conditionsToFill(statements)) {
      extent.isFilled = conditions->empty();
      for (const Expr &each : *conditions)
        extent.isFilledIf = extent.isFilledIf ? both(extent.isFilledIf, each) : each;
    }
    extent.isCertain =
        std::ranges::all_of(statements, [&](size_t s) { return accesses.sites[s].isCertain; });
    if (gaps == Gaps::Found && !extent.isFilled && !accesses.followsOtherPointers)
      extent.overwritten = findOverwritten(accesses, model, statements);
    return extent;
  }

private:
  /// Of the accesses that run together and differ by a constant, the lowest, and how far the
  /// highest is from it.
  std::vector<std::pair<size_t, int64_t>>
  lowestOfEachKind(const std::vector<size_t> &statements) const {
    using Kind = std::tuple<std::string, std::map<Polynomial::Monomial, int64_t>, uint64_t>;
    std::map<Kind, std::map<int64_t, size_t>> kinds;
    for (size_t statement : statements) {
      const Access &access = accesses.access(statement);
      int64_t shift = access.offset.constantTerm();
      kinds[{model.constraints(statement), (access.offset - shift).terms(),
             access.place->type.size()}][shift] = statement;
    }
    std::vector<std::pair<size_t, int64_t>> lowest;
    lowest.reserve(kinds.size());
    for (const auto &[kind, byShift] : kinds)
      lowest.emplace_back(byShift.begin()->second,
                          byShift.rbegin()->first - byShift.begin()->first);
    return lowest;
  }

  /// Under which they write every byte before they read it.
  std::optional<std::vector<Expr>> conditionsToFill(const std::vector<size_t> &statements) const {
    constexpr size_t mostToFill = 32;
    auto firstRead =
        std::ranges::find_if(statements, [&](size_t s) { return !accesses.access(s).writes; });
    if (statements.size() > mostToFill || firstRead == statements.begin())
      return std::nullopt;
    std::optional<Family> all;
    isl::set filled;
    for (size_t statement : statements) {
      Family family = familyOf(model, statement, Reading::OneForEachStride);
      if (family.touched.is_empty())
        continue;
      if (!all) {
        all = family;
        filled = isl::set::empty(family.touched.space());
      }
      if (all->origin != family.origin || all->strides != family.strides ||
          all->size != family.size)
        return std::nullopt;
      all->touched = all->touched.unite(family.touched).coalesce();
      if (accesses.access(statement).writes && accesses.sites[statement].isCertain &&
          (firstRead == statements.end() || endsBefore(statement, *firstRead)))
        filled = filled.unite(family.touched).coalesce();
    }
    return all && all->touched.is_subset(filled) ? conditionsToBeDense(*all) : std::nullopt;
  }

  bool endsBefore(size_t first, size_t second) const {
    const std::vector<size_t> &a = scop.statements[first].loops;
    const std::vector<size_t> &b = scop.statements[second].loops;
    return first < second && (a.empty() || b.empty() || a.front() != b.front());
  }

  void requireExactModel(size_t statement) const {
    const Site &site = accesses.sites[statement];
    const Polynomial &offset = accesses.access(statement).offset;
    const std::vector<size_t> &loops = scop.statements[statement].loops;
    bool isExact = scop.isLinear(offset);
    for (size_t depth = 0; depth < site.narrowedLoops; ++depth)
      isExact &= offset.coefficientOf(scop.loops[loops[depth]].atom).isZero();
    if (!isExact || std::ranges::any_of(site.assumptions, [&](const RangeAssumption &assumption) {
          return mayWrapBelowZero(assumption, statement);
        }))
      throw NotModelled("an access has no exact model");
  }

  /// A test such as `(unsigned)(i - 1) < n` wraps on purpose.
  bool mayWrapBelowZero(const RangeAssumption &assumption, size_t statement) const {
    const Polynomial &value = assumption.value;
    if (assumption.type.isSigned() || !scop.has(value, Scop::Role::Counter))
      return false;
    if (!scop.isAffine(value))
      return true;
    // The test itself would rule out the values that wrap, so only the loops count.
    std::string text = concat(model.tuple(statement), " : ", model.loopBounds(statement), " and ",
                              islText(value), " < 0");
    for (Atom atom = 0; atom < scop.roles.size(); ++atom)
      if (scop.roles[atom] == Scop::Role::Parameter && !scop.atoms[atom]->type.isSigned())
        text += concat(" and ", islText(Polynomial::of(atom)), " >= 0");
    return !model.parse<isl::set>(text).is_empty();
  }

  std::pair<Expr, Expr> bytesOf(const Family &family) const {
    const isl::set &touched = family.touched;
    isl::set runs = touched.params().coalesce();
    isl::ast_build build = isl::ast_build::from_context(runs);
    IslToIr translator(scop);
    auto valueOf = [&](const isl::pw_aff &value) {
      return translator.expr(build.expr_from(value.coalesce()));
    };
    // The box around the subscripts always covers them. If the rows stay apart, the first and the
    // last element that are really touched are the lexicographic extremes.
    isl::pw_multi_aff first = touched.lexmin_pw_multi_aff();
    isl::pw_multi_aff last = touched.lexmax_pw_multi_aff();
    Interval box = {int64(0), int64(0)};
    Interval ends = box;
    Expr rowsStayApart = boolean(true);
    bool cornersAreTouched = true;
    for (size_t d = family.strides.size(); d-- > 0;) {
      Expr stride = scop.toExpr(family.strides[d]);
      rowsStayApart = both(rowsStayApart, le(sub(box.high, box.low), stride));
      isl::pw_aff low = least(touched, d);
      isl::pw_aff high = greatest(touched, d);
      Expr atLow = mul(valueOf(low), stride);
      Expr atHigh = mul(valueOf(high), stride);
      Expr ascends = le(int64(0), stride);
      box = {ir::add(box.low, select(ascends, atLow, atHigh)),
             ir::add(box.high, select(ascends, atHigh, atLow))};
      isl::pw_aff atFirst = first.at(static_cast<int>(d));
      isl::pw_aff atLast = last.at(static_cast<int>(d));
      cornersAreTouched &= low.ne_set(atFirst).is_empty() && high.ne_set(atLast).is_empty();
      ends = {ir::add(ends.low, mul(valueOf(atFirst), stride)),
              ir::add(ends.high, mul(valueOf(atLast), stride))};
    }
    if (!cornersAreTouched)
      box = {select(rowsStayApart, ends.low, box.low), select(rowsStayApart, ends.high, box.high)};
    isl::ast_build anywhere = isl::ast_build::from_context(isl::set::universe(runs.space()));
    Expr isTouched = cast(Type::boolean(), translator.expr(anywhere.expr_from(runs)));
    Expr origin = scop.toExpr(family.origin);
    return {select(isTouched, ir::add(box.low, origin), int64(farAway)),
            select(isTouched, plus(ir::add(box.high, origin), family.size), int64(-farAway))};
  }

  /// Under which what is touched is a box whose rows follow each other with no gap.
  std::optional<std::vector<Expr>> conditionsToBeDense(const Family &family) const {
    const isl::set &touched = family.touched;
    if (family.strides.back() != family.size)
      return std::nullopt;
    if (!boxAround(touched).is_subset(touched))
      return std::nullopt;
    std::vector<Expr> conditions;
    for (size_t d = 1; d < family.strides.size(); ++d) {
      isl::pw_aff length = greatest(touched, d).sub(least(touched, d));
      std::vector<Polynomial> lengths;
      if (family.strides[d - 1].isConstant())
        lengths.emplace_back(family.strides[d - 1].constantTerm() /
                             family.strides[d].constantTerm());
      for (const Loop &loop : scop.loops)
        lengths.push_back(loop.upper.front() - loop.lower.front());
      if (std::ranges::none_of(lengths, [&](const Polynomial &trips) {
            return !scop.has(trips, Scop::Role::Counter) &&
                   trips * family.strides[d] == family.strides[d - 1] &&
                   length.ne_set(model.parse<isl::pw_aff>(concat("[", islText(trips - 1), "]")))
                       .is_empty();
          })) {
        isl::ast_build build = isl::ast_build::from_context(touched.params().coalesce());
        Expr last = IslToIr(scop).expr(build.expr_from(length.coalesce()));
        conditions.push_back(eq(mul(plus(last, 1), scop.toExpr(family.strides[d])),
                                scop.toExpr(family.strides[d - 1])));
      }
    }
    return conditions;
  }

  const Accesses &accesses;
  const Scop &scop;
  IslContext context;
  Model model;
};

/// Whether a subscript or a bound goes through a type so narrow that it may wrap on purpose.
bool mayWrap(const Scop &scop, const Access &access) {
  return std::ranges::any_of(scop.assumptions, [&](const RangeAssumption &assumption) {
    constexpr int64_t negativeAsUnsigned = int64_t{1} << 31;
    bool isSuspect =
        assumption.type.bits() < 32 || assumption.value.constantTerm() >= negativeAsUnsigned;
    return isSuspect && assumption.value.uses(
                            [&](Atom atom) { return !access.offset.coefficientOf(atom).isZero(); });
  });
}

/// The same value from the region's arguments alone, or null. It never divides by zero, since the
/// program may have tested for that first.
Expr fromArguments(const Expr &value, const Scop &scop, const Region &region) {
  Substitution parameters;
  for (const Stmt &stmt : scop.setup)
    parameters.insert(definitionIn(stmt));
  ExprRule avoidZero = [&](const Expr &expr) -> Expr {
    if ((!expr->is(Op::Div) && !expr->is(Op::Rem)) || expr->operands[1]->is(Op::Int))
      return nullptr;
    Expr divisor = rewrite(expr->operands[1], avoidZero);
    return binary(expr->op, rewrite(expr->operands[0], avoidZero),
                  select(eq(divisor, number(expr->type, 0)), number(expr->type, 1), divisor));
  };
  Expr result = rewrite(substitute(value, parameters), avoidZero);
  bool usesMore = anyOf(result, [&](const Expr &node) {
    return !node->type.isIntegral() || node->isPlanQuery() ||
           (node->variable && (!node->variable->symbol.empty() ||
                               std::ranges::count(region.parameters, node->variable) == 0));
  });
  return usesMore ? nullptr : result;
}

Extent extentOf(const Var &parameter, const Accesses &accesses, const Region &region, Gaps gaps) {
  if (!parameter->type.isPointer() || accesses.escaped.contains(parameter) ||
      effectsOf(region.body).mayChange(parameter) ||
      std::ranges::any_of(accesses.through(parameter),
                          [&](size_t s) { return mayWrap(accesses.scop, accesses.access(s)); }))
    return {};
  try {
    Extent extent = ExtentFinder(accesses).run(parameter, gaps);
    extent.begin = fromArguments(extent.begin, accesses.scop, region);
    extent.end = fromArguments(extent.end, accesses.scop, region);
    // A pointer from memory might lead into the same bytes, and read them first.
    extent.isFilled &= !accesses.followsOtherPointers;
    extent.isFilledIf = extent.isFilledIf && !accesses.followsOtherPointers
                            ? fromArguments(extent.isFilledIf, accesses.scop, region)
                            : nullptr;
    for (Expr &value : extent.overwritten)
      value = fromArguments(value, accesses.scop, region);
    if (std::ranges::count(extent.overwritten, nullptr) > 0)
      extent.overwritten.clear();
    return extent.begin && extent.end ? extent : Extent();
  } catch (const NotModelled &) {
    return {};
  } catch (const isl::exception &) {
    return {};
  }
}

} // namespace

std::vector<Extent> findExtents(const Region &region, Gaps gaps) {
  std::vector<Extent> extents(region.parameters.size());
  try {
    Region copy = region;
    Accesses accesses = modelRegion(copy);
    for (size_t i = 0; i < extents.size(); ++i)
      extents[i] = extentOf(copy.parameters[i], accesses, copy, gaps);
    return extents;
  } catch (const NotModelled &) {
    return extents;
  }
}

} // namespace aclang::polyhedral
