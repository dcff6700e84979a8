#include "ir/analysis/Places.h"
#include "clang-ext/lower/BodyLowering.h"
#include "ir/Build.h"
#include "ir/analysis/Effects.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {
using llvm::dyn_cast;
using llvm::isa;

namespace {

ir::Expr bytesOf(const ir::Expr &place) {
  return ir::cast(ir::Type::pointer(ir::Type::byte()), ir::addressOf(place));
}

ir::Expr word(uint64_t bits) { return ir::integer(ir::Type::uint64(), static_cast<int64_t>(bits)); }

/// Where a bit-field lies, counted from the byte in which it starts.
struct Bits {
  Bits(const clang::FieldDecl &field, const clang::ASTContext &context)
      : shift(context.getFieldOffset(&field) % 8), width(field.getBitWidthValue()) {}

  uint64_t byteCount() const { return (shift + width + 7) / 8; }
  uint64_t mask() const { return ~uint64_t{0} >> (64 - width) << shift; }

  uint64_t shift;
  uint64_t width;
};

} // namespace

void BodyLowering::evaluateArrayLengths(clang::QualType type) {
  // A typedef fixed its lengths where it was declared.
  while (type->isVariablyModifiedType() && type->getAs<clang::TypedefType>() == nullptr) {
    const clang::ArrayType *array = context.getAsArrayType(type);
    if (const auto *variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(array);
        variable != nullptr && variable->getSizeExpr() != nullptr &&
        (!arrayLengths.contains(variable->getSizeExpr()) ||
         type->getAs<clang::TypeOfExprType>() == nullptr))
      arrayLengths[variable->getSizeExpr()] =
          save("length", ir::toInt64(value(variable->getSizeExpr())));
    type = array != nullptr ? array->getElementType() : type->getPointeeType();
    if (type.isNull())
      return;
  }
}

ir::Expr BodyLowering::elementCount(clang::QualType type, clang::SourceLocation use) {
  const clang::VariableArrayType *array = context.getAsVariableArrayType(type);
  if (array == nullptr)
    return ir::int64(1);
  auto length = arrayLengths.find(array->getSizeExpr());
  if (length == arrayLengths.end())
    unit.fail(use, "the length of this variable-length array type is not known on the device");
  return ir::mul(length->second, elementCount(array->getElementType(), use));
}

ir::Expr BodyLowering::placeOf(const clang::ValueDecl &declaration, clang::SourceLocation use) {
  if (auto bound = bindings.find(declaration.getCanonicalDecl()); bound != bindings.end())
    return bound->second;
  // Clang moves clause expressions into hidden variables.
  if (const auto *hidden = dyn_cast<clang::OMPCapturedExprDecl>(&declaration);
      hidden != nullptr && hidden->hasInit())
    return place(hidden->getInit());
  if (const auto *part = dyn_cast<clang::BindingDecl>(&declaration))
    return place(part->getBinding());
  if (isa<clang::FunctionDecl>(declaration))
    return unit.hostAddress(declaration);
  if (const auto *parameter = dyn_cast<clang::TemplateParamObjectDecl>(&declaration))
    return unit.constantObject(parameter->getValue(), parameter->getType(), use);
  const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
  if (unboundStatics.contains(variable))
    return findStatic(*variable);
  if (variable != nullptr && !variable->getType()->isReferenceType() &&
      (variable->hasGlobalStorage() || variable->isUsableInConstantExpressions(context)))
    return unit.global(*variable, use);
  // A reference to a global is a constant, which nothing captures.
  if (variable != nullptr && variable->isUsableInConstantExpressions(context))
    return place(variable->getAnyInitializer());
  unit.fail(use, concat("this use of '", declaration.getNameAsString(),
                        "' is not supported on a device"));
}

ir::Expr BodyLowering::address(const clang::Expr *expr) {
  ir::Expr found = place(expr);
  if (expr->getType()->isFunctionType())
    return found;
  // The pointer of a reduction's section stands for a value.
  return ir::addressOf(found->isPlace() ? found : save("copy", found));
}

/// A function has no place, and its address stands in for one.
ir::Expr BodyLowering::referent(const ir::Expr &address, clang::QualType type,
                                clang::SourceLocation use) {
  if (type->isFunctionType())
    return address;
  return ir::deref(ir::cast(ir::Type::pointer(unit.type(type, use)), address));
}

ir::Expr BodyLowering::partAt(const ir::Expr &object, int64_t offset, clang::QualType type) {
  return referent(ir::advance(bytesOf(object), ir::int64(offset)), type, {});
}

