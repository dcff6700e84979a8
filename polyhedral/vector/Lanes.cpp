#include "polyhedral/vector/Lanes.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Slices.h"
#include "polyhedral/vector/Addresses.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

Expr laneOf(const Expr &vector, unsigned number) {
  Expr value = lane(vector, number);
  // A true lane holds all ones.
  return value->type.isBool() ? ne(value, boolean(false)) : value;
}

Expr reversed(const Expr &vector) {
  std::vector<Expr> values;
  for (unsigned i = vector->type.length(); i-- > 0;)
    values.push_back(lane(vector, i));
  return makeVector(std::move(values));
}

Stmt ifActive(const Mask &mask, unsigned number, const Assign &assign) {
  return mask.lanes ? Stmt(If{laneOf(mask.lanes, number), {assign}}) : Stmt(assign);
}

/// An integer with a byte for each lane. OpenCL's `any` and `all` branch on each lane in PoCL.
Expr packLanes(const Expr &mask, Op fold) {
  unsigned count = mask->type.length();
  Expr bytes = cast(Type::vector(Type::byte(), count), mask);
  if (count <= 8)
    return bitcast(Type::integer(8 * count, false), bytes);
  Expr halves = bitcast(Type::vector(Type::uint64(), 2), bytes);
  return binary(fold, lane(halves, 0), lane(halves, 1));
}

bool mayTrap(const Expr &expr) {
  return expr->type.isInt() && (expr->is(Op::Div) || expr->is(Op::Rem)) &&
         constantOf(expr->operands[1]).value_or(0) <= 0;
}

bool hasVectorForm(const Expr &expr) {
  return expr->op >= Op::Cast && expr->op <= Op::Math && expr->type.isNumber() &&
         std::ranges::all_of(expr->operands, [&](const Expr &operand) {
           const Type &type = operand->type;
           if (expr->is(Op::Bitcast))
             return type.isNumber() && !type.isBool() && !expr->type.isBool();
           return type.isNumber() && (!expr->is(Op::Math) || type == expr->type);
         });
}

Expr onVectors(const Expr &expr, std::vector<Expr> operands) {
  ExprNode node = *expr;
  node.type = Type::vector(expr->type, operands.front()->type.length());
  node.operands = std::move(operands);
  return std::make_shared<const ExprNode>(std::move(node));
}

bool takesAngle(const Expr &expr) {
  return expr->is(Op::Math) && expr->type == Type::floating(32) &&
         (expr->name == "sin" || expr->name == "cos" || expr->name == "tan");
}

/// PoCL gets the small angles of a vector of floats wrong if it also holds a huge one.
Expr keepAnglesApart(const Expr &function, Expr angles, Block &out) {
  constexpr int64_t huge = 1 << 22;
  angles = let(out, "angles", angles);
  const Type &type = angles->type;
  Expr isSmall = let(out, "is_small", lt(math("fabs", type, {angles}), number(type, huge)));
  Expr small =
      let(out, "of_small", onVectors(function, {select(isSmall, angles, number(type, 0))}));
  return select(everyLane(isSmall), small, select(isSmall, small, onVectors(function, {angles})));
}

} // namespace

Expr anyLane(const Expr &mask) {
  Expr packed = packLanes(mask, Op::BitOr);
  return ne(packed, integer(packed->type, 0));
}

Expr everyLane(const Expr &mask) {
  Expr packed = packLanes(mask, Op::BitAnd);
  return eq(packed, integer(packed->type, 0x0101010101010101));
}

bool testsLanes(const Expr &expr, Op comparison) {
  return expr->is(comparison) && expr->type.isBool() && anyOf(expr, [](const Expr &node) {
           return node->is(Op::Bitcast) && node->operands[0]->type.isVector();
         });
}

bool Lanes::varies(const Expr &expr) const {
  return anyOf(expr, [&](const Expr &node) {
    return node->variable == counter || vectors.contains(node->variable);
  });
}

bool Lanes::isHarmless(const Expr &expr) const {
  bool harmless = !anyOf(expr, mayTrap);
  forEachLoad(expr, [&](const Expr &place) {
    std::optional<Slice> slice = sliceOf(place);
    bool isInsideVariable = slice && slice->offset >= 0 &&
                            slice->offset + place->type.size() <= slice->owner->type.size();
    harmless &= isInsideVariable ||
                std::ranges::any_of(accessed, [&](const Expr &each) { return same(place, each); });
  });
  return harmless;
}

Expr Lanes::vectorPlace(const Expr &place) const {
  if (place->variable)
    return use(vectors.at(place->variable));
  if (!place->is(Op::Index) || varies(place->operands[1]))
    throw NoVectorForm();
  return index(vectorPlace(place->operands[0]), place->operands[1]);
}

Expr Lanes::inLane(const Expr &expr, unsigned number) const {
  return rewrite(expr, [&](const Expr &node) -> Expr {
    if (node->variable == counter)
      return plus(node, number);
    return node->isPlace() && vectors.contains(owningVariable(node))
               ? laneOf(vectorPlace(node), number)
               : nullptr;
  });
}

