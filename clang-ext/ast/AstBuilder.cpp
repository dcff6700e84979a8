#include "clang-ext/ast/AstBuilder.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace aclang::frontend {

using clang::Expr;
using clang::QualType;

Expr *AstBuilder::cast(QualType type, clang::CastKind kind, const Expr *value) const {
  return clang::ImplicitCastExpr::Create(context, type, kind, const_cast<Expr *>(value), nullptr,
                                         clang::VK_PRValue, {});
}

Expr *AstBuilder::read(const Expr *expr) const {
  if (expr->getType()->isArrayType())
    return cast(context.getArrayDecayedType(expr->getType()), clang::CK_ArrayToPointerDecay, expr);
  return expr->isGLValue()
             ? cast(expr->getType().getUnqualifiedType(), clang::CK_LValueToRValue, expr)
             : const_cast<Expr *>(expr);
}

Expr *AstBuilder::word(uint64_t value) const {
  return clang::IntegerLiteral::Create(context, llvm::APInt(64, value), context.LongLongTy, where);
}

Expr *AstBuilder::word(const Expr *integer) const {
  return cast(context.LongLongTy,
              integer->getType()->isPointerType() ? clang::CK_PointerToIntegral
                                                  : clang::CK_IntegralCast,
              read(integer));
}

Expr *AstBuilder::text(llvm::StringRef value) const {
  return address(clang::StringLiteral::Create(
      context, value, clang::StringLiteralKind::Ordinary, false,
      context.getStringLiteralArrayType(context.CharTy, value.size()), where));
}

Expr *AstBuilder::null() const {
  return cast(context.VoidPtrTy, clang::CK_NullToPointer, word(uint64_t{0}));
}

Expr *AstBuilder::address(const Expr *pointer, QualType as) const {
  return cast(as.isNull() ? QualType(context.VoidPtrTy) : as,
              pointer->getType()->isIntegerType() ? clang::CK_IntegralToPointer : clang::CK_BitCast,
              read(pointer));
}

Expr *AstBuilder::addressOf(const Expr *place) const {
  return address(clang::UnaryOperator::Create(context, const_cast<Expr *>(place), clang::UO_AddrOf,
                                              context.getPointerType(place->getType()),
                                              clang::VK_PRValue, clang::OK_Ordinary, where, false,
                                              {}));
}

Expr *AstBuilder::addressOfCopy(const Expr *scalar) const {
  // LLVM may assume that these are never read before they are set.
  if (scalar->getType()->isBooleanType() || scalar->getType()->isEnumeralType())
    return addressOf(scalar);
  QualType type = scalar->getType().getUnqualifiedType();
  return addressOf(
      new (context) clang::CompoundLiteralExpr(where, context.getTrivialTypeSourceInfo(type, where),
                                               type, clang::VK_LValue, read(scalar), false));
}

Expr *AstBuilder::deref(Expr *pointer) const {
  return clang::UnaryOperator::Create(context, read(pointer), clang::UO_Deref,
                                      pointer->getType()->getPointeeType(), clang::VK_LValue,
                                      clang::OK_Ordinary, where, false, {});
}

Expr *AstBuilder::sizeOf(QualType type) const {
  if (type->isVoidType())
    return word(1);
  if (type->isIncompleteType())
    return word(uint64_t{0});
  if (type->isConstantSizeType())
    return word(context.getTypeSizeInChars(type).getQuantity());
  return word(new (context) clang::UnaryExprOrTypeTraitExpr(
      clang::UETT_SizeOf, context.getTrivialTypeSourceInfo(type, where), context.getSizeType(),
      where, where));
}

Expr *AstBuilder::lengthOf(const clang::ArrayType &array) const {
  if (const auto *fixed = llvm::dyn_cast<clang::ConstantArrayType>(&array))
    return word(fixed->getZExtSize());
  Expr *element = sizeOf(array.getElementType());
  return binary(clang::BO_Div, sizeOf(QualType(&array, 0)), choice(element, element, word(1)));
}

Expr *AstBuilder::truth(const Expr *condition) const {
  return choice(read(condition), word(1), word(uint64_t{0}));
}

