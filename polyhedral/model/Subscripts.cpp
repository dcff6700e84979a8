#include "polyhedral/model/Subscripts.h"

#include "ir/analysis/Effects.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace aclang::polyhedral {
namespace {

[[noreturn]] void refuse(const ir::Var &base) {
  throw NotModelled(concat("it writes '", base->name, "', whose subscripts are not affine"));
}

/// By stride in bytes, the subscripts that choose a row of a declared array and are constant.
using FixedRows = std::map<int64_t, int64_t>;

FixedRows fixedRowsOf(const Access &access) {
  FixedRows rows;
  for (ir::Expr place = access.place; place->is(ir::Op::Index) || place->is(ir::Op::Member);
       place = ir::Expr(place->operands[0])) {
    if (place->is(ir::Op::Index) && place->type.isArray() && place->type.length() > 1)
      if (std::optional<int64_t> row = ir::constantOf(place->operands[1]))
        rows[static_cast<int64_t>(place->type.size())] += *row;
    if (place->operands[0]->type.isPointer())
      break;
  }
  return rows;
}

/// Leaves out the rows on which all accesses agree, since a program may run on past such a row.
std::vector<FixedRows> fixedRowsOf(const std::vector<const Access *> &accesses) {
  std::vector<FixedRows> all;
  all.reserve(accesses.size());
  for (const Access *access : accesses)
    all.push_back(fixedRowsOf(*access));
  for (const auto &row : FixedRows(all.front()))
    if (std::ranges::all_of(all, [&](auto &rows) { return std::ranges::count(rows, row) > 0; }))
      for (FixedRows &rows : all)
        rows.erase(row.first);
  return all;
}

class ShapeFinder {
public:
  ShapeFinder(const Scop &scop, bool splitsAtConstants)
      : scop(scop), splitsAtConstants(splitsAtConstants) {}

  Shape run(const std::vector<const Access *> &accesses, std::vector<Polynomial> moreStrides) {
    const ir::Var &base = accesses.front()->base;
    // No counter steps from `u[0][k]` to `u[1][k]`, so only the declaration tells them apart.
    std::vector<FixedRows> fixed =
        splitsAtConstants ? fixedRowsOf(accesses) : std::vector<FixedRows>(accesses.size());
    for (const FixedRows &rows : fixed)
      for (auto [stride, row] : rows)
        if (std::ranges::count(moreStrides, Polynomial(stride)) == 0)
          moreStrides.emplace_back(stride);
    int64_t unit = 0;
    for (const Access *access : accesses) {
      if (!scop.isLinear(access->offset))
        refuse(base);
      unit = std::gcd(unit, access->offset.content());
    }
    for (const Polynomial &stride : moreStrides)
      unit = std::gcd(unit, stride.content());
    unit = std::max<int64_t>(unit, 1);

    Shape shape{base};
    // On a diagonal one counter moves two subscripts, so an access with more counters knows better.
    const Access *fullest = std::ranges::max(accesses, {}, [&](const Access *access) {
      return std::pair(stridesOf(access->offset.dividedBy(unit)).size(),
                       std::ranges::count_if(scop.loops, [&](const Loop &loop) {
                         return !access->offset.coefficientOf(loop.atom).isZero();
                       }));
    });
    shape.strides = stridesOf(fullest->offset.dividedBy(unit));
    for (const Polynomial &stride : moreStrides)
      addStride(shape.strides, stride.dividedBy(unit));
    for (Polynomial &stride : shape.strides)
      for (const Access *access : accesses)
        shrinkToFit(stride, access->offset.dividedBy(unit));
    // Moving all accesses alike changes no dependence, and `a[n * m - i]` becomes affine.
    std::optional<Polynomial> origin;
    for (size_t i = 0; i < accesses.size(); ++i) {
      const Access *access = accesses[i];
      Polynomial rest = access->offset.dividedBy(unit);
      for (auto [stride, row] : fixed[i])
        rest = rest - Polynomial(stride / unit) * row;
      std::vector<Polynomial> subscripts;
      subscripts.reserve(shape.strides.size() + 1);
      for (const Polynomial &stride : shape.strides) {
        auto row =
            stride.isConstant() ? fixed[i].find(stride.constantTerm() * unit) : fixed[i].end();
        subscripts.push_back(row != fixed[i].end() ? row->second : takeMultiples(rest, stride));
      }
      origin = origin.value_or(productsOfParameters(rest));
      subscripts.push_back(rest - *origin);
      if (!std::ranges::all_of(subscripts, [&](const Polynomial &s) { return scop.isAffine(s); }))
        refuse(base);
      shape.subscripts.emplace_back(access, std::move(subscripts));
    }
    for (size_t d = 0; d < shape.strides.size(); ++d)
      if (!shape.strides[d].isConstant() &&
          std::ranges::count(moreStrides, shape.strides[d] * unit) > 0)
        shape.unordered = d;
    shape.strides.emplace_back(1);
    return shape;
  }

private:
  Polynomial productsOfParameters(const Polynomial &offset) const {
    Polynomial products;
    for (const auto &[monomial, coefficient] : offset.terms())
      if (Polynomial term(monomial, coefficient);
          monomial.size() > 1 && !scop.has(term, Scop::Role::Counter))
        products = products + term;
    return products;
  }