Expr Lanes::laneByLane(const Expr &expr, const Mask &mask) const {
  bool needsMask = mask.lanes && !isHarmless(expr);
  std::vector<Expr> values;
  values.reserve(width);
  for (unsigned i = 0; i < width; ++i)
    values.push_back(needsMask
                         ? select(laneOf(mask.lanes, i), inLane(expr, i), number(expr->type, 0))
                         : inLane(expr, i));
  return makeVector(std::move(values));
}

bool Lanes::isVectorAccess(const Expr &place) const {
  return isContiguous(place, counter) &&
         !anyOf(place, [&](const Expr &node) { return vectors.contains(node->variable); });
}

Mask Lanes::narrow(const Mask &mask, const Expr &holds, Block &out) {
  return {let(out, "mask", mask.lanes ? both(mask.lanes, holds) : holds), false};
}

Expr Lanes::widenChoice(const Expr &expr, const Mask &mask, Block &out) const {
  const std::vector<Expr> &in = expr->operands;
  if (std::all_of(in.begin() + 1, in.end(), [&](const Expr &arm) { return isHarmless(arm); })) {
    if (expr->is(Op::Select) && !varies(in[0]) && (mask.hasActiveLane || isHarmless(in[0])))
      return select(in[0], widen(in[1], mask, out), widen(in[2], mask, out));
    std::vector<Expr> operands = in;
    for (Expr &operand : operands)
      operand = widen(operand, mask, out);
    return onVectors(expr, std::move(operands));
  }
  Expr holds = let(out, "holds", widen(in[0], mask, out));
  std::vector<Expr> operands = {holds};
  for (size_t arm = 1; arm < in.size(); ++arm) {
    bool isTakenIfTrue = arm == 1 && !expr->is(Op::Or);
    Mask taken = narrow(mask, isTakenIfTrue ? holds : negation(holds), out);
    operands.push_back(widen(in[arm], taken, out));
  }
  return onVectors(expr, std::move(operands));
}

Expr Lanes::widen(const Expr &expr, const Mask &mask, Block &out) const {
  if (!expr->type.isNumber())
    throw NoVectorForm();
  if (!varies(expr))
    return broadcast(mask.hasActiveLane || isHarmless(expr)
                         ? expr
                         : select(anyLane(mask.lanes), expr, number(expr->type, 0)),
                     width);
  if (expr->variable == counter) {
    std::vector<Expr> offsets;
    offsets.reserve(width);
    for (unsigned i = 0; i < width; ++i)
      offsets.push_back(integer(expr->type, i));
    return add(broadcast(expr, width), makeVector(std::move(offsets)));
  }
  if (expr->isPlace()) {
    bool isSafe = !mask.lanes || isHarmless(expr);
    if (vectors.contains(owningVariable(expr))) {
      Expr all = vectorPlace(expr);
      return isSafe || mask.hasActiveLane ? all
                                          : select(anyLane(mask.lanes), all, number(all->type, 0));
    }
    if (!mask.lanes && !expr->type.isBool() && counter->type == Type::int64() &&
        isVectorAccess(substitute(expr, {{counter, times(use(counter), -1)}})))
      return reversed(let(out, "backwards", lanes(inLane(expr, width - 1), width)));
    if (!isVectorAccess(expr))
      return laneByLane(expr, mask);
    return isSafe ? lanes(expr, width)
                  : select(everyLane(mask.lanes), lanes(expr, width), laneByLane(expr, mask));
  }
  if (!hasVectorForm(expr))
    return laneByLane(expr, mask);
  if (expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or))
    return widenChoice(expr, mask, out);
  std::vector<Expr> operands = expr->operands;
  for (Expr &operand : operands)
    operand = widen(operand, mask, out);
  if (takesAngle(expr))
    return keepAnglesApart(expr, operands[0], out);
  if (mask.lanes && mayTrap(expr))
    operands[1] = select(mask.lanes, operands[1], number(operands[1]->type, 1));
  return onVectors(expr, std::move(operands));
}

void Lanes::storeInTurn(const Assign &assign, const Mask &mask, Block &out) const {
  if (!varies(assign.target))
    throw NoVectorForm();
  for (unsigned i = 0; i < width; ++i)
    out.push_back(ifActive(mask, i, {inLane(assign.target, i), inLane(assign.value, i)}));
}

void Lanes::store(const Assign &assign, const Mask &mask, Block &out) const {
  const Expr &target = assign.target;
  if (!varies(target))
    throw NoVectorForm();
  Expr values = widen(assign.value, mask, out);
  bool isWhole = isVectorAccess(target);
  if (isWhole && (!mask.lanes || isHarmless(target))) {
    // No other iteration writes these elements, so a masked lane can store back what is there.
    Expr old = lanes(target, width);
    out.emplace_back(Assign{old, mask.lanes ? select(mask.lanes, values, old) : values});
    return;
  }
  values = let(out, "values", values);
  Block singly;
  for (unsigned i = 0; i < width; ++i)
    singly.push_back(ifActive(mask, i, {inLane(target, i), laneOf(values, i)}));
  if (isWhole)
    singly = {If{everyLane(mask.lanes), {Assign{lanes(target, width), values}}, std::move(singly)}};
  append(out, std::move(singly));
}

} // namespace aclang::polyhedral
