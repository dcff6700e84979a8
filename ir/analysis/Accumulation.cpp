#include "ir/analysis/Accumulation.h"

#include "ir/Walk.h"

#include <algorithm>

namespace aclang::ir {
namespace {

bool holdsEveryValue(const Type &wide, const Type &narrow) {
  if (wide.isFloat() || narrow.isFloat())
    return wide.isFloat() &&
           (narrow.isFloat() ? wide.bits() >= narrow.bits() : wide.bits() > narrow.bits());
  return wide == narrow || narrow.isBool() ||
         (wide.bits() > narrow.bits() && (wide.isSigned() || !narrow.isSigned()));
}

Expr withoutWidening(const Expr &value) {
  bool widens = value->is(Op::Cast) && value->type.isNumber() &&
                value->operands[0]->type.isNumber() &&
                holdsEveryValue(value->type, value->operands[0]->type);
  return widens ? withoutWidening(value->operands[0]) : value;
}

std::optional<Combine> operatorOf(const Expr &value) {
  static const std::map<Op, Combine> operators = {
      {Op::Add, Combine::Add},       {Op::Sub, Combine::Add},     {Op::Mul, Combine::Mul},
      {Op::BitAnd, Combine::BitAnd}, {Op::BitOr, Combine::BitOr}, {Op::BitXor, Combine::BitXor},
      {Op::Min, Combine::Min},       {Op::Max, Combine::Max},     {Op::And, Combine::And},
      {Op::Or, Combine::Or}};
  if (value->is(Op::Math) && (value->name == "fmin" || value->name == "min"))
    return Combine::Min;
  if (value->is(Op::Math) && (value->name == "fmax" || value->name == "max"))
    return Combine::Max;
  auto found = operators.find(value->op);
  return found == operators.end() ? std::nullopt : std::optional(found->second);
}

/// Matches the updates of one place, and counts the uses of it that they explain.
class UpdateMatcher {
public:
  explicit UpdateMatcher(Expr place) : place(std::move(place)), type(this->place->type) {}

  std::optional<Combine> run(const Block &code) {
    walk(code, [&](const Stmt &stmt) {
      if (const auto *assign = stmt.as<Assign>(); assign != nullptr && same(assign->target, place))
        explained += matchValue(assign->value) ? 1 : 0;
      else if (const auto *branch = stmt.as<If>())
        matchBranch(*branch);
      for (const Reduction &reduction : reductionsOf(stmt))
        if (same(reduction.target, place) && !reduction.count &&
            reduction.combine != Combine::Custom) {
          found.push_back(reduction.combine);
          ++explained;
        }
    });
    size_t uses = 0;
    walkExprs(code, [&](const Expr &expr) { uses += same(expr, place) ? 1 : 0; });
    bool isAlike = !found.empty() && std::ranges::count(found, found.front()) == std::ssize(found);
    return isAlike && uses == explained ? std::optional(found.front()) : std::nullopt;
  }

private:
  bool isPlace(const Expr &value) const { return same(withoutWidening(value), place); }

  /// `if (x > m) m = x;`
  void matchBranch(const If &branch) {
    const auto *assign = branch.then.size() == 1 ? branch.then.front().as<Assign>() : nullptr;
    if (assign != nullptr && branch.otherwise.empty() && same(assign->target, place) &&
        matchChoice(branch.condition, assign->value, true))
      explained += 2;
  }

  /// The place takes `value` when the test has this outcome, and otherwise stays.
  bool matchChoice(const Expr &test, const Expr &value, bool outcome) {
    if (test->is(Op::And) && outcome)
      return matchChoice(test->operands[1], value, outcome) ||
             matchChoice(test->operands[0], value, outcome);
    if (!test->is(Op::Lt) && !test->is(Op::Le))
      return false;
    bool isOnLeft = isPlace(test->operands[0]);
    const Expr &other = test->operands[isOnLeft ? 1 : 0];
    bool isRounded = value->is(Op::Cast) && type.isFloat() && same(value->operands[0], other);
    if (!isPlace(test->operands[isOnLeft ? 0 : 1]) ||
        (!isRounded && !same(withoutWidening(value), withoutWidening(other))))
      return false;
    found.push_back(isOnLeft == outcome ? Combine::Max : Combine::Min);
    return true;
  }

  /// Whether the value is the place itself, or the place combined with something else.
  bool matchValue(const Expr &whole) {
    bool isConverted = whole->is(Op::Cast) && whole->type.isNumber();
    const Expr &value = isConverted ? whole->operands[0] : whole;
    if (isPlace(value)) {
      ++explained;
      return true;
    }
    if (value->is(Op::Select))
      return matchSelect(value, whole->type);
    std::optional<Combine> combine = operatorOf(value);
    if (!combine || !survivesConversion(*combine, value) || !extends(value, *combine))
      return false;
    found.push_back(*combine);
    ++explained;
    return true;
  }

  bool matchSelect(const Expr &value, const Type &result) {
    const std::vector<Expr> &in = value->operands;
    if (result != type || result.isFloat() != value->type.isFloat())
      return false;
    for (bool outcome : {true, false}) {
      const Expr &taken = in[outcome ? 1 : 2];
      if (isPlace(in[outcome ? 2 : 1]) &&
          (type.isFloat() || holdsEveryValue(type, withoutWidening(taken)->type)) &&
          matchChoice(in[0], taken, outcome)) {
        explained += 2;
        return true;
      }
    }
    return value->type == type && matchValue(in[1]) && matchValue(in[2]);
  }

  /// Whether converting each step's result to the place's type leaves the steps free to regroup.
  bool survivesConversion(Combine combine, const Expr &value) const {
    if (combine == Combine::And || combine == Combine::Or)
      return true;
    if (type.isFloat() || value->type == type)
      return type.isFloat() == value->type.isFloat();
    if (type.isBool() || combine == Combine::Min || combine == Combine::Max)
      return combine != Combine::Add && combine != Combine::Mul &&
             std::ranges::all_of(value->operands, [&](const Expr &operand) {
               return holdsEveryValue(type, withoutWidening(operand)->type);
             });
    return value->type.isInt();
  }

  bool extends(const Expr &value, Combine combine) const {
    if (combine == Combine::And || combine == Combine::Or) {
      if (value->is(Op::Cast) && isPlace(value->operands[0]))
        return true;
      if (value->is(Op::Ne) && isPlace(value->operands[0]) && isConstant(value->operands[1], 0))
        return true;
    } else if (combine != Combine::Min && combine != Combine::Max && value->is(Op::Cast) &&
               type.isInt() && value->type.isInt() && value->type.bits() >= type.bits() &&
               same(value->operands[0], place)) {
      return true;
    }
    if (isPlace(value))
      return true;
    return operatorOf(value) == combine &&
           (extends(value->operands[0], combine) ||
            (!value->is(Op::Sub) && extends(value->operands[1], combine)));
  }

  Expr place;
  Type type;
  std::vector<Combine> found;
  size_t explained = 0;
};

} // namespace

std::optional<Combine> accumulationInto(const Expr &place, const Block &code) {
  return place->type.isNumber() ? UpdateMatcher(place).run(code) : std::nullopt;
}

void dropIdleAccumulators(std::vector<Accumulator> &accumulators, const VarSet &written) {
  std::erase_if(accumulators, [&](const Accumulator &each) {
    return !written.contains(each.variable->variable);
  });
}

} // namespace aclang::ir
