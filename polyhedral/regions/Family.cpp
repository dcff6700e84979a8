#include "polyhedral/regions/Family.h"

#include "polyhedral/model/Conflicts.h"

#include <isl/set.h>

#include <algorithm>
#include <numeric>

namespace aclang::polyhedral {
namespace {

/// Whether the difference of two strides is small beside them.
bool areAlike(const Polynomial &a, const Polynomial &b) {
  Polynomial difference = a - b;
  if (a.isConstant() && b.isConstant())
    return 2 * std::abs(difference.constantTerm()) < std::min(a.constantTerm(), b.constantTerm());
  return difference.degree() < a.degree();
}

/// How many rows a constant offset most likely moves by. Any answer is sound.
int64_t rowsIn(int64_t offset, int64_t stride, int64_t unit) {
  constexpr int64_t shortRow = 16;
  int64_t slack = stride < shortRow * unit ? 0 : stride / 4;
  int64_t shifted = offset + slack;
  return shifted / stride - (shifted % stride < 0 ? 1 : 0);
}

/// The number and the parameters that multiply the stride's highest term in the offset.
Polynomial multiplesIn(const Polynomial &offset, const Polynomial &stride) {
  const auto &[atoms, factor] = *std::ranges::max_element(
      stride.terms(), {}, [](const auto &term) { return term.first.size(); });
  Polynomial multiples;
  for (const auto &[monomial, coefficient] : offset.terms()) {
    Polynomial::Monomial others;
    std::ranges::set_difference(monomial, atoms, std::back_inserter(others));
    if (!monomial.empty() && others.size() <= 1 && std::ranges::includes(monomial, atoms) &&
        coefficient % factor == 0)
      multiples = multiples + Polynomial(others, coefficient / factor);
  }
  return multiples;
}

Family split(const Model &model, size_t statement, Reading reading, const Family *like) {
  const Scop &scop = model.scop;
  const Access &access = scop.statements[statement].accesses.front();
  auto size = static_cast<int64_t>(access.place->type.size());
  int64_t unit = std::max<int64_t>(std::gcd(size, access.offset.content()), 1);
  Polynomial rest = access.offset;
  std::vector<std::pair<Polynomial, Polynomial>> rows;
  for (size_t d = 0; like != nullptr && d + 1 < like->strides.size(); ++d)
    rows.emplace_back(like->strides[d], 0);
  for (size_t loop : scop.statements[statement].loops) {
    Atom counter = scop.loops[loop].atom;
    // Constant strides make rows too. In one subscript they would take isl exponential time.
    for (Polynomial coefficient = rest.coefficientOf(counter);
         !coefficient.isConstant() || std::abs(coefficient.constantTerm()) > unit;
         coefficient = rest.coefficientOf(counter)) {
      int64_t factor = coefficient.isConstant() ? 1 : coefficient.content() / unit;
      factor = coefficient.terms().rbegin()->second < 0 ? -factor : factor;
      Polynomial stride = coefficient.dividedBy(factor);
      auto row = std::ranges::find_if(rows, [&](const auto &known) {
        return known.first == stride ||
               (reading == Reading::JoinedIfAlike && areAlike(known.first, stride));
      });
      if (row == rows.end())
        row = rows.insert(rows.end(), {stride, 0});
      Polynomial steps = Polynomial::of(counter) * factor;
      row->second = row->second + steps;
      rest = rest - row->first * steps;
    }
  }
  std::ranges::sort(rows, std::greater(), [](auto &row) {
    return std::pair(row.first.degree(), row.first.constantTerm());
  });
  for (auto &[stride, subscript] : rows) {
    Polynomial whole;
    if (stride.isConstant())
      whole = rowsIn(rest.constantTerm(), stride.constantTerm(), unit);
    if (like != nullptr)
      whole = whole + multiplesIn(rest - like->origin, stride);
    subscript = subscript + whole;
    rest = rest - stride * whole;
  }
  // A parameter is part of the last subscript only if no row can account for it.
  Polynomial column;
  for (const auto &[monomial, coefficient] : rest.terms())
    if (monomial.empty() ||
        (monomial.size() == 1 && (rows.empty() || scop.roles[monomial[0]] == Scop::Role::Counter)))
      column = column + Polynomial(monomial, coefficient);
  if (like != nullptr)
    column = column + multiplesIn(rest - column - like->origin, unit) * unit;
  rows.emplace_back(unit, column.dividedBy(unit));

  Family family{rest - column, {}, size};
  for (const auto &[stride, subscript] : rows) {
    family.strides.push_back(stride);
    family.subscripts.push_back(subscript);
  }
  family.touched = model.parse<isl::set>(imageText(model, statement, family.subscripts));
  return family;
}

} // namespace

Family familyOf(const Model &model, size_t statement, Reading reading) {
  return split(model, statement, reading, nullptr);
}

std::optional<Family> familyLike(const Family &other, const Model &model, size_t statement) {
  Family family = split(model, statement, Reading::JoinedIfAlike, &other);
  bool isLike =
      family.origin == other.origin && family.strides == other.strides && family.size == other.size;
  return isLike ? std::optional(family) : std::nullopt;
}

isl::pw_aff least(const isl::set &set, size_t dimension) {
  return isl::manage(isl_set_dim_min(set.copy(), static_cast<int>(dimension)));
}

isl::pw_aff greatest(const isl::set &set, size_t dimension) {
  return isl::manage(isl_set_dim_max(set.copy(), static_cast<int>(dimension)));
}

isl::set boxAround(const isl::set &set) {
  return isl::set::universe(set.space())
      .lower_bound(set.min_multi_pw_aff())
      .upper_bound(set.max_multi_pw_aff());
}

} // namespace aclang::polyhedral