  /// A value at a typical point, for guesses that the guard then checks.
  double typical(const Polynomial &polynomial) const {
    return polynomial.evaluate(
        [&](Atom atom) { return scop.roles[atom] == Scop::Role::Counter ? 100.0 : 1e6; });
  }

  void addStride(std::vector<Polynomial> &strides, Polynomial stride) const {
    stride = typical(stride) < 0 ? stride * -1 : stride;
    bool counts = !stride.isConstant() || (splitsAtConstants && stride.constantTerm() > 1);
    if (!counts || std::ranges::find(strides, stride) != strides.end())
      return;
    strides.push_back(stride);
    std::ranges::sort(strides, std::greater(),
                      [&](const Polynomial &each) { return typical(each); });
  }

  std::vector<Polynomial> stridesOf(const Polynomial &offset) const {
    std::vector<Polynomial> strides;
    for (const Loop &loop : scop.loops)
      addStride(strides, offset.coefficientOf(loop.atom));
    return strides;
  }

  /// With both `2 * n * i` and `n * i` about, the stride is `n`. So it is with `2 * n * i + n`.
  static void shrinkToFit(Polynomial &stride, const Polynomial &offset) {
    if (stride.isConstant())
      return;
    const Polynomial::Monomial leading = leadingTerm(stride).first;
    int64_t factor = stride.content();
    int64_t common = factor;
    for (const auto &[monomial, coefficient] : offset.terms())
      if (std::ranges::includes(monomial, leading))
        common = std::gcd(common, coefficient);
    stride = stride.dividedBy(factor / common);
  }

  static std::pair<Polynomial::Monomial, int64_t> leadingTerm(const Polynomial &polynomial) {
    return *std::ranges::max_element(polynomial.terms(), {},
                                     [](const auto &term) { return term.first.size(); });
  }

  /// Returns how many strides the offset holds, and leaves the rest in it.
  Polynomial takeMultiples(Polynomial &offset, const Polynomial &stride) const {
    auto [leading, factor] = leadingTerm(stride);
    Polynomial quotient;
    for (const auto &[monomial, coefficient] : offset.terms()) {
      Polynomial::Monomial rest;
      std::ranges::set_difference(monomial, leading, std::back_inserter(rest));
      if (std::ranges::includes(monomial, leading) && rest.size() <= 1)
        quotient = quotient + Polynomial(rest, std::llround(static_cast<double>(coefficient) /
                                                            static_cast<double>(factor)));
    }
    // In `i * n + (n - 1 - j)`, the lone `n` belongs to the column.
    if (typical(offset - quotient * stride) < 0)
      quotient = quotient - 1;
    offset = offset - quotient * stride;
    return quotient;
  }

