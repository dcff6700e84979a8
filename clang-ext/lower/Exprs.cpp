#include "clang-ext/lower/BodyLowering.h"
#include "ir/Build.h"

#include <clang/AST/ExprCXX.h>

namespace aclang::frontend {
using llvm::dyn_cast;
using llvm::isa;

namespace {

std::optional<ir::Op> opFor(clang::BinaryOperatorKind kind) {
  static const std::map<clang::BinaryOperatorKind, ir::Op> ops = {
      {clang::BO_Add, ir::Op::Add},  {clang::BO_Sub, ir::Op::Sub},
      {clang::BO_Mul, ir::Op::Mul},  {clang::BO_Div, ir::Op::Div},
      {clang::BO_Rem, ir::Op::Rem},  {clang::BO_Shl, ir::Op::Shl},
      {clang::BO_Shr, ir::Op::Shr},  {clang::BO_And, ir::Op::BitAnd},
      {clang::BO_Or, ir::Op::BitOr}, {clang::BO_Xor, ir::Op::BitXor},
      {clang::BO_EQ, ir::Op::Eq},    {clang::BO_NE, ir::Op::Ne},
      {clang::BO_LT, ir::Op::Lt},    {clang::BO_LE, ir::Op::Le},
      {clang::BO_GT, ir::Op::Lt},    {clang::BO_GE, ir::Op::Le},
  };
  auto found = ops.find(kind);
  return found == ops.end() ? std::nullopt : std::optional(found->second);
}

ir::Expr asInteger(const ir::Expr &value) {
  return value->type.isPointer() ? ir::cast(ir::Type::uint64(), value) : value;
}

} // namespace

/// Steps through the nodes that only wrap another expression.
const clang::Expr *BodyLowering::unwrap(const clang::Expr *expr) {
  while (!standIns.contains(expr)) {
    const clang::Expr *inner = expr->IgnoreParens();
    if (const auto *full = dyn_cast<clang::FullExpr>(expr))
      inner = full->getSubExpr();
    else if (const auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(expr))
      inner = argument->getExpr();
    else if (const auto *parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(expr))
      inner = parameter->getReplacement();
    else if (const auto *variant = dyn_cast<clang::PseudoObjectExpr>(expr);
             variant != nullptr && variant->getNumSemanticExprs() == 1)
      inner = variant->getResultExpr();
    if (inner == expr || inner == nullptr)
      break;
    expr = inner;
  }
  return expr;
}

ir::Expr BodyLowering::condition(const clang::Expr *expr) {
  return ir::cast(ir::Type::boolean(), value(expr));
}

void BodyLowering::discard(const clang::Expr *expr) {
  if (expr == nullptr)
    return;
  expr = unwrap(expr);
  const auto *twoSided = dyn_cast<clang::BinaryOperator>(expr);
  const auto *oneSided = dyn_cast<clang::UnaryOperator>(expr);
  if (twoSided != nullptr && twoSided->isAssignmentOp()) {
    assignment(*twoSided, false);
  } else if (twoSided != nullptr && twoSided->isCommaOp()) {
    discard(twoSided->getLHS());
    discard(twoSided->getRHS());
  } else if (oneSided != nullptr && oneSided->isIncrementDecrementOp()) {
    increment(*oneSided, false);
  } else if (expr->isGLValue()) {
    lvalue(expr);
  } else {
    value(expr);
  }
}

ir::Expr BodyLowering::arithmetic(clang::BinaryOperatorKind kind, const ir::Expr &a,
                                  const ir::Expr &b) {
  ir::Op op = opFor(kind).value_or(ir::Op::Int);
  ir::expect(op != ir::Op::Int, "not an arithmetic operator");
  if (kind == clang::BO_GT || kind == clang::BO_GE)
    return ir::binary(op, asInteger(b), asInteger(a));
  if (a->type.isSigned() && op <= ir::Op::Mul && context.getLangOpts().isSignedOverflowDefined()) {
    ir::Type wrapping = ir::Type::integer(a->type.bits(), false);
    return ir::cast(a->type, ir::binary(op, ir::cast(wrapping, a), ir::cast(wrapping, b)));
  }
  ir::Expr left = asInteger(a);
  return ir::binary(op, left, ir::cast(left->type, asInteger(b)));
}

ir::Expr BodyLowering::pointerOffset(const ir::Expr &pointer, const clang::Expr *pointerExpr,
                                     const ir::Expr &by) {
  clang::QualType pointee = pointerExpr->getType()->getPointeeType();
  if (pointee->isVoidType())
    return ir::cast(pointer->type,
                    ir::advance(ir::cast(ir::Type::pointer(ir::Type::byte()), pointer), by));
  unit.type(pointee, pointerExpr->getExprLoc());
  ir::Expr count = elementCount(pointee, pointerExpr->getExprLoc());
  return ir::advance(
      pointer, ir::isConstant(count, 1) && by->type.isInt() ? by : ir::mul(ir::toInt64(by), count));
}

ir::Expr BodyLowering::cast(const clang::CastExpr &expr) {
  const clang::Expr *operand = expr.getSubExpr();
  if (isa<clang::ExplicitCastExpr>(expr))
    evaluateArrayLengths(expr.getType());
  switch (expr.getCastKind()) {
  case clang::CK_ToVoid:
    discard(operand);
    return nullptr;
  case clang::CK_ArrayToPointerDecay: {
    ir::Expr array = place(operand);
    return operand->getType()->isVariableArrayType() ? ir::addressOf(array)
                                                     : ir::advance(array, ir::int64(0));
  }
  case clang::CK_NullToPointer:
    return ir::integer(typeOf(&expr), 0);
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
    if (!expr.getType()->isPointerType() ||
        !isa<clang::CXXThisExpr>(operand->IgnoreParenImpCasts()))
      unsupported(&expr, "this conversion to a base class");
    return ir::addressOf(baseClass(ir::deref(value(operand)), expr));
  case clang::CK_FloatingCast:
  case clang::CK_FloatingToIntegral:
    // A constant may be spelled in a type that a device lacks.
    if (ir::Expr folded = unit.tryFold(expr))
      return folded;
    [[fallthrough]];
  case clang::CK_LValueToRValue:
  case clang::CK_NoOp:
  case clang::CK_BitCast:
  case clang::CK_IntegralCast:
  case clang::CK_IntegralToBoolean:
  case clang::CK_IntegralToFloating:
  case clang::CK_IntegralToPointer:
  case clang::CK_FloatingToBoolean:
  case clang::CK_PointerToIntegral:
  case clang::CK_PointerToBoolean:
  case clang::CK_ConstructorConversion:
  case clang::CK_UserDefinedConversion: {
    ir::Expr converted = value(operand);
    return converted ? ir::cast(typeOf(&expr), converted) : nullptr;
  }
  case clang::CK_FunctionToPointerDecay:
    return place(operand);
  default:
    typeOf(operand);
    typeOf(&expr);
    unsupported(&expr, concat("this conversion (", expr.getCastKindName(), ")"));
  }
}

ir::Expr BodyLowering::increment(const clang::UnaryOperator &expr, bool isUsed) {
  const clang::Expr *operand = expr.getSubExpr();
  LValue target = lvalue(operand);
  ir::Type type = typeOf(operand);
  ir::Expr before = ir::cast(type, load(target));
  if (isUsed)
    before = save("before", before);
  ir::Expr after;
  if (type.isPointer()) {
    after = pointerOffset(before, operand, ir::int64(expr.isIncrementOp() ? 1 : -1));
  } else {
    ir::Type promoted = type.bits() < 32 ? ir::Type::int32() : type;
    after = ir::cast(type, arithmetic(expr.isIncrementOp() ? clang::BO_Add : clang::BO_Sub,
                                      ir::cast(promoted, before), ir::number(promoted, 1)));
  }
  store(target, after);
  if (expr.isPostfix())
    return before;
  return target.bitField != nullptr ? load(target) : after;
}

ir::Expr BodyLowering::assignment(const clang::BinaryOperator &expr, bool isUsed) {
  ir::Expr result = value(expr.getRHS());
  if (expr.getLHS()->HasSideEffects(context) &&
      !isa<clang::DeclRefExpr>(expr.getRHS()->IgnoreParenImpCasts()))
    result = save("value", result);
  LValue target = lvalue(expr.getLHS());
  ir::Type type = typeOf(expr.getLHS());
  if (const auto *compound = dyn_cast<clang::CompoundAssignOperator>(&expr)) {
    clang::BinaryOperatorKind kind =
        clang::BinaryOperator::getOpForCompoundAssignment(expr.getOpcode());
    ir::Expr before =
        ir::cast(unit.type(compound->getComputationLHSType(), expr.getExprLoc()), load(target));
    if (type.isPointer())
      result = pointerOffset(before, expr.getLHS(),
                             kind == clang::BO_Add ? result
                                                   : ir::unary(ir::Op::Neg, ir::toInt64(result)));
    else
      result = ir::cast(type, arithmetic(kind, before, result));
  }
  if (isUsed)
    result = save("assigned", result);
  store(target, result);
  return target.bitField != nullptr ? load(target) : result;
}

ir::Expr BodyLowering::unary(const clang::UnaryOperator &expr) {
  const clang::Expr *operand = expr.getSubExpr();
  if (expr.isIncrementDecrementOp())
    return increment(expr, true);
  switch (expr.getOpcode()) {
  case clang::UO_AddrOf:
    return ir::cast(typeOf(&expr), ir::addressOf(place(operand)));
  case clang::UO_Plus:
    return value(operand);
  case clang::UO_Minus: {
    ir::Expr number = value(operand);
    if (number->type.isInt() && context.getLangOpts().isSignedOverflowDefined())
      return arithmetic(clang::BO_Sub, ir::number(number->type, 0), number);
    return ir::unary(ir::Op::Neg, number);
  }
  case clang::UO_Not:
    return ir::unary(ir::Op::BitNot, value(operand));
  case clang::UO_LNot:
    return ir::cast(typeOf(&expr), ir::negation(condition(operand)));
  default:
    typeOf(operand);
    unsupported(&expr, concat("the operator '",
                              clang::UnaryOperator::getOpcodeStr(expr.getOpcode()).str(), "'"));
  }
}

ir::Expr BodyLowering::logical(const clang::BinaryOperator &expr) {
  bool isAnd = expr.getOpcode() == clang::BO_LAnd;
  ir::Expr left = condition(expr.getLHS());
  if (ir::isConstant(left, isAnd ? 0 : 1))
    return left;
  ir::Expr right;
  ir::Block effects = collect([&] { right = condition(expr.getRHS()); });
  if (effects.empty())
    return ir::binary(isAnd ? ir::Op::And : ir::Op::Or, left, right);
  ir::Var result = ir::makeVariable("holds", left->type);
  emit(ir::Decl{result, left});
  effects.emplace_back(ir::Assign{ir::use(result), right}, location);
  emit(ir::If{isAnd ? ir::use(result) : ir::negation(ir::use(result)), std::move(effects)});
  return ir::use(result);
}

ir::Expr BodyLowering::binary(const clang::BinaryOperator &expr) {
  const clang::Expr *lhs = expr.getLHS();
  const clang::Expr *rhs = expr.getRHS();
  if (expr.isAssignmentOp())
    return assignment(expr, true);
  if (expr.isCommaOp()) {
    discard(lhs);
    return value(rhs);
  }
  if (expr.isLogicalOp())
    return ir::cast(typeOf(&expr), logical(expr));
  if (!opFor(expr.getOpcode()))
    unsupported(&expr, concat("the operator '", expr.getOpcodeStr().str(), "'"));

  ir::Expr a = value(lhs);
  ir::Expr b = value(rhs);
  if (expr.isAdditiveOp() && a->type.isPointer() && b->type.isPointer()) {
    ir::Expr size = ir::times(elementCount(lhs->getType()->getPointeeType(), expr.getExprLoc()),
                              static_cast<int64_t>(a->type.element().size()));
    return ir::div(ir::sub(ir::toInt64(a), ir::toInt64(b)), size);
  }
  if (expr.isAdditiveOp() && a->type.isPointer())
    return pointerOffset(
        a, lhs, expr.getOpcode() == clang::BO_Add ? b : ir::unary(ir::Op::Neg, ir::toInt64(b)));
  if (expr.isAdditiveOp() && b->type.isPointer())
    return pointerOffset(b, rhs, a);
  if (a->type.isFloat() && expr.getFPFeaturesInEffect(context.getLangOpts()).getFPContractMode() ==
                               clang::LangOptions::FPModeKind::FPM_Off)
    unit.allowsContraction = false;
  return ir::cast(typeOf(&expr), arithmetic(expr.getOpcode(), a, b));
}

ir::Expr BodyLowering::conditional(const clang::AbstractConditionalOperator &expr,
                                   bool wantsAddress) {
  if (const auto *shortForm = dyn_cast<clang::BinaryConditionalOperator>(&expr))
    standIns[shortForm->getOpaqueValue()] = save("tested", value(shortForm->getCommon()));
  auto lowerArm = [&](const clang::Expr *arm) {
    return wantsAddress ? ir::addressOf(place(arm)) : value(arm);
  };
  ir::Expr test = condition(expr.getCond());
  if (test->is(ir::Op::Int))
    return lowerArm(test->integer != 0 ? expr.getTrueExpr() : expr.getFalseExpr());

  ir::Expr ifTrue;
  ir::Expr ifFalse;
  ir::If branch{test, collect([&] { ifTrue = lowerArm(expr.getTrueExpr()); }),
                collect([&] { ifFalse = lowerArm(expr.getFalseExpr()); })};
  if (!ifTrue || !ifFalse) {
    emit(std::move(branch));
    return nullptr;
  }
  ifFalse = ir::cast(ifTrue->type, ifFalse);
  if (branch.then.empty() && branch.otherwise.empty() && ifTrue->type.isScalar())
    return ir::select(test, ifTrue, ifFalse);
  ir::Var result = ir::makeVariable("chosen", ifTrue->type);
  emit(ir::Decl{result});
  branch.then.emplace_back(ir::Assign{ir::use(result), ifTrue}, location);
  branch.otherwise.emplace_back(ir::Assign{ir::use(result), ifFalse}, location);
  emit(std::move(branch));
  return ir::use(result);
}

ir::Expr BodyLowering::statementExpr(const clang::StmtExpr &expr) {
  const clang::CompoundStmt *body = expr.getSubStmt();
  const auto *last =
      expr.getType()->isVoidType() ? nullptr : dyn_cast<clang::Expr>(body->body_back());
  if (last == nullptr && !expr.getType()->isVoidType())
    unsupported(&expr, "a label on the value of a statement expression");
  for (const clang::Stmt *stmt : body->body())
    if (stmt != last)
      statement(stmt);
  return last != nullptr ? save("result", value(last)) : nullptr;
}

ir::Expr BodyLowering::value(const clang::Expr *expr) {
  expr = unwrap(expr);
  if (auto known = standIns.find(expr); known != standIns.end())
    return known->second;

  const auto *name = dyn_cast<clang::DeclRefExpr>(expr);
  bool mayBeConstant =
      isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
          clang::CXXBoolLiteralExpr, clang::UnaryExprOrTypeTraitExpr, clang::OffsetOfExpr,
          clang::TypeTraitExpr, clang::SizeOfPackExpr, clang::SourceLocExpr>(expr) ||
      (name != nullptr && !bindings.contains(name->getDecl()->getCanonicalDecl()));
  if (ir::Expr folded = mayBeConstant ? unit.tryFold(*expr) : nullptr)
    return folded;

  if (const auto *choice = dyn_cast<clang::AbstractConditionalOperator>(expr))
    return conditional(*choice, false);
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(expr);
      operation != nullptr && !operation->isPtrMemOp())
    return binary(*operation);
  if (const auto *operation = dyn_cast<clang::UnaryOperator>(expr);
      operation != nullptr && operation->getOpcode() != clang::UO_Deref)
    return unary(*operation);
  if (expr->isGLValue() || isa<clang::MemberExpr, clang::CompoundLiteralExpr>(expr)) {
    ir::Expr loaded = load(lvalue(expr));
    return ir::cast(typeOf(expr), loaded);
  }
  if (const auto *conversion = dyn_cast<clang::CastExpr>(expr))
    return cast(*conversion);
  if (const auto *invocation = dyn_cast<clang::CallExpr>(expr))
    return call(*invocation);
  if (const auto *block = dyn_cast<clang::StmtExpr>(expr))
    return statementExpr(*block);
  if (isa<clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr>(expr))
    return ir::integer(typeOf(expr), 0);
  if (isa<clang::CXXThisExpr>(expr) && thisPointer)
    return thisPointer;
  if (isa<clang::InitListExpr, clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr,
          clang::CXXConstructExpr>(expr))
    return temporary(expr);
  if (const auto *size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(expr);
      size != nullptr && size->getKind() == clang::UETT_SizeOf) {
    clang::QualType measured = size->getTypeOfArgument();
    if (size->isArgumentType())
      evaluateArrayLengths(measured);
    auto each = static_cast<int64_t>(unit.type(measured, expr->getExprLoc()).size());
    return ir::cast(typeOf(expr), ir::times(elementCount(measured, expr->getExprLoc()), each));
  }
  typeOf(expr);
  unsupported(expr, concat("this expression (", expr->getStmtClassName(), ")"));
}

} // namespace aclang::frontend
