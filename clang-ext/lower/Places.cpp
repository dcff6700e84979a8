#include "clang-ext/lower/BodyLowering.h"
#include "ir/Build.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>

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
    return hidden->getInit()->isGLValue() ? place(hidden->getInit()) : temporary(hidden->getInit());
  const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
  if (variable != nullptr && !variable->getType()->isReferenceType() &&
      (variable->hasGlobalStorage() || variable->isUsableInConstantExpressions(context)))
    return unit.global(*variable, use);
  unit.fail(use, concat(isa<clang::FunctionDecl>(declaration) ? "a pointer to the function '"
                                                              : "this use of '",
                        declaration.getNameAsString(), "' is not supported on a device"));
}

ir::Expr BodyLowering::temporary(const clang::Expr *init) {
  ir::Expr storage = declareStorage("temporary", init->getType(), init->getExprLoc());
  initialize(storage, init);
  return storage;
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

ir::Expr BodyLowering::baseClass(const ir::Expr &object, const clang::CastExpr &conversion) {
  clang::QualType from = conversion.getSubExpr()->getType();
  const clang::CXXRecordDecl *derived =
      from->isPointerType() ? from->getPointeeCXXRecordDecl() : from->getAsCXXRecordDecl();
  int64_t offset = 0;
  clang::QualType base;
  for (const clang::CXXBaseSpecifier *step : conversion.path()) {
    if (step->isVirtual())
      unsupported(&conversion, "a virtual base class");
    base = step->getType();
    offset += context.getASTRecordLayout(derived)
                  .getBaseClassOffset(base->getAsCXXRecordDecl())
                  .getQuantity();
    derived = base->getAsCXXRecordDecl();
  }
  ir::Type type = ir::Type::pointer(unit.type(base, conversion.getExprLoc()));
  return ir::deref(ir::cast(type, ir::advance(bytesOf(object), ir::int64(offset))));
}

BodyLowering::LValue BodyLowering::lvalue(const clang::Expr *expr) {
  expr = unwrap(expr);
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(expr))
    return {placeOf(*name->getDecl(), name->getLocation())};
  if (const auto *subscript = dyn_cast<clang::ArraySubscriptExpr>(expr);
      subscript != nullptr && subscript->getBase()->getType()->isPointerType()) {
    typeOf(expr);
    ir::Expr base = value(subscript->getBase());
    return {ir::deref(pointerOffset(base, subscript->getBase(), value(subscript->getIdx())))};
  }
  if (const auto *member = dyn_cast<clang::MemberExpr>(expr)) {
    const auto *field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (field == nullptr)
      return {placeOf(*member->getMemberDecl(), member->getMemberLoc())};
    ir::Type type = typeOf(expr);
    const clang::Expr *base = member->getBase();
    LValue result = memberOf(member->isArrow() ? ir::deref(value(base)) : place(base), *field);
    return field->getType()->isReferenceType()
               ? LValue{ir::deref(ir::cast(ir::Type::pointer(type), result.place))}
               : result;
  }
  if (const auto *operation = dyn_cast<clang::UnaryOperator>(expr)) {
    if (operation->getOpcode() == clang::UO_Deref)
      return {ir::deref(ir::cast(ir::Type::pointer(typeOf(expr)), value(operation->getSubExpr())))};
    if (operation->isIncrementDecrementOp() && operation->isGLValue() &&
        !operation->getSubExpr()->HasSideEffects(context)) {
      increment(*operation, false);
      return lvalue(operation->getSubExpr());
    }
  }
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(expr);
      operation != nullptr && operation->isGLValue()) {
    if (operation->isCommaOp()) {
      discard(operation->getLHS());
      return lvalue(operation->getRHS());
    }
    if (operation->isAssignmentOp() && !operation->getLHS()->HasSideEffects(context) &&
        !operation->getLHS()->refersToBitField()) {
      ir::Expr address = save("assigned", ir::addressOf(place(operation->getLHS())));
      assignment(*operation, false);
      return {ir::deref(address)};
    }
  }
  if (const auto *conversion = dyn_cast<clang::CastExpr>(expr);
      conversion != nullptr && expr->isGLValue()) {
    clang::CastKind kind = conversion->getCastKind();
    if (kind == clang::CK_NoOp || kind == clang::CK_UserDefinedConversion)
      return lvalue(conversion->getSubExpr());
    if (kind == clang::CK_DerivedToBase || kind == clang::CK_UncheckedDerivedToBase)
      return {baseClass(place(conversion->getSubExpr()), *conversion)};
    if (kind == clang::CK_LValueBitCast)
      return {ir::deref(ir::cast(ir::Type::pointer(typeOf(expr)),
                                 ir::addressOf(place(conversion->getSubExpr()))))};
  }
  if (const auto *literal = dyn_cast<clang::StringLiteral>(expr))
    return {unit.stringConstant(*literal)};
  if (const auto *predefined = dyn_cast<clang::PredefinedExpr>(expr))
    return {unit.stringConstant(*predefined->getFunctionName())};
  if (const auto *literal = dyn_cast<clang::CompoundLiteralExpr>(expr))
    return {temporary(literal->getInitializer())};
  if (const auto *materialized = dyn_cast<clang::MaterializeTemporaryExpr>(expr))
    return {temporary(materialized->getSubExpr())};
  if (!expr->isGLValue())
    return {temporary(expr)};
  if (const auto *invocation = dyn_cast<clang::CallExpr>(expr))
    return {ir::deref(call(*invocation))};
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(expr))
    return {ir::deref(conditional(*choice, true))};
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
