#include "polyhedral/regions/Conditions.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// `8 * n - 12` is not negative just where `n - 2` is not.
Polynomial reduced(const Polynomial &value) {
  int64_t constant = value.constantTerm();
  int64_t divisor = std::max<int64_t>((value - constant).content(), 1);
  return (value - constant).dividedBy(divisor) +
         (constant / divisor - (constant % divisor < 0 ? 1 : 0));
}

bool growsFrom(const Polynomial &value, const std::map<Atom, int64_t> &least) {
  Polynomial shifted;
  for (const auto &[monomial, coefficient] : value.terms()) {
    Polynomial term = coefficient;
    for (Atom atom : monomial) {
      if (!least.contains(atom))
        return false;
      term = term * (Polynomial::of(atom) + least.at(atom));
    }
    shifted = shifted + term;
  }
  return std::ranges::all_of(shifted.terms(), [](const auto &term) { return term.second > 0; });
}

} // namespace

std::optional<Polynomial> Conditions::slackOf(const Expr &condition) {
  if (condition->is(Op::Cast) && condition->operands[0]->is(Op::Cast) &&
      condition->operands[0]->operands[0]->type.isBool())
    return slackOf(condition->operands[0]->operands[0]);
  if (condition->is(Op::Not)) {
    std::optional<Polynomial> opposite = slackOf(condition->operands[0]);
    return opposite ? std::optional(-1 - *opposite) : std::nullopt;
  }
  if ((!condition->is(Op::Le) && !condition->is(Op::Lt)) ||
      !condition->operands[0]->type.isSigned())
    return std::nullopt;
  return reduced(read(condition->operands[1]) - read(condition->operands[0]) -
                 (condition->is(Op::Lt) ? 1 : 0));
}

void Conditions::add(const Expr &condition) {
  if (condition->is(Op::And)) {
    add(condition->operands[0]);
    add(condition->operands[1]);
  } else if (std::optional<Polynomial> slack = slackOf(condition)) {
    addNotNegative(*slack);
  } else if (!imply(condition)) {
    others.push_back(condition);
  }
}

void Conditions::addNotNegative(const Polynomial &value) {
  if (!implyNotNegative(value))
    notNegative.push_back(reduced(value));
}

bool Conditions::imply(const Expr &condition) {
  const std::vector<Expr> &in = condition->operands;
  if (isConstant(condition, 1) ||
      std::ranges::any_of(others, [&](const Expr &known) { return same(known, condition); }))
    return true;
  if (condition->is(Op::And) || condition->is(Op::Or))
    return condition->is(Op::And) ? imply(in[0]) && imply(in[1]) : imply(in[0]) || imply(in[1]);
  std::optional<Polynomial> slack = slackOf(condition);
  return slack && implyNotNegative(*slack);
}

bool Conditions::followsFrom(const Polynomial &value, const std::vector<Polynomial> &facts) const {
  std::map<Atom, int64_t> least;
  for (Atom atom = 0; atom < atoms.size(); ++atom) {
    if (!atoms[atom]->type.isSigned() && atoms[atom]->type.bits() < 64)
      least[atom] = 0;
    for (const Polynomial &fact : facts)
      if (Polynomial bound = Polynomial::of(atom) - fact;
          bound.isConstant() && (!least.contains(atom) || bound.constantTerm() > least[atom]))
        least[atom] = bound.constantTerm();
  }
  Polynomial plain = reduced(value);
  return growsFrom(plain, least) || std::ranges::any_of(facts, [&](const Polynomial &fact) {
           return growsFrom(plain - fact, least);
         });
}

Expr Conditions::decide(const Expr &expr) {
  return rewrite(expr, [&](const Expr &node) -> Expr {
    const std::vector<Expr> &in = node->operands;
    if (node->is(Op::Select) && (imply(in[0]) || imply(negation(in[0]))))
      return decide(in[imply(in[0]) ? 1 : 2]);
    if ((!node->is(Op::Min) && !node->is(Op::Max)) || node->type != Type::int64())
      return nullptr;
    Polynomial a = read(in[0]);
    Polynomial b = read(in[1]);
    if (bool ascends = implyNotNegative(b - a); ascends || implyNotNegative(a - b))
      return write(ascends == node->is(Op::Min) ? a : b);
    return binary(node->op, write(a), write(b));
  });
}

Polynomial Conditions::read(const Expr &expr) {
  // What may wrap stays as it is written.
  return PolynomialReader(atoms, [](const Expr &) { return true; }).value(decide(expr));
}

Expr Conditions::write(const Polynomial &value) const {
  Polynomial added;
  for (const auto &[monomial, coefficient] : value.terms())
    if (coefficient > 0)
      added = added + Polynomial(monomial, coefficient);
  auto valueOf = [&](Atom atom) { return toInt64(atoms[atom]); };
  Expr sum = added.toExpr(valueOf);
  Polynomial subtracted = added - value;
  for (auto term = subtracted.terms().rbegin(); term != subtracted.terms().rend(); ++term)
    sum = sub(sum, Polynomial(term->first, term->second).toExpr(valueOf));
  return sum;
}

std::vector<Expr> Conditions::list(const std::vector<Expr> &known) {
  Conditions given{*this};
  given.notNegative.clear();
  given.others.clear();
  for (const Expr &condition : known)
    given.add(condition);
  atoms = given.atoms;
  std::vector<Polynomial> kept = notNegative;
  for (const Polynomial &fact : notNegative) {
    std::vector<Polynomial> rest = kept;
    std::erase(rest, fact);
    rest.insert(rest.end(), given.notNegative.begin(), given.notNegative.end());
    if (followsFrom(fact, rest))
      std::erase(kept, fact);
  }
  std::vector<Expr> conditions;
  for (const Polynomial &fact : kept) {
    Polynomial lesser;
    for (const auto &[monomial, coefficient] : fact.terms())
      if (coefficient < 0)
        lesser = lesser - Polynomial(monomial, coefficient);
    conditions.push_back(le(write(lesser), write(fact + lesser)));
  }
  for (const Expr &condition : others)
    if (!given.imply(condition))
      conditions.push_back(condition);
  return conditions;
}

} // namespace aclang::polyhedral
