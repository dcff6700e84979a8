#include "clang-ext/lower/BodyLowering.h"

#include "clang-ext/lower/Atomics.h"
#include "ir/Build.h"

#include <clang/AST/ExprConcepts.h>
#include <llvm/Support/SaveAndRestore.h>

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
    if (const auto *constant = dyn_cast<clang::ConstantExpr>(expr))
      inner = constant->isImmediateInvocation() ? expr : constant->getSubExpr();
    else if (const auto *bound = dyn_cast<clang::CXXBindTemporaryExpr>(expr))
      inner = bound->getSubExpr();
    else if (const auto *rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(expr))
      inner = rewritten->getSemanticForm();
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
  return convert(value(expr), expr->getType(), context.BoolTy);
}

void BodyLowering::discard(const clang::Expr *expr) {
  if (expr == nullptr)
    return;
  expr = unwrap(expr);
  if (standIns.contains(expr))
    return;
  const auto *twoSided = dyn_cast<clang::BinaryOperator>(expr);
  const auto *oneSided = dyn_cast<clang::UnaryOperator>(expr);
  if (const auto *full = dyn_cast<clang::ExprWithCleanups>(expr)) {
    fullExpression([&] {
      discard(full->getSubExpr());
      return nullptr;
    });
  } else if (twoSided != nullptr && twoSided->isAssignmentOp()) {
    assignment(*twoSided, Use::None);
  } else if (twoSided != nullptr && twoSided->isCommaOp()) {
    discard(twoSided->getLHS());
    discard(twoSided->getRHS());
  } else if (oneSided != nullptr && oneSided->isIncrementDecrementOp()) {
    increment(*oneSided, Use::None);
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
  case clang::CK_FunctionToPointerDecay:
    return address(operand);
  case clang::CK_NullToPointer:
  case clang::CK_NullToMemberPointer:
    discard(operand->HasSideEffects(context) ? operand : nullptr);
    return ir::integer(typeOf(&expr), expr.getType()->isMemberPointerType() ? -1 : 0);
  case clang::CK_MemberPointerToBoolean:
    return ir::ne(value(operand), ir::int64(-1));
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived: {
    if (!expr.getType()->isPointerType())
      return convertClass(place(operand), expr);
    ir::Expr pointer = save("object", value(operand));
    ir::Expr converted = ir::addressOf(convertClass(ir::deref(pointer), expr));
    if (expr.getCastKind() == clang::CK_UncheckedDerivedToBase ||
        isa<clang::CXXThisExpr>(operand->IgnoreParenImpCasts()))
      return converted;
    return ir::select(ir::cast(ir::Type::boolean(), pointer), converted,
                      ir::integer(converted->type, 0));
  }
  case clang::CK_LValueToRValueBitCast: {
    ir::Expr source = place(operand);
    ir::Type type = typeOf(&expr);
    if (type.isNumber() && source->type.isNumber())
      return ir::bitcast(type, source);
    ir::Expr result = declareStorage("bits", expr.getType(), expr.getExprLoc());
    clang::QualType bytes =
        context.getConstantArrayType(context.UnsignedCharTy, llvm::APInt(64, type.size()), nullptr,
                                     clang::ArraySizeModifier::Normal, 0);
    copy(partAt(result, 0, bytes), partAt(source, 0, bytes), bytes);
    return result;
  }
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
  case clang::CK_FloatingRealToComplex:
  case clang::CK_FloatingComplexToReal:
  case clang::CK_FloatingComplexToBoolean:
  case clang::CK_FloatingComplexCast:
  case clang::CK_ConstructorConversion:
  case clang::CK_UserDefinedConversion: {
    ir::Expr converted = value(operand);
    if (!converted)
      return nullptr;
    typeOf(&expr);
    return convert(converted, operand->getType(), expr.getType());
  }
  case clang::CK_IntegralComplexToFloatingComplex:
    // An integer operand of complex arithmetic passes through a complex integer.
    if (const auto *inner = dyn_cast<clang::CastExpr>(operand->IgnoreParens());
        inner != nullptr && inner->getCastKind() == clang::CK_IntegralRealToComplex)
      return convert(value(inner->getSubExpr()), inner->getSubExpr()->getType(), expr.getType());
    [[fallthrough]];
  default:
    typeOf(operand);
    typeOf(&expr);
    unsupported(&expr, concat("this conversion (", expr.getCastKindName(), ")"));
  }
}

