#pragma once

#include "polyhedral/model/Nest.h"
#include "polyhedral/model/Polynomial.h"

namespace aclang::polyhedral {

/// Runs while its counter is at least every lower bound, and below every upper bound. All are
/// affine.
struct Loop {
  /// A 64-bit stand-in for the program's counter, which may have any type.
  ir::Var counter;
  ir::Var original;
  Atom atom = 0;
  std::vector<Polynomial> lower;
  std::vector<Polynomial> upper;
  std::vector<ir::Accumulator> accumulators;
};

/// An affine `if`.
struct Condition {
  /// In isl's syntax.
  std::string text;
  /// What it compares with zero.
  std::vector<Polynomial> compared;
};

struct Access {
  /// The pointer that it goes through, or else the local variable that it is part of.
  ir::Var base;
  bool isLocal = false;
  bool writes = false;
  ir::Expr place;
  /// In bytes.
  Polynomial offset;
  /// For an array that the nest writes: its name in isl, and the element.
  std::string array;
  std::vector<Polynomial> subscripts;
  /// The position in its statement's body, as that was extracted, of the code that holds it.
  size_t part = 0;
};

/// A stretch of code that is scheduled as a whole. What has no model, such as a `while` loop or a
/// condition on data, stays inside one, and its accesses count as if they always happened.
struct Statement {
  /// Numbers of the enclosing loops, outermost first.
  std::vector<size_t> loops;
  /// Its place among its siblings in the nest, and then inside each of those loops.
  std::vector<size_t> position;
  std::vector<Condition> conditions;
  ir::Block body;
  std::vector<Access> accesses;

  bool uses(const ir::Var &base) const;
};

/// A static control part: loops and conditions that are affine in their counters and in parameters.
struct Scop {
  enum class Role : uint8_t { Counter, Parameter, Varying };

  /// A variable of the nest that carries a value from one statement to another.
  struct Local {
    ir::Var variable;
    /// How many loops enclose its declaration.
    size_t depth = 0;
  };

  Atoms atoms;
  /// By atom.
  std::vector<Role> roles;
  /// By atom: the 64-bit value of a counter or parameter.
  std::vector<ir::Expr> values;
  std::vector<Loop> loops;
  /// In program order.
  std::vector<Statement> statements;
  std::vector<Local> locals;
  std::vector<ir::Reduction> reductions;
  /// Plan code that declares the parameters.
  ir::Block setup;
  /// What `setup` reads from memory. The nest must leave that alone.
  std::vector<Access> setupReads;
  std::vector<RangeAssumption> assumptions;

  bool has(const Polynomial &polynomial, Role role) const {
    return polynomial.uses([&](Atom atom) { return roles[atom] == role; });
  }
  /// Whether it is linear in the counters, with coefficients that are made of parameters.
  bool isLinear(const Polynomial &polynomial) const;
  bool isAffine(const Polynomial &polynomial) const {
    return polynomial.degree() <= 1 && !has(polynomial, Role::Varying);
  }
  ir::Expr toExpr(const Polynomial &polynomial) const {
    return polynomial.toExpr([&](Atom atom) { return values[atom]; });
  }
  /// The trip count of a loop, if that is constant.
  std::optional<int64_t> constantTrips(size_t loop) const;
  /// A bound on the trip count of one of a statement's loops, if a constant is one.
  std::optional<int64_t> mostTrips(size_t statement, size_t loop) const;
  bool runsOnce(size_t loop) const { return constantTrips(loop) == 1; }
  /// The most loops around any statement.
  size_t depth() const;
  /// How many loops of the program enclose both statements. Each may have its own, narrower copies.
  size_t sharedDepth(size_t a, size_t b) const;
  /// Whether some statement updates one place in each iteration of a loop.
  bool hasSums() const;
  /// Makes a parameter of a 64-bit variable of the plan.
  Polynomial addParameter(const ir::Var &variable);
  /// The same for any 64-bit value, which is declared in `plan` unless it is constant.
  Polynomial addParameter(ir::Block &plan, const std::string &name, const ir::Expr &value);
  /// Gives scratch memory a name in isl that no other array has.
  std::string addArray(const ir::Var &pointer);
};

/// An affine polynomial in isl's syntax. Atom n is called `an`.
std::string islText(const Polynomial &affine);

/// Throws NotModelled.
Scop extractScop(Nest nest);

/// Cuts each statement wherever neither a variable of its own nor a sum reaches across, unless that
/// makes too many.
void splitStatements(Scop &scop);

} // namespace aclang::polyhedral