BodyLowering::LValue BodyLowering::memberOf(const ir::Expr &record, const clang::FieldDecl &field) {
  if (!field.isBitField())
    return {unit.field(record, field)};
  if (Bits(field, context).byteCount() > 8)
    unit.fail(field.getLocation(),
              "a bit-field that spans more than 8 bytes is not supported on a device");
  auto offset = static_cast<int64_t>(context.getFieldOffset(&field) / 8);
  return {ir::index(bytesOf(record), ir::int64(offset)), &field};
}

/// Null for an expression that is not a name, an element, a member or a dereference.
BodyLowering::LValue BodyLowering::namedLValue(const clang::Expr *expr) {
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(expr)) {
    const auto *part = dyn_cast<clang::BindingDecl>(name->getDecl());
    return part != nullptr && !bindings.contains(part)
               ? lvalue(part->getBinding())
               : LValue{placeOf(*name->getDecl(), name->getLocation())};
  }
  if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(expr);
      subscript != nullptr && subscript->getBase()->getType()->isPointerType()) {
    typeOf(expr);
    ir::Expr base = value(subscript->getBase());
    // C++ reads the pointer first.
    if (context.getLangOpts().CPlusPlus && (base->variable || ir::readsMemory(base)) &&
        subscript->getIdx()->HasSideEffects(context))
      base = save("base", base);
    return {ir::deref(pointerOffset(base, subscript->getBase(), value(subscript->getIdx())))};
  }
  if (const auto *member = dyn_cast<clang::MemberExpr>(expr)) {
    const clang::Expr *base = member->getBase();
    const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (field == nullptr) {
      discard(base->HasSideEffects(context) ? base : nullptr);
      return {placeOf(*member->getMemberDecl(), member->getMemberLoc())};
    }
    typeOf(expr);
    LValue result = memberOf(member->isArrow() ? ir::deref(value(base)) : place(base), *field);
    return field->getType()->isReferenceType()
               ? LValue{referent(result.place, expr->getType(), expr->getExprLoc())}
               : result;
  }
  if (const auto *operation = dyn_cast<clang::UnaryOperator>(expr)) {
    const clang::Expr *inner = operation->getSubExpr();
    clang::UnaryOperatorKind kind = operation->getOpcode();
    if (kind == clang::UO_Deref)
      return {referent(value(inner), expr->getType(), expr->getExprLoc())};
    if ((kind == clang::UO_Real || kind == clang::UO_Imag) && inner->getType()->isAnyComplexType())
      return {ir::member(place(inner), kind == clang::UO_Real ? 0 : 1)};
  }
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(expr);
      operation != nullptr && operation->isPtrMemOp()) {
    const clang::Expr *base = operation->getLHS();
    ir::Expr object =
        operation->getOpcode() == clang::BO_PtrMemI ? ir::deref(value(base)) : place(base);
    return {referent(ir::advance(bytesOf(object), value(operation->getRHS())), expr->getType(),
                     expr->getExprLoc())};
  }
  return {};
}

BodyLowering::LValue BodyLowering::castLValue(const clang::CastExpr &expr) {
  const clang::Expr *operand = expr.getSubExpr();
  switch (expr.getCastKind()) {
  case clang::CK_NoOp:
    if (operand->refersToBitField() || typeOf(operand) == typeOf(&expr))
      return lvalue(operand);
    [[fallthrough]];
  case clang::CK_LValueBitCast:
    return {referent(address(operand), expr.getType(), expr.getExprLoc())};
  case clang::CK_UserDefinedConversion:
  case clang::CK_ConstructorConversion:
    return lvalue(operand);
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived:
    return {convertClass(place(operand), expr)};
  default:
    unsupported(&expr, concat("this conversion (", expr.getCastKindName(), ")"));
  }
}

