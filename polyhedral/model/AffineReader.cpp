#include "polyhedral/model/AffineReader.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;
using Role = Scop::Role;

AffineReader::AffineReader(Scop &scop, const Effects &effects)
    : scop(scop), effects(effects), reader(scop.atoms, [this](const Expr &expr) {
        return isParameter(expr) || isVarying(expr);
      }) {}

bool AffineReader::isVarying(const Expr &expr) const {
  if (expr->variable)
    return !counters.contains(expr->variable) && !isParameter(expr);
  return expr->isPlace() ||
         std::ranges::any_of(expr->operands, [&](const Expr &e) { return isVarying(e); });
}

void AffineReader::classifyAtoms() {
  for (Atom atom = scop.roles.size(); atom < scop.atoms.size(); ++atom) {
    Expr expr = scop.atoms[atom];
    if (auto counter = counters.find(expr->variable); counter != counters.end()) {
      scop.roles.push_back(Role::Counter);
      scop.values.push_back(use(counter->second));
    } else if (isParameter(expr)) {
      scop.roles.push_back(Role::Parameter);
      scop.values.push_back(toInt64(expr->variable ? expr : let(scop.setup, "parameter", expr)));
      if (expr->type.bits() == 64)
        reader.assumptions.push_back({Polynomial::of(atom), expr->type});
    } else {
      scop.roles.push_back(Role::Varying);
      scop.values.emplace_back();
    }
  }
}

std::optional<Polynomial>
AffineReader::tryRead(const std::function<Polynomial()> &read,
                      const std::function<bool(const Polynomial &)> &isUsable) {
  std::vector<RangeAssumption> before = std::exchange(reader.assumptions, {});
  Polynomial result = read();
  std::vector<RangeAssumption> needed = std::exchange(reader.assumptions, std::move(before));
  classifyAtoms();
  if (!isUsable(result) ||
      !std::ranges::all_of(needed, [&](auto &a) { return scop.isLinear(a.value); }))
    return std::nullopt;
  std::ranges::copy(needed, std::back_inserter(reader.assumptions));
  return result;
}

std::optional<Polynomial> AffineReader::affine(const Expr &expr) {
  if (!expr->type.isIntegral())
    return std::nullopt;
  auto isAffine = [&](const Polynomial &p) { return scop.isAffine(p); };
  if (auto result = tryRead([&] { return reader.value(expr); }, isAffine);
      result || !isParameter(expr))
    return result;
  // A product of parameters is one more parameter.
  return tryRead([&] { return Polynomial::of(scop.atoms.intern(expr)); }, isAffine);
}

bool AffineReader::readBounds(const Expr &expr, Op op, std::vector<Polynomial> &bounds) {
  const std::vector<Expr> &in = expr->operands;
  if (expr->is(Op::Select) && !isParameter(expr) && (in[0]->is(Op::Lt) || in[0]->is(Op::Le))) {
    // In `a < b ? x : y`, x is the lesser arm if `x - y` is `a - b`.
    auto a = affine(in[0]->operands[0]);
    auto b = affine(in[0]->operands[1]);
    auto x = affine(in[1]);
    auto y = affine(in[2]);
    if (a && b && x && y && *x - *y == (op == Op::Min ? *a - *b : *b - *a)) {
      bounds.insert(bounds.end(), {*x, *y});
      return true;
    }
  }
  if (expr->is(op) && !isParameter(expr))
    return readBounds(in[0], op, bounds) && readBounds(in[1], op, bounds);
  std::optional<Polynomial> bound = affine(expr);
  if (bound)
    bounds.push_back(*bound);
  return bound.has_value();
}

std::optional<std::string> AffineReader::readCondition(const Expr &condition, bool holds,
                                                       std::vector<Polynomial> &compared) {
  const std::vector<Expr> &in = condition->operands;
  if (isParameter(condition)) {
    Atom truth = scop.atoms.intern(condition);
    classifyAtoms();
    return concat(islText(Polynomial::of(truth)), holds ? " > 0" : " <= 0");
  }
  if (condition->is(Op::Not))
    return readCondition(in[0], !holds, compared);
  if (condition->is(Op::And) || condition->is(Op::Or)) {
    auto left = readCondition(in[0], holds, compared);
    auto right = readCondition(in[1], holds, compared);
    if (!left || !right)
      return std::nullopt;
    return concat("(", *left, condition->is(Op::And) == holds ? " and " : " or ", *right, ")");
  }
  auto left = condition->isComparison() ? affine(in[0]) : std::nullopt;
  auto right = left ? affine(in[1]) : std::nullopt;
  if (!left || !right)
    return std::nullopt;
  std::string difference = islText(compared.emplace_back(*left - *right));
  if (condition->is(Op::Lt))
    return difference + (holds ? " < 0" : " >= 0");
  if (condition->is(Op::Le))
    return difference + (holds ? " <= 0" : " > 0");
  return condition->is(Op::Eq) == holds ? difference + " = 0"
                                        : concat("(", difference, " < 0 or ", difference, " > 0)");
}

std::optional<size_t> AffineReader::addLoop(const For &source) {
  Loop loop{makeVariable(source.counter->name, Type::int64()), source.counter};
  if (source.step != 1 || !readBounds(source.begin, Op::Max, loop.lower) ||
      !readBounds(source.end, Op::Min, loop.upper))
    return std::nullopt;
  counters[source.counter] = loop.counter;
  loop.atom = scop.atoms.intern(use(source.counter));
  loop.accumulators = source.accumulators;
  classifyAtoms();
  scop.loops.push_back(std::move(loop));
  return scop.loops.size() - 1;
}

Polynomial AffineReader::offsetOf(const Expr &place) {
  std::optional<Polynomial> offset =
      tryRead([&] { return reader.byteOffset(place); }, [](auto &) { return true; });
  // An atom for the whole place stands for an offset of which nothing is known.
  Polynomial result = offset ? *offset : Polynomial::of(scop.atoms.intern(place));
  classifyAtoms();
  return result;
}

Expr AffineReader::widen(const Expr &expr) {
  return rewrite(expr, [&](const Expr &node) -> Expr {
    if (auto counter = counters.find(node->variable); counter != counters.end())
      return cast(node->type, use(counter->second));
    auto subscript = node->is(Op::Index)
                         ? tryRead([&] { return reader.subscript(node->operands[1]); },
                                   [](auto &) { return true; })
                         : std::nullopt;
    if (!subscript)
      return nullptr;
    return index(widen(node->operands[0]), subscript->toExpr([&](Atom atom) {
      return scop.values[atom] ? scop.values[atom] : toInt64(widen(Expr(scop.atoms[atom])));
    }));
  });
}

} // namespace aclang::polyhedral
