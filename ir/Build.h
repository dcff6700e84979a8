#pragma once

#include "ir/Expr.h"

/// Constructors for expressions. They fold integer constants and identities, and never change a
/// floating-point result.
namespace aclang::ir {

Expr integer(const Type &type, int64_t value);
inline Expr int64(int64_t value) { return integer(Type::int64(), value); }
inline Expr boolean(bool value) { return integer(Type::boolean(), value ? 1 : 0); }
Expr real(const Type &type, double value);
/// `value` in any scalar or vector type.
Expr number(const Type &type, int64_t value);
Expr aggregate(const Type &type, std::vector<Expr> elements);

Expr use(const Var &variable);
Expr index(const Expr &base, const Expr &subscript);
inline Expr deref(const Expr &pointer) { return index(pointer, int64(0)); }
Expr member(const Expr &record, size_t field);
Expr lanes(const Expr &first, unsigned count);
Expr addressOf(const Expr &place);
inline Expr advance(const Expr &pointer, const Expr &by) { return addressOf(index(pointer, by)); }

Expr cast(const Type &type, const Expr &value);
inline Expr toInt64(const Expr &value) { return cast(Type::int64(), value); }
Expr bitcast(const Type &type, const Expr &value);
Expr unary(Op op, const Expr &value);
/// Both operands have the same type.
Expr binary(Op op, const Expr &a, const Expr &b);
Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);
Expr math(std::string name, const Type &type, std::vector<Expr> arguments);

Expr broadcast(const Expr &value, unsigned count);
Expr makeVector(std::vector<Expr> values);
Expr lane(const Expr &vector, unsigned number);

/// A team, launch or plan query with no operands, as a 64-bit integer.
Expr query(Op op);
Expr grantedThreads(const Expr &wanted);
Expr sameAllocation(const Expr &a, const Expr &b);
Expr adjustable(std::string name, const Expr &value);
Expr watched(const Type &type, int64_t fact, const Expr &pointer);

/// The same operation on other operands of the same types.
Expr rebuild(const Expr &expr, std::vector<Expr> operands);

inline Expr add(const Expr &a, const Expr &b) { return binary(Op::Add, a, b); }
inline Expr sub(const Expr &a, const Expr &b) { return binary(Op::Sub, a, b); }
inline Expr mul(const Expr &a, const Expr &b) { return binary(Op::Mul, a, b); }
inline Expr div(const Expr &a, const Expr &b) { return binary(Op::Div, a, b); }
inline Expr rem(const Expr &a, const Expr &b) { return binary(Op::Rem, a, b); }
inline Expr minimum(const Expr &a, const Expr &b) { return binary(Op::Min, a, b); }
inline Expr maximum(const Expr &a, const Expr &b) { return binary(Op::Max, a, b); }
inline Expr eq(const Expr &a, const Expr &b) { return binary(Op::Eq, a, b); }
inline Expr ne(const Expr &a, const Expr &b) { return binary(Op::Ne, a, b); }
inline Expr lt(const Expr &a, const Expr &b) { return binary(Op::Lt, a, b); }
inline Expr le(const Expr &a, const Expr &b) { return binary(Op::Le, a, b); }
inline Expr both(const Expr &a, const Expr &b) { return binary(Op::And, a, b); }
inline Expr either(const Expr &a, const Expr &b) { return binary(Op::Or, a, b); }
inline Expr negation(const Expr &value) { return unary(Op::Not, value); }
inline Expr plus(const Expr &a, int64_t b) { return add(a, integer(a->type, b)); }
inline Expr times(const Expr &a, int64_t b) { return mul(a, integer(a->type, b)); }
/// For a dividend that is not negative.
inline Expr ceilDiv(const Expr &a, const Expr &b) { return div(add(a, plus(b, -1)), b); }
inline Expr roundUp(const Expr &a, int64_t multiple) {
  return times(ceilDiv(a, integer(a->type, multiple)), multiple);
}

} // namespace aclang::ir
