#include "ir/Build.h"

#include "ir/Diagnostics.h"

#include <algorithm>

namespace aclang::ir {
namespace {

Expr make(ExprNode node) { return std::make_shared<const ExprNode>(std::move(node)); }

Expr make(Op op, const Type &type, std::vector<Expr> operands) {
  return make({.op = op, .type = type, .operands = std::move(operands)});
}

int64_t wrap(const Type &type, int64_t value) {
  if (type.isBool())
    return value != 0 ? 1 : 0;
  unsigned unused = 64 - type.bits();
  uint64_t shifted = static_cast<uint64_t>(value) << unused;
  return type.isSigned() ? static_cast<int64_t>(shifted) >> unused
                         : static_cast<int64_t>(shifted >> unused);
}

std::optional<int64_t> fold(Op op, const Type &type, int64_t a, int64_t b) {
  auto ua = static_cast<uint64_t>(a);
  auto ub = static_cast<uint64_t>(b);
  bool less = type.isSigned() ? a < b : ua < ub;
  switch (op) {
  case Op::Add:
    return ua + ub;
  case Op::Sub:
    return ua - ub;
  case Op::Mul:
    return ua * ub;
  case Op::Div:
  case Op::Rem:
    if (b == 0 || b == -1)
      return std::nullopt;
    if (type.isSigned())
      return op == Op::Div ? a / b : a % b;
    return op == Op::Div ? ua / ub : ua % ub;
  case Op::Shl:
    return ua << (ub % type.bits());
  case Op::Shr:
    return type.isSigned() ? a >> (ub % type.bits()) : ua >> (ub % type.bits());
  case Op::BitAnd:
  case Op::And:
    return a & b;
  case Op::BitOr:
  case Op::Or:
    return a | b;
  case Op::BitXor:
    return a ^ b;
  case Op::Min:
    return less ? a : b;
  case Op::Max:
    return less ? b : a;
  case Op::Eq:
    return a == b;
  case Op::Ne:
    return a != b;
  case Op::Lt:
    return less;
  case Op::Le:
    return less || a == b;
  default:
    return std::nullopt;
  }
}

/// Returns null if no identity applies.
Expr simplifyIntegers(Op op, const Expr &a, const Expr &b) {
  auto right = constantOf(b);
  switch (op) {
  case Op::Add:
    if (isConstant(a, 0) || right == 0)
      return right == 0 ? a : b;
    if (right && a->is(Op::Add) && a->operands[1]->is(Op::Int) && a->type.bits() == 64)
      return add(a->operands[0], add(a->operands[1], b));
    return nullptr;
  case Op::Sub:
    if (same(a, b))
      return integer(a->type, 0);
    return right == 0 ? a : nullptr;
  case Op::Mul:
    if (isConstant(a, 0) || right == 1)
      return a;
    return isConstant(a, 1) || right == 0 ? b : nullptr;
  case Op::Div:
    return right == 1 ? a : nullptr;
  case Op::Rem:
    return right == 1 ? integer(a->type, 0) : nullptr;
  case Op::Shl:
  case Op::Shr:
    return right == 0 ? a : nullptr;
  case Op::Min:
  case Op::Max:
    return same(a, b) ? a : nullptr;
  case Op::Eq:
  case Op::Le:
    return same(a, b) ? boolean(true) : nullptr;
  case Op::And:
  case Op::Or: {
    int64_t neutral = op == Op::And ? 1 : 0;
    if (a->is(Op::Int))
      return a->integer == neutral ? b : a;
    if (right)
      return *right == neutral ? a : b;
    return same(a, b) ? a : nullptr;
  }
  default:
    return nullptr;
  }
}

bool keepsEveryValue(const Type &from, const Type &to) {
  if (from.isBool())
    return to.isIntegral();
  return from.isInt() && to.isInt() && to.bits() > from.bits() &&
         (to.isSigned() || !from.isSigned());
}

Type boolLike(const Type &type) {
  return type.isVector() ? Type::vector(Type::boolean(), type.length()) : Type::boolean();
}

} // namespace

Expr integer(const Type &type, int64_t value) {
  expect(type.isIntegral() || type.isPointer(), "an integer constant of another type");
  return make({.op = Op::Int, .type = type, .integer = wrap(type, value)});
}

Expr real(const Type &type, double value) {
  return make({.op = Op::Float,
               .type = type,
               .real = type.bits() == 32 ? static_cast<float>(value) : value});
}

Expr number(const Type &type, int64_t value) {
  if (type.isVector())
    return broadcast(number(type.element(), value), type.length());
  if (!type.isFloat())
    return integer(type, value);
  return real(type, type.bits() == 32 ? static_cast<float>(value) : static_cast<double>(value));
}

Expr aggregate(const Type &type, std::vector<Expr> elements) {
  return make(Op::Aggregate, type, std::move(elements));
}

Expr use(const Var &variable) {
  return make({.op = Op::Variable, .type = variable->type, .variable = variable});
}

Expr index(const Expr &base, const Expr &subscript) {
  expect(base->type.isPointer() || base->type.isArray(), "subscript of a non-array");
  if (base->is(Op::AddressOf)) {
    const Expr &place = base->operands[0];
    if (isConstant(subscript, 0))
      return place;
    if (place->is(Op::Index)) {
      const Expr &first = place->operands[1];
      return index(place->operands[0],
                   isConstant(first, 0) ? subscript : add(toInt64(first), toInt64(subscript)));
    }
  }
  return make(Op::Index, base->type.element(), {base, subscript});
}

Expr member(const Expr &record, size_t field) {
  expect(record->type.isRecord() && field < record->type.record().fields.size(), "no such field");
  return make({.op = Op::Member,
               .type = record->type.record().fields[field].type,
               .operands = {record},
               .integer = static_cast<int64_t>(field)});
}

Expr lanes(const Expr &first, unsigned count) {
  return make(Op::Lanes, Type::vector(first->type, count), {first});
}

Expr addressOf(const Expr &place) {
  expect(place->isPlace(), "address of a value");
  if (place->is(Op::Index) && place->operands[0]->type.isPointer() &&
      isConstant(place->operands[1], 0))
    return place->operands[0];
  return make(Op::AddressOf, Type::pointer(place->type), {place});
}

Expr cast(const Type &type, const Expr &value) {
  if (value->type == type)
    return value;
  if (value->is(Op::Int) && (!type.isFloat() || value->type.isSigned() || value->integer >= 0))
    return number(type, value->integer);
  if (value->is(Op::Float) && type.isFloat())
    return real(type, value->real);
  if (value->is(Op::Cast)) {
    const Expr &inner = value->operands[0];
    if ((type.isIntegral() && keepsEveryValue(inner->type, value->type)) ||
        (type.isPointer() && value->type.isPointer() && inner->type.isPointer()))
      return cast(type, inner);
  }
  return make(Op::Cast, type, {value});
}

Expr bitcast(const Type &type, const Expr &value) {
  return value->type == type ? value : make(Op::Bitcast, type, {value});
}

Expr unary(Op op, const Expr &value) {
  if (value->is(Op::Int)) {
    if (op == Op::Neg)
      return sub(integer(value->type, 0), value);
    return op == Op::Not ? boolean(value->integer == 0) : integer(value->type, ~value->integer);
  }
  if (op == Op::Neg && value->is(Op::Float))
    return real(value->type, -value->real);
  if (op == Op::Not && value->is(Op::Not))
    return value->operands[0];
  return make(op, value->type, {value});
}

Expr binary(Op op, const Expr &a, const Expr &b) {
  if (a->type != b->type)
    internalError(concat("'", nameOf(op), "' of ", a->type.str(), " and ", b->type.str()));
  Type result = op >= Op::Eq && op <= Op::Le ? boolLike(a->type) : a->type;
  if (a->type.isIntegral()) {
    if (a->is(Op::Int) && b->is(Op::Int))
      if (auto value = fold(op, a->type, a->integer, b->integer))
        return integer(result, *value);
    if (Expr simpler = simplifyIntegers(op, a, b))
      return simpler;
  }
  return make(op, result, {a, b});
}

Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse) {
  if (auto known = constantOf(condition))
    return *known != 0 ? ifTrue : ifFalse;
  if (same(ifTrue, ifFalse))
    return ifTrue;
  return make(Op::Select, ifTrue->type, {condition, ifTrue, ifFalse});
}