BodyLowering::Assignment BodyLowering::increment(const clang::UnaryOperator &expr, Use use) {
  const clang::Expr *operand = expr.getSubExpr();
  clang::QualType written = operand->getType();
  LValue target = lvalue(operand);
  if (use == Use::Place && !target.place->variable)
    target.place = ir::deref(save("assigned", ir::addressOf(target.place)));
  ir::Expr before = ir::cast(typeOf(operand), load(target));
  if (use == Use::Value)
    before = save("before", before);
  ir::Expr after;
  if (written->isPointerType()) {
    after = pointerOffset(before, operand, ir::int64(expr.isIncrementOp() ? 1 : -1));
  } else {
    clang::QualType promoted =
        written->isIntegerType() && before->type.bits() < 32 ? context.IntTy : widened(written);
    after = convert(compute(expr.isIncrementOp() ? clang::BO_Add : clang::BO_Sub,
                            convert(before, written, promoted),
                            convert(ir::number(ir::Type::int32(), 1), context.IntTy, promoted)),
                    promoted, written);
  }
  store(target, after);
  if (expr.isPostfix())
    return {target, before};
  return {target, target.bitField != nullptr ? load(target) : after};
}

BodyLowering::Assignment BodyLowering::assignment(const clang::BinaryOperator &expr, Use use) {
  const auto *compound = dyn_cast<clang::CompoundAssignOperator>(&expr);
  ir::Expr result = compound != nullptr ? operand(expr.getRHS()) : value(expr.getRHS());
  if (expr.getLHS()->HasSideEffects(context))
    result = save("value", result);
  LValue target = lvalue(expr.getLHS());
  if (use == Use::Place && !target.place->variable)
    target.place = ir::deref(save("assigned", ir::addressOf(target.place)));
  clang::QualType type = expr.getLHS()->getType();
  typeOf(expr.getLHS());

  if (compound != nullptr) {
    clang::BinaryOperatorKind kind =
        clang::BinaryOperator::getOpForCompoundAssignment(expr.getOpcode());
    ir::Expr before = convert(load(target), type, widened(compound->getComputationLHSType()));
    if (type->isPointerType())
      result = pointerOffset(before, expr.getLHS(),
                             kind == clang::BO_Add ? result
                                                   : ir::unary(ir::Op::Neg, ir::toInt64(result)));
    else
      result = convert(compute(kind, before, result), widened(compound->getComputationResultType()),
                       type);
  }
  if (use == Use::Value)
    result = save("assigned", result);
  store(target, result);
  return {target, target.bitField != nullptr ? load(target) : result};
}

ir::Expr BodyLowering::unary(const clang::UnaryOperator &expr) {
  const clang::Expr *inner = expr.getSubExpr();
  if (expr.isIncrementDecrementOp())
    return increment(expr, Use::Value).result;
  switch (expr.getOpcode()) {
  case clang::UO_AddrOf:
    if (!expr.getType()->isMemberPointerType())
      return ir::cast(typeOf(&expr), address(inner));
    typeOf(&expr);
    return unit.tryFold(expr);
  case clang::UO_Plus:
    return value(inner);
  case clang::UO_Minus:
  case clang::UO_Not: {
    ir::Expr number = operand(inner);
    bool negates = expr.getOpcode() == clang::UO_Minus;
    if (number->type.isRecord())
      return makeComplex(negates ? ir::unary(ir::Op::Neg, ir::member(number, 0))
                                 : ir::member(number, 0),
                         ir::unary(ir::Op::Neg, ir::member(number, 1)));
    if (negates && number->type.isInt() && context.getLangOpts().isSignedOverflowDefined())
      return arithmetic(clang::BO_Sub, ir::number(number->type, 0), number);
    return convert(ir::unary(negates ? ir::Op::Neg : ir::Op::BitNot, number),
                   widened(expr.getType()), expr.getType());
  }
  case clang::UO_LNot:
    return ir::cast(typeOf(&expr), ir::negation(condition(inner)));
  case clang::UO_Real:
  case clang::UO_Imag: {
    ir::Expr number = value(inner);
    bool isReal = expr.getOpcode() == clang::UO_Real;
    if (number->type.isRecord())
      return ir::member(number, isReal ? 0 : 1);
    return isReal ? number : ir::number(number->type, 0);
  }
  default:
    typeOf(inner);
    unsupported(&expr, concat("the operator '",
                              clang::UnaryOperator::getOpcodeStr(expr.getOpcode()).str(), "'"));
  }
}

