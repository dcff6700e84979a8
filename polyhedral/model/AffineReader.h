#pragma once

#include "ir/analysis/Effects.h"
#include "polyhedral/model/Scop.h"

namespace aclang::polyhedral {

/// Reads the bounds, conditions and subscripts of some code into a scop's loops and atoms.
class AffineReader {
public:
  /// `effects` are those of the code. What it leaves alone are the parameters.
  AffineReader(Scop &scop, const ir::Effects &effects);
  AffineReader(const AffineReader &) = delete;

  std::optional<Polynomial> affine(const ir::Expr &expr);
  /// Returns the loop's number, if its bounds are affine.
  std::optional<size_t> addLoop(const ir::For &source);
  /// In isl's syntax, that the condition has the value `holds`.
  std::optional<std::string> readCondition(const ir::Expr &condition, bool holds,
                                           std::vector<Polynomial> &compared);
  /// In bytes from the place's base pointer.
  Polynomial offsetOf(const ir::Expr &place);
  /// Rewrites an expression over the 64-bit counters, with each subscript in the polynomial's form.
  ir::Expr widen(const ir::Expr &expr);

  /// What all that was read so far relies on.
  const std::vector<RangeAssumption> &assumptions() const { return reader.assumptions; }

private:
  bool isParameter(const ir::Expr &expr) const { return effects.isParameter(expr); }
  bool isVarying(const ir::Expr &expr) const;
  /// Gives the atoms that the reader has met since the last call their roles.
  void classifyAtoms();
  /// Runs `read`, and drops its assumptions again unless its result is used.
  std::optional<Polynomial> tryRead(const std::function<Polynomial()> &read,
                                    const std::function<bool(const Polynomial &)> &isUsable);
  /// Reads a bound that is the least (`op` is Min) or the greatest of several.
  bool readBounds(const ir::Expr &expr, ir::Op op, std::vector<Polynomial> &bounds);

  Scop &scop;
  const ir::Effects &effects;
  PolynomialReader reader;
  /// From the program's counters to their stand-ins.
  std::map<ir::Var, ir::Var> counters;
};

} // namespace aclang::polyhedral