BodyLowering::LValue BodyLowering::lvalue(const clang::Expr *expr) {
  expr = unwrap(expr);
  if (auto known = standIns.find(expr); known != standIns.end())
    return {known->second};
  if (LValue named = namedLValue(expr); named.place) {
    named.isVolatile = expr->getType().isVolatileQualified() && named.bitField == nullptr &&
                       named.place->type.isNumber() && !ir::isPacked(named.place);
    return named;
  }
  if (const auto *literal = dyn_cast<clang::StringLiteral>(expr))
    return {unit.stringConstant(*literal)};
  if (const auto *predefined = dyn_cast<clang::PredefinedExpr>(expr))
    return {unit.stringConstant(*predefined->getFunctionName())};
  if (const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(expr))
    return {temporary(literal->getInitializer())};
  if (const auto *materialized = dyn_cast<clang::MaterializeTemporaryExpr>(expr))
    return {temporary(materialized->getSubExpr(),
                      materialized->getStorageDuration() != clang::SD_FullExpression)};
  if (!expr->isGLValue() && !expr->getType()->isFunctionType())
    return {temporary(expr)};

  auto at = [&](const ir::Expr &pointer) {
    return LValue{referent(pointer, expr->getType(), expr->getExprLoc())};
  };
  if (const auto *full = dyn_cast<clang::ExprWithCleanups>(expr))
    return at(fullExpression([&] { return address(full->getSubExpr()); }));
  if (const auto *operation = dyn_cast<clang::UnaryOperator>(expr);
      operation != nullptr && operation->isIncrementDecrementOp())
    return increment(*operation, Use::Place).target;
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(expr)) {
    if (operation->isAssignmentOp())
      return assignment(*operation, Use::Place).target;
    discard(operation->getLHS());
    return lvalue(operation->getRHS());
  }
  if (const auto *conversion = dyn_cast<clang::CastExpr>(expr))
    return castLValue(*conversion);
  if (const auto *invocation = dyn_cast<clang::CallExpr>(expr))
    return at(call(*invocation));
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(expr))
    return at(conditional(*choice, true));
  if (const auto *list = dyn_cast<clang::InitListExpr>(expr))
    return lvalue(list->getInit(0));
  if (const auto *byDefault = dyn_cast<clang::CXXDefaultInitExpr>(expr)) {
    llvm::SaveAndRestore self(thisPointer, ir::addressOf(objectBeingInitialized));
    return lvalue(byDefault->getExpr());
  }
  typeOf(expr);
  unsupported(expr, concat("this expression (", expr->getStmtClassName(), ")"));
}

ir::Expr BodyLowering::place(const clang::Expr *expr) {
  LValue found = lvalue(expr);
  if (found.bitField != nullptr)
    unsupported(expr, "this use of a bit-field");
  return found.place;
}

ir::Expr BodyLowering::load(const LValue &source) {
  // An atomic access is the one kind that no driver may drop or move.
  if (source.isVolatile) {
    ir::Var seen = ir::makeVariable("seen", source.place->type);
    emit(ir::Atomic{source.place, seen});
    return ir::use(seen);
  }
  if (source.bitField == nullptr)
    return source.place;
  Bits bits(*source.bitField, context);
  ir::Expr all = word(0);
  for (uint64_t i = 0; i < bits.byteCount(); ++i) {
    ir::Expr byte = ir::index(ir::addressOf(source.place), ir::toInt64(word(i)));
    all = ir::binary(ir::Op::BitOr, all,
                     ir::binary(ir::Op::Shl, ir::cast(all->type, byte), word(8 * i)));
  }
  ir::Type type = unit.type(source.bitField->getType(), source.bitField->getLocation());
  ir::Type wide = ir::Type::integer(64, type.isSigned());
  ir::Expr atTop = ir::cast(wide, ir::binary(ir::Op::Shl, all, word(64 - bits.shift - bits.width)));
  return ir::cast(type, ir::binary(ir::Op::Shr, atTop, ir::cast(wide, word(64 - bits.width))));
}

void BodyLowering::store(const LValue &target, const ir::Expr &value) {
  if (target.isVolatile)
    return emit(ir::Atomic{target.place, ir::makeVariable("replaced", target.place->type),
                           save("stored", ir::cast(target.place->type, value))});
  if (target.bitField == nullptr)
    return emit(ir::Assign{target.place, ir::cast(target.place->type, value)});
  Bits bits(*target.bitField, context);
  ir::Expr shifted =
      save("bits", ir::binary(ir::Op::Shl, ir::cast(ir::Type::uint64(), value), word(bits.shift)));
  ir::Expr first = save("bytes", ir::addressOf(target.place));
  for (uint64_t i = 0; i < bits.byteCount(); ++i) {
    ir::Expr byte = ir::index(first, ir::toInt64(word(i)));
    uint64_t mask = bits.mask() >> (8 * i);
    ir::Expr kept = ir::binary(ir::Op::BitAnd, ir::cast(shifted->type, byte), word(~mask));
    ir::Expr added =
        ir::binary(ir::Op::BitAnd, ir::binary(ir::Op::Shr, shifted, word(8 * i)), word(mask));
    emit(ir::Assign{byte, ir::cast(byte->type, ir::binary(ir::Op::BitOr, kept, added))});
  }
}

} // namespace aclang::frontend