ir::Expr BodyLowering::logical(const clang::BinaryOperator &expr) {
  llvm::SaveAndRestore outside(expressionBlock,
                               expressionBlock != nullptr ? expressionBlock : current);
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
    return assignment(expr, Use::Value).result;
  if (expr.isCommaOp()) {
    discard(lhs);
    return value(rhs);
  }
  if (expr.isLogicalOp())
    return ir::cast(typeOf(&expr), logical(expr));
  if (!opFor(expr.getOpcode()) && expr.getOpcode() != clang::BO_Cmp)
    unsupported(&expr, concat("the operator '", expr.getOpcodeStr().str(), "'"));

  ir::Expr a = operand(lhs);
  if (expr.isShiftOp() && rhs->HasSideEffects(context))
    a = save("shifted", a);
  ir::Expr b = operand(rhs);
  if (expr.getOpcode() == clang::BO_Cmp) {
    const clang::ComparisonCategoryInfo &category =
        context.CompCategories.getInfoForType(expr.getType());
    auto outcome = [](const clang::ComparisonCategoryInfo::ValueInfo *info) {
      return ir::int64(info->getIntValue().getSExtValue());
    };
    ir::Expr rest = outcome(category.getGreater());
    if (category.isPartial())
      rest = ir::select(arithmetic(clang::BO_GT, a, b), rest, outcome(category.getUnordered()));
    ir::Expr result = declareStorage("order", expr.getType(), expr.getExprLoc());
    store(
        {ir::member(result, 0)},
        ir::select(arithmetic(clang::BO_EQ, a, b), outcome(category.getEqualOrEquiv()),
                   ir::select(arithmetic(clang::BO_LT, a, b), outcome(category.getLess()), rest)));
    return result;
  }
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
  ir::Expr result = compute(expr.getOpcode(), a, b);
  return expr.getType()->isFloat16Type() ? convert(result, context.FloatTy, expr.getType())
                                         : ir::cast(typeOf(&expr), result);
}

ir::Expr BodyLowering::conditional(const clang::AbstractConditionalOperator &expr,
                                   bool wantsAddress) {
  if (const auto *shortForm = dyn_cast<clang::BinaryConditionalOperator>(&expr))
    standIns[shortForm->getOpaqueValue()] = save("tested", value(shortForm->getCommon()));
  llvm::SaveAndRestore outside(expressionBlock,
                               expressionBlock != nullptr ? expressionBlock : current);
  auto lowerArm = [&](const clang::Expr *arm) { return wantsAddress ? address(arm) : value(arm); };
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
  ir::Expr result;
  scope(body, [&] {
    for (const clang::Stmt *stmt : body->body())
      if (stmt != last)
        statement(stmt);
    result = last != nullptr ? save("result", value(last)) : nullptr;
  });
  return result;
}