Expr *AstBuilder::binary(clang::BinaryOperatorKind kind, Expr *a, Expr *b) const {
  return clang::BinaryOperator::Create(context, a, b, kind, context.LongLongTy, clang::VK_PRValue,
                                       clang::OK_Ordinary, where, {});
}

Expr *AstBuilder::choice(Expr *condition, Expr *a, Expr *b) const {
  return new (context) clang::ConditionalOperator(read(condition), where, a, where, b, a->getType(),
                                                  clang::VK_PRValue, clang::OK_Ordinary);
}

Expr *AstBuilder::sequence(Expr *first, Expr *second) const {
  return clang::BinaryOperator::Create(context, first, second, clang::BO_Comma, second->getType(),
                                       clang::VK_PRValue, clang::OK_Ordinary, where, {});
}

Expr *AstBuilder::call(clang::FunctionDecl &callee, llvm::ArrayRef<Expr *> arguments) const {
  Expr *name = clang::DeclRefExpr::Create(context, {}, {}, &callee, false, where, callee.getType(),
                                          clang::VK_LValue);
  return clang::CallExpr::Create(
      context,
      cast(context.getPointerType(callee.getType()), clang::CK_FunctionToPointerDecay, name),
      arguments, callee.getReturnType(), clang::VK_PRValue, where, {});
}

Expr *AstBuilder::full(Expr *expr) const {
  return clang::ExprWithCleanups::Create(context, expr, true, {});
}

Expr *AstBuilder::use(clang::VarDecl &variable) const {
  return clang::DeclRefExpr::Create(context, {}, {}, &variable, false, where, variable.getType(),
                                    clang::VK_LValue);
}

clang::VarDecl &AstBuilder::local(QualType type, Expr *init) const {
  auto *variable =
      clang::VarDecl::Create(context, &scope, where, where, &context.Idents.get("__aclang"), type,
                             context.getTrivialTypeSourceInfo(type, where), clang::SC_None);
  variable->setImplicit();
  variable->setIsUsed();
  if (init != nullptr)
    variable->setInit(full(init));
  return *variable;
}

clang::VarDecl &AstBuilder::external(llvm::StringRef symbol, QualType type) const {
  auto *variable = clang::VarDecl::Create(
      context, context.getTranslationUnitDecl(), where, where, &context.Idents.get(symbol), type,
      context.getTrivialTypeSourceInfo(type, where), clang::SC_Extern);
  variable->setIsUsed();
  return *variable;
}

clang::FunctionDecl &AstBuilder::function(llvm::StringRef symbol, QualType result,
                                          llvm::ArrayRef<QualType> parameters,
                                          bool isVariadic) const {
  clang::FunctionProtoType::ExtProtoInfo details;
  details.Variadic = isVariadic;
  QualType type = context.getFunctionType(result, parameters, details);
  auto *declared = clang::FunctionDecl::Create(
      context, context.getTranslationUnitDecl(), where, where, &context.Idents.get(symbol), type,
      context.getTrivialTypeSourceInfo(type, where), clang::SC_Extern);
  std::vector<clang::ParmVarDecl *> list;
  for (QualType each : parameters)
    list.push_back(clang::ParmVarDecl::Create(context, declared, where, where, nullptr, each,
                                              nullptr, clang::SC_None, nullptr));
  declared->setParams(list);
  declared->addAttr(clang::AsmLabelAttr::CreateImplicit(context, symbol));
  declared->addAttr(clang::NoThrowAttr::CreateImplicit(context));
  return *declared;
}

clang::Stmt *AstBuilder::declare(clang::VarDecl &variable) const {
  return new (context) clang::DeclStmt(clang::DeclGroupRef(&variable), where, where);
}

clang::Stmt *AstBuilder::block(llvm::ArrayRef<clang::Stmt *> statements) const {
  return clang::CompoundStmt::Create(context, statements, {}, where, where);
}

clang::Stmt *AstBuilder::when(Expr *condition, clang::Stmt *then) const {
  return clang::IfStmt::Create(context, where, clang::IfStatementKind::Ordinary, nullptr, nullptr,
                               condition, where, where, then);
}

} // namespace aclang::frontend