  const Scop &scop;
  bool splitsAtConstants;
};

} // namespace

Shape recoverShape(const Scop &scop, const std::vector<const Access *> &accesses,
                   bool splitsAtConstants, const std::vector<Polynomial> &moreStrides) {
  return ShapeFinder(scop, splitsAtConstants).run(accesses, moreStrides);
}

std::vector<Polynomial> planeStrides(const Scop &scop,
                                     const std::vector<const Access *> &accesses) {
  constexpr size_t mostOffsets = 64;
  std::vector<Polynomial> offsets;
  for (const Access *access : accesses)
    if (offsets.size() < mostOffsets && std::ranges::count(offsets, access->offset) == 0)
      offsets.push_back(access->offset);
  // Neighbours within a plane add to some distances, so the most frequent is the likeliest.
  std::vector<Polynomial> distances;
  for (const Polynomial &a : offsets)
    for (const Polynomial &b : offsets)
      if (Polynomial distance = a - b;
          !distance.isConstant() && !scop.has(distance, Scop::Role::Counter) &&
          !scop.has(distance, Scop::Role::Varying) && distance.terms().rbegin()->second > 0)
        distances.push_back(std::move(distance));
  if (distances.empty())
    return {};
  return {std::ranges::max(distances, {}, [&](const Polynomial &distance) {
    return std::tuple(distance.degree(), std::ranges::count(distances, distance),
                      -distance.terms().rbegin()->second);
  })};
}

bool mayOverlapOthers(ir::Expr place) {
  if (!place->type.isScalar())
    return true;
  for (; place->isPlace() && !place->variable; place = ir::Expr(place->operands[0]))
    if (place->is(ir::Op::Member) && place->operands[0]->type.record().isUnion)
      return true;
  return false;
}

std::vector<Shape> recoverShapes(const Scop &scop, bool splitsAtConstants, bool guessesPlanes) {
  ir::VarSet written;
  for (const Statement &statement : scop.statements)
    for (const Access &access : statement.accesses)
      if (access.writes && !access.isLocal)
        written.insert(access.base);
  std::vector<Shape> shapes;
  for (const ir::Var &base : written) {
    std::vector<const Access *> accesses;
    for (const Statement &statement : scop.statements)
      for (const Access &access : statement.accesses)
        if (access.base == base) {
          if (mayOverlapOthers(access.place))
            refuse(base);
          accesses.push_back(&access);
        }
    shapes.push_back(
        recoverShape(scop, accesses, splitsAtConstants,
                     guessesPlanes ? planeStrides(scop, accesses) : std::vector<Polynomial>()));
  }
  return shapes;
}

Scop withSubscripts(const Scop &scop, const std::vector<Shape> &shapes) {
  std::map<const Access *, std::pair<std::string, std::vector<Polynomial>>> elements;
  for (const Shape &shape : shapes)
    for (const auto &[access, all] : shape.subscripts) {
      auto &[name, subscripts] = elements[access];
      // A subscript that is always constant goes into the name, so isl pairs up fewer accesses.
      name = concat("M", &shape - shapes.data());
      for (size_t d = 0; d < all.size(); ++d)
        if (std::ranges::all_of(shape.subscripts,
                                [&](auto &e) { return e.second[d].isConstant(); }))
          name += concat("_", static_cast<uint64_t>(all[d].constantTerm()));
        else
          subscripts.push_back(all[d]);
    }
  Scop result = scop;
  for (size_t s = 0; s < scop.statements.size(); ++s)
    for (size_t a = 0; a < scop.statements[s].accesses.size(); ++a) {
      Access &access = result.statements[s].accesses[a];
      std::tie(access.array, access.subscripts) = elements[&scop.statements[s].accesses[a]];
    }
  return result;
}

} // namespace aclang::polyhedral