ir::Expr BodyLowering::otherValue(const clang::Expr *expr) {
  if (const auto *block = dyn_cast<clang::StmtExpr>(expr))
    return statementExpr(*block);
  if (const auto *atomic = dyn_cast<clang::AtomicExpr>(expr))
    return lowerAtomicExpr(*this, *atomic);
  if (isa<clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr>(expr))
    return ir::integer(typeOf(expr), 0);
  if (isa<clang::CXXThisExpr>(expr) && thisPointer)
    return thisPointer;
  if (isa<clang::ArrayInitIndexExpr>(expr))
    return ir::cast(typeOf(expr), elementNumber);
  if (const auto *literal = dyn_cast<clang::ImaginaryLiteral>(expr)) {
    typeOf(expr);
    ir::Expr part = value(literal->getSubExpr());
    return makeComplex(ir::number(part->type, 0), part);
  }
  if (const auto *constant = dyn_cast<clang::ConstantExpr>(expr))
    return expr->getType()->isVoidType() ? nullptr
                                         : unit.constantObject(constant->getAPValueResult(),
                                                               expr->getType(), expr->getExprLoc());
  if (const auto *creation = dyn_cast<clang::CXXNewExpr>(expr))
    return newObject(*creation);
  if (const auto *deletion = dyn_cast<clang::CXXDeleteExpr>(expr)) {
    deleteObject(*deletion);
    return nullptr;
  }
  if (isa<clang::InitListExpr, clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr,
          clang::CXXConstructExpr, clang::LambdaExpr, clang::CXXParenListInitExpr,
          clang::CXXStdInitializerListExpr, clang::CXXDefaultInitExpr>(expr))
    return temporary(expr);
  if (const auto *size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(expr);
      size != nullptr && size->getKind() == clang::UETT_SizeOf) {
    clang::QualType measured = size->getTypeOfArgument();
    if (size->isArgumentType())
      evaluateArrayLengths(measured);
    auto each = static_cast<int64_t>(unit.type(measured, expr->getExprLoc()).size());
    return ir::cast(typeOf(expr), ir::times(elementCount(measured, expr->getExprLoc()), each));
  }
  if (isa<clang::CXXThrowExpr>(expr))
    unsupported(expr, "throwing an exception");
  typeOf(expr);
  unsupported(expr, concat("this expression (", expr->getStmtClassName(), ")"));
}

ir::Expr BodyLowering::value(const clang::Expr *expr) {
  auto level = unit.descend(*expr);
  expr = unwrap(expr);
  if (auto known = standIns.find(expr); known != standIns.end())
    return known->second;
  if (const auto *full = dyn_cast<clang::ExprWithCleanups>(expr))
    return fullExpression([&] { return value(full->getSubExpr()); });
  const auto *name = dyn_cast<clang::DeclRefExpr>(expr);
  bool mayBeConstant =
      isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
          clang::CXXBoolLiteralExpr, clang::UnaryExprOrTypeTraitExpr, clang::OffsetOfExpr,
          clang::TypeTraitExpr, clang::SizeOfPackExpr, clang::SourceLocExpr, clang::ConstantExpr,
          clang::CXXNoexceptExpr, clang::ConceptSpecializationExpr, clang::RequiresExpr,
          clang::ArrayTypeTraitExpr>(expr) ||
      (name != nullptr && !bindings.contains(name->getDecl()->getCanonicalDecl()));
  if (ir::Expr folded = mayBeConstant ? unit.tryFold(*expr) : nullptr)
    return folded;
  if (expr->isPRValue() && ModuleLowering::isPassedInMemory(expr->getType()))
    return temporary(expr);
  if (ir::Expr result = memberFunctionPointerValue(expr))
    return result;

  if (const auto *choice = dyn_cast<clang::AbstractConditionalOperator>(expr))
    return conditional(*choice, false);
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(expr);
      operation != nullptr && !operation->isPtrMemOp())
    return binary(*operation);
  if (const auto *operation = dyn_cast<clang::UnaryOperator>(expr);
      operation != nullptr && operation->getOpcode() != clang::UO_Deref)
    return unary(*operation);
  if (const auto *member = dyn_cast<clang::MemberExpr>(expr);
      member != nullptr && isa<clang::EnumConstantDecl>(member->getMemberDecl()))
    return ir::integer(
        typeOf(expr),
        llvm::cast<clang::EnumConstantDecl>(member->getMemberDecl())->getInitVal().getExtValue());
  if (expr->isGLValue() || isa<clang::MemberExpr, clang::CompoundLiteralExpr>(expr)) {
    ir::Expr loaded = load(lvalue(expr));
    return ir::cast(typeOf(expr), loaded);
  }
  if (const auto *conversion = dyn_cast<clang::CastExpr>(expr))
    return cast(*conversion);
  if (const auto *invocation = dyn_cast<clang::CallExpr>(expr))
    return call(*invocation);
  return otherValue(expr);
}

} // namespace aclang::frontend
