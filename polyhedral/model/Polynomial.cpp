#include "polyhedral/model/Polynomial.h"

#include "ir/Build.h"

#include <algorithm>
#include <numeric>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// Leaves room for sums and negation.
constexpr int64_t largestCoefficient = int64_t{1} << 61;

int64_t checked(__int128 value) {
  if (value > largestCoefficient || value < -largestCoefficient)
    throw NotModelled("its subscripts or bounds hold very large constants");
  return static_cast<int64_t>(value);
}

size_t hashOf(const Expr &expr) {
  size_t hash = std::hash<Var>()(expr->variable) + static_cast<size_t>(expr->integer);
  for (const Expr &operand : expr->operands)
    hash = hash * 1'000'003 + hashOf(operand);
  return hash * 31 + static_cast<size_t>(expr->op);
}

} // namespace

Atom Atoms::intern(const Expr &expr) {
  size_t hash = hashOf(expr);
  for (auto [each, end] = byHash.equal_range(hash); each != end; ++each)
    if (same(exprs[each->second], expr))
      return each->second;
  exprs.push_back(expr);
  return byHash.emplace(hash, exprs.size() - 1)->second;
}

Polynomial::Polynomial(Monomial monomial, int64_t coefficient) {
  std::ranges::sort(monomial);
  if (coefficient != 0)
    coefficients[std::move(monomial)] = checked(coefficient);
}

int64_t Polynomial::constantTerm() const {
  auto found = coefficients.find({});
  return found == coefficients.end() ? 0 : found->second;
}

size_t Polynomial::degree() const {
  size_t highest = 0;
  for (const auto &[monomial, coefficient] : coefficients)
    highest = std::max(highest, monomial.size());
  return highest;
}

bool Polynomial::uses(const std::function<bool(Atom)> &test) const {
  return std::ranges::any_of(
      coefficients, [&](const auto &term) { return std::ranges::any_of(term.first, test); });
}

Polynomial Polynomial::coefficientOf(Atom atom) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : coefficients)
    if (Monomial rest = monomial; std::ranges::binary_search(rest, atom)) {
      rest.erase(std::ranges::find(rest, atom));
      result = result + Polynomial(rest, coefficient);
    }
  return result;
}

int64_t Polynomial::content() const {
  int64_t divisor = 0;
  for (const auto &[monomial, coefficient] : coefficients)
    divisor = std::gcd(divisor, coefficient);
  return divisor;
}

Polynomial Polynomial::dividedBy(int64_t divisor) const {
  Polynomial result = *this;
  for (auto &[monomial, coefficient] : result.coefficients)
    coefficient /= divisor;
  return result;
}

double Polynomial::evaluate(const std::function<double(Atom)> &valueOf) const {
  double sum = 0;
  for (const auto &[monomial, coefficient] : coefficients) {
    auto product = static_cast<double>(coefficient);
    for (Atom atom : monomial)
      product *= valueOf(atom);
    sum += product;
  }
  return sum;
}

Expr Polynomial::toExpr(const std::function<Expr(Atom)> &valueOf) const {
  Expr sum = int64(0);
  // Higher terms first, and the constant last, as people write subscripts.
  for (size_t size = degree(); size > 0; --size)
    for (const auto &[monomial, coefficient] : coefficients) {
      if (monomial.size() != size)
        continue;
      bool subtracts = coefficient < 0 && !ir::isConstant(sum, 0);
      Expr product = int64(subtracts ? -coefficient : coefficient);
      for (Atom atom : monomial)
        product = mul(product, valueOf(atom));
      sum = subtracts ? sub(sum, product) : add(sum, product);
    }
  return plus(sum, constantTerm());
}

Polynomial operator+(Polynomial a, const Polynomial &b) {
  for (const auto &[monomial, coefficient] : b.coefficients) {
    int64_t &sum = a.coefficients[monomial];
    sum = checked(__int128{sum} + coefficient);
    if (sum == 0)
      a.coefficients.erase(monomial);
  }
  return a;
}

Polynomial operator*(const Polynomial &a, const Polynomial &b) {
  constexpr size_t mostTerms = 256;
  if (a.coefficients.size() * b.coefficients.size() > mostTerms)
    throw NotModelled("its subscripts are too intricate");
  Polynomial product;
  for (const auto &[left, x] : a.coefficients)
    for (const auto &[right, y] : b.coefficients) {
      Polynomial::Monomial monomial = left;
      monomial.insert(monomial.end(), right.begin(), right.end());
      product = product + Polynomial(monomial, checked(__int128{x} * y));
    }
  return product;
}

/// The result is congruent to the expression, modulo two to the power of its width.
Polynomial PolynomialReader::modular(const Expr &expr, bool &mayWrap) {
  const std::vector<Expr> &in = expr->operands;
  const Type &type = expr->type;
  if (expr->is(Op::Int)) {
    mayWrap |= !type.isSigned() && expr->integer < 0;
    return expr->integer;
  }
  bool isCast = expr->is(Op::Cast) && type.isInt() && in[0]->type.isInt();
  if (isCast && type.bits() > in[0]->type.bits()) {
    mayWrap |= !type.isSigned() && in[0]->type.isSigned();
    return value(in[0]);
  }
  constexpr int64_t widestShift = 31;
  bool isScaling = expr->is(Op::Shl) && in[1]->is(Op::Int) && in[1]->integer >= 0 &&
                   in[1]->integer < widestShift;
  bool isRing = expr->is(Op::Add) || expr->is(Op::Sub) || expr->is(Op::Mul) || expr->is(Op::Neg);
  bool wraps = isCast || isScaling || !type.isSigned();
  if (!type.isInt() || (!isCast && !isScaling && !isRing) || (wraps && isOpaque && isOpaque(expr)))
    return Polynomial::of(atoms.intern(expr));

  mayWrap |= wraps;
  // In `u + k`, an unsigned `u` and a negative `k` give a small sum, and not one beyond the type.
  auto operand = [&](const Expr &term) {
    bool dropsSign = isRing && term->is(Op::Cast) && term->operands[0]->type.isSigned() &&
                     term->operands[0]->type.isInt() &&
                     term->operands[0]->type.bits() == type.bits();
    return modular(dropsSign ? term->operands[0] : term, mayWrap);
  };
  Polynomial first = operand(in[0]);
  if (isCast || isScaling || expr->is(Op::Neg))
    return first * (isScaling ? int64_t{1} << in[1]->integer : (isCast ? 1 : -1));
  Polynomial second = operand(in[1]);
  if (expr->is(Op::Mul))
    return first * second;
  return expr->is(Op::Add) ? first + second : first - second;
}

Polynomial PolynomialReader::value(const Expr &expr) {
  bool mayWrap = false;
  Polynomial result = modular(expr, mayWrap);
  if (mayWrap)
    assumptions.push_back({result, expr->type});
  return result;
}

Polynomial PolynomialReader::subscript(const Expr &expr) {
  bool mayWrap = false;
  return expr->type.bits() == 64 ? modular(expr, mayWrap) : value(expr);
}

Polynomial PolynomialReader::byteOffset(const Expr &place) {
  if (!place->is(Op::Index) && !place->is(Op::Member))
    return 0;
  const Expr &base = place->operands[0];
  if (place->is(Op::Member))
    return byteOffset(base) +
           static_cast<int64_t>(base->type.record().fields[place->integer].offset);
  return (base->type.isArray() ? byteOffset(base) : 0) +
         subscript(place->operands[1]) * static_cast<int64_t>(place->type.size());
}

} // namespace aclang::polyhedral
