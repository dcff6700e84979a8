// Conversions and arithmetic for the numbers that the IR lacks: complex and half-precision ones.
#include "clang-ext/lower/BodyLowering.h"

#include "ir/Build.h"

namespace aclang::frontend {
namespace {

/// A real number has a null imaginary part, which unlike zero leaves signs and infinities alone.
struct Parts {
  explicit Parts(const ir::Expr &number)
      : real(number->type.isRecord() ? ir::member(number, 0) : number),
        imaginary(number->type.isRecord() ? ir::member(number, 1) : nullptr) {}

  ir::Expr imaginaryOrZero() const { return imaginary ? imaginary : ir::number(real->type, 0); }

  ir::Expr real;
  ir::Expr imaginary;
};

clang::QualType partType(clang::QualType type) {
  const auto *complex = type->getAs<clang::ComplexType>();
  return complex != nullptr ? complex->getElementType() : type;
}

} // namespace

clang::QualType BodyLowering::widened(clang::QualType type) const {
  return type->isFloat16Type() ? context.FloatTy : type;
}

ir::Expr BodyLowering::makeComplex(const ir::Expr &real, const ir::Expr &imaginary) {
  ir::Expr result = ir::use(ir::makeVariable("number", unit.complexType(real->type)));
  emit(ir::Decl{result->variable});
  emit(ir::Assign{ir::member(result, 0), real});
  emit(ir::Assign{ir::member(result, 1), imaginary});
  return result;
}

ir::Expr BodyLowering::convert(const ir::Expr &value, clang::QualType from, clang::QualType to) {
  ir::Type type = unit.type(to, {});
  if (context.hasSameUnqualifiedType(from, to))
    return ir::cast(type, value);
  if (from->isAnyComplexType() || to->isAnyComplexType()) {
    Parts parts(value);
    ir::Expr real = convert(parts.real, partType(from), partType(to));
    ir::Expr imaginary = parts.imaginary ? convert(parts.imaginary, partType(from), partType(to))
                                         : ir::number(real->type, 0);
    if (to->isBooleanType())
      return ir::either(real, imaginary);
    return to->isAnyComplexType() ? makeComplex(real, imaginary) : real;
  }
  if (from->isFloat16Type())
    return ir::cast(type, ir::math("half_to_float", ir::Type::floating(32), {value}));
  if (!to->isFloat16Type())
    return ir::cast(type, value);
  // An integer that a float would round is too large for half precision anyway.
  return value->type == ir::Type::floating(64)
             ? ir::math("double_to_half", type, {value})
             : ir::math("float_to_half", type, {ir::cast(ir::Type::floating(32), value)});
}

/// As on the host, half-precision arithmetic is rounded only at a cast, an assignment or a call.
ir::Expr BodyLowering::operand(const clang::Expr *expr) {
  if (!expr->getType()->isFloat16Type())
    return value(expr);
  const auto *inner = llvm::dyn_cast<clang::BinaryOperator>(expr->IgnoreParens());
  if (inner != nullptr && (inner->isAdditiveOp() || inner->isMultiplicativeOp()) &&
      expr->getType().UseExcessPrecision(context)) {
    ir::Expr left = operand(inner->getLHS());
    return arithmetic(inner->getOpcode(), left, operand(inner->getRHS()));
  }
  if (const auto *sign = llvm::dyn_cast<clang::UnaryOperator>(expr->IgnoreParens());
      sign != nullptr && sign->getOpcode() == clang::UO_Minus)
    return ir::unary(ir::Op::Neg, operand(sign->getSubExpr()));
  return convert(value(expr), expr->getType(), context.FloatTy);
}

ir::Expr BodyLowering::compute(clang::BinaryOperatorKind kind, const ir::Expr &a,
                               const ir::Expr &b) {
  if (!a->type.isRecord() && !b->type.isRecord())
    return arithmetic(kind, a, b);
  Parts x(a->type.isRecord() ? a : save("factor", a));
  Parts y(b->type.isRecord() ? b : save("factor", b));
  auto support = [&](const std::string &name) {
    return x.real->type.bits() == 32 ? name + "f" : name;
  };
  auto range = context.getLangOpts().getComplexRange();

  if (kind == clang::BO_EQ || kind == clang::BO_NE) {
    ir::Expr equal =
        ir::both(ir::eq(x.real, y.real), ir::eq(x.imaginaryOrZero(), y.imaginaryOrZero()));
    return kind == clang::BO_EQ ? equal : ir::negation(equal);
  }
  if (kind == clang::BO_Add || kind == clang::BO_Sub) {
    ir::Expr imaginary = x.imaginary;
    if (x.imaginary && y.imaginary)
      imaginary = arithmetic(kind, x.imaginary, y.imaginary);
    else if (y.imaginary)
      imaginary = kind == clang::BO_Add ? y.imaginary : ir::unary(ir::Op::Neg, y.imaginary);
    return makeComplex(arithmetic(kind, x.real, y.real), imaginary);
  }
  if (!y.imaginary)
    return makeComplex(arithmetic(kind, x.real, y.real), arithmetic(kind, x.imaginary, y.real));
  if (kind == clang::BO_Div)
    return invoke(support("__aclang_quotient"),
                  {x.imaginary ? a : makeComplex(x.real, x.imaginaryOrZero()), b});
  if (!x.imaginary)
    return makeComplex(ir::mul(x.real, y.real), ir::mul(x.real, y.imaginary));

  ir::Expr product =
      makeComplex(ir::sub(ir::mul(x.real, y.real), ir::mul(x.imaginary, y.imaginary)),
                  ir::add(ir::mul(x.real, y.imaginary), ir::mul(x.imaginary, y.real)));
  if (range == clang::LangOptions::CX_Full || range == clang::LangOptions::CX_None) {
    Parts z(product);
    emit(ir::If{ir::both(ir::ne(z.real, z.real), ir::ne(z.imaginary, z.imaginary)), collect([&] {
                  emit(ir::Assign{product, invoke(support("__aclang_lost_product"), {a, b})});
                })});
  }
  return product;
}

} // namespace aclang::frontend