Expr math(std::string name, const Type &type, std::vector<Expr> arguments) {
  // The product is the correctly rounded square.
  if (name == "pow" && arguments[1]->is(Op::Float) && arguments[1]->real == 2)
    return mul(arguments[0], arguments[0]);
  return make(
      {.op = Op::Math, .type = type, .operands = std::move(arguments), .name = std::move(name)});
}

Expr broadcast(const Expr &value, unsigned count) {
  return make(Op::Broadcast, Type::vector(value->type, count), {value});
}

Expr makeVector(std::vector<Expr> values) {
  Type type = Type::vector(values.front()->type, values.size());
  return make(Op::MakeVector, type, std::move(values));
}

Expr lane(const Expr &vector, unsigned number) {
  if (vector->is(Op::Broadcast))
    return vector->operands[0];
  if (vector->is(Op::MakeVector))
    return vector->operands[number];
  return make(
      {.op = Op::Lane, .type = vector->type.element(), .operands = {vector}, .integer = number});
}

Expr query(Op op) { return make(op, Type::int64(), {}); }

Expr grantedThreads(const Expr &wanted) {
  return isConstant(wanted, 1) ? wanted : make(Op::GrantedThreads, wanted->type, {wanted});
}

Expr sameAllocation(const Expr &a, const Expr &b) {
  return make(Op::SameAllocation, Type::boolean(), {a, b});
}

Expr adjustable(std::string name, const Expr &value) {
  return make(
      {.op = Op::Adjustable, .type = value->type, .operands = {value}, .name = std::move(name)});
}

Expr watched(const Type &type, int64_t fact, const Expr &pointer) {
  return make(Op::Watched, type, {int64(fact), pointer});
}

Expr rebuild(const Expr &expr, std::vector<Expr> operands) {
  if (operands == expr->operands)
    return expr;
  switch (expr->op) {
  case Op::Index:
    return index(operands[0], operands[1]);
  case Op::AddressOf:
    return addressOf(operands[0]);
  case Op::Cast:
    return cast(expr->type, operands[0]);
  case Op::Neg:
  case Op::Not:
  case Op::BitNot:
    return unary(expr->op, operands[0]);
  case Op::Math:
    return math(expr->name, expr->type, std::move(operands));
  case Op::Select:
    return select(operands[0], operands[1], operands[2]);
  default:
    if (expr->op >= Op::Add && expr->op <= Op::Or)
      return binary(expr->op, operands[0], operands[1]);
    ExprNode copy = *expr;
    copy.operands = std::move(operands);
    return make(std::move(copy));
  }
}

} // namespace aclang::ir
