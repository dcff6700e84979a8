#pragma once

#include "ir/Expr.h"

#include <exception>
#include <functional>
#include <map>

namespace aclang::polyhedral {

/// The nest is beyond what this stage can prove. Its general kernel runs instead.
struct NotModelled : std::exception {
  explicit NotModelled(std::string reason) : reason(std::move(reason)) {}
  const char *what() const noexcept override { return reason.c_str(); }

  std::string reason;
};

/// The number of an integer expression that a polynomial does not look into.
using Atom = size_t;

class Atoms {
public:
  Atom intern(const ir::Expr &expr);
  const ir::Expr &operator[](Atom atom) const { return exprs[atom]; }
  size_t size() const { return exprs.size(); }

private:
  std::vector<ir::Expr> exprs;
  std::multimap<size_t, Atom> byHash;
};

/// A polynomial over the unbounded integers. Arithmetic throws NotModelled if a coefficient
/// overflows.
class Polynomial {
public:
  /// Sorted; empty for the constant term.
  using Monomial = std::vector<Atom>;

  Polynomial(int64_t constant = 0) : Polynomial({}, constant) {}
  Polynomial(Monomial monomial, int64_t coefficient);
  static Polynomial of(Atom atom) { return {{atom}, 1}; }

  const std::map<Monomial, int64_t> &terms() const { return coefficients; }
  bool isZero() const { return coefficients.empty(); }
  bool isConstant() const { return degree() == 0; }
  int64_t constantTerm() const;
  size_t degree() const;
  bool uses(const std::function<bool(Atom)> &test) const;
  /// What multiplies the atom, in the terms that hold it.
  Polynomial coefficientOf(Atom atom) const;
  /// The greatest common divisor of the coefficients.
  int64_t content() const;
  /// Every coefficient must be a multiple of the divisor.
  Polynomial dividedBy(int64_t divisor) const;
  double evaluate(const std::function<double(Atom)> &valueOf) const;
  /// `valueOf` returns 64-bit integers, and so does this.
  ir::Expr toExpr(const std::function<ir::Expr(Atom)> &valueOf) const;

  friend Polynomial operator+(Polynomial a, const Polynomial &b);
  friend Polynomial operator*(const Polynomial &a, const Polynomial &b);
  friend Polynomial operator-(const Polynomial &a, const Polynomial &b) { return a + b * -1; }
  bool operator==(const Polynomial &) const = default;

private:
  std::map<Monomial, int64_t> coefficients;
};

/// An expression equals its polynomial only as long as that stays within the type.
struct RangeAssumption {
  Polynomial value;
  ir::Type type;
};

/// Reads integer expressions as polynomials. Signed arithmetic cannot overflow in a valid program;
/// unsigned arithmetic and narrowing can, and are noted as assumptions.
class PolynomialReader {
public:
  /// `isOpaque` marks the expressions that must stay atoms where they could wrap.
  explicit PolynomialReader(Atoms &atoms, std::function<bool(const ir::Expr &)> isOpaque = nullptr)
      : atoms(atoms), isOpaque(std::move(isOpaque)) {}

  Polynomial value(const ir::Expr &expr);
  /// The distance of a place from its base pointer or owning variable, in bytes.
  Polynomial byteOffset(const ir::Expr &place);
  /// Addresses wrap like 64-bit integers, so a subscript of that width needs no assumption.
  Polynomial subscript(const ir::Expr &expr);

  std::vector<RangeAssumption> assumptions;

private:
  Polynomial modular(const ir::Expr &expr, bool &mayWrap);

  Atoms &atoms;
  std::function<bool(const ir::Expr &)> isOpaque;
};

} // namespace aclang::polyhedral
