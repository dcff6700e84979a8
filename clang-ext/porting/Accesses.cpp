#include "clang-ext/porting/Accesses.h"

#include "clang-ext/ast/Walk.h"

#include <clang/AST/ExprCXX.h>

namespace aclang::frontend::porting {

using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;

namespace {

const clang::VarDecl *variableNamedBy(const Expr *expr) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto *member = dyn_cast<clang::MemberExpr>(expr))
    return dyn_cast<clang::VarDecl>(member->getMemberDecl());
  const auto *name = dyn_cast<clang::DeclRefExpr>(expr);
  return name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

class Tracer {
public:
  Tracer(bool writes, HostEffects &effects) : writes(writes), effects(effects) {}

  void tracePlace(const Expr *place) {
    place = place->IgnoreParens();
    const auto *member = dyn_cast<clang::MemberExpr>(place);
    const auto *unary = dyn_cast<clang::UnaryOperator>(place);
    if (const auto *cast = dyn_cast<clang::CastExpr>(place))
      return tracePlace(cast->getSubExpr());
    if (const clang::VarDecl *variable = variableNamedBy(place)) {
      if (!writes && variable->getType().isConstant(variable->getASTContext()))
        return;
      if (variable->getType()->isScalarType())
        effects.scalars[variable->getCanonicalDecl()] |= writes;
      else
        effects.reaches.push_back({variable->getCanonicalDecl(), nullptr, false, writes});
    } else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(place)) {
      traceTarget(element->getBase());
    } else if (member != nullptr && !member->getMemberDecl()->getType()->isReferenceType()) {
      traceTarget(member->getBase());
    } else if (unary != nullptr && unary->getOpcode() != clang::UO_Extension) {
      unary->getOpcode() == clang::UO_Deref ? tracePointer(unary->getSubExpr())
                                            : tracePlace(unary->getSubExpr());
    } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(place)) {
      tracePlace(choice->getTrueExpr());
      tracePlace(choice->getFalseExpr());
    } else if (place->isGLValue() &&
               !isa<clang::StringLiteral, clang::PredefinedExpr, clang::CompoundLiteralExpr,
                    clang::MaterializeTemporaryExpr>(place)) {
      giveUp();
    }
  }

  void traceTarget(const Expr *expr) {
    expr->getType()->isPointerType() && expr->isPRValue() ? tracePointer(expr) : tracePlace(expr);
  }

private:
  void giveUp() { (writes ? effects.writesAny : effects.readsAny) = true; }

  void tracePointer(const Expr *pointer) {
    pointer = pointer->IgnoreParens();
    const auto *cast = dyn_cast<clang::CastExpr>(pointer);
    const auto *unary = dyn_cast<clang::UnaryOperator>(pointer);
    const auto *binary = dyn_cast<clang::BinaryOperator>(pointer);
    if (cast != nullptr && cast->getCastKind() == clang::CK_NullToPointer)
      return;
    if (cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue)
      traceLoaded(cast->getSubExpr()->IgnoreParenImpCasts());
    else if (cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay)
      tracePlace(cast->getSubExpr());
    else if (cast != nullptr && cast->getSubExpr()->getType()->isPointerType())
      tracePointer(cast->getSubExpr());
    else if (unary != nullptr && unary->getOpcode() == clang::UO_AddrOf)
      tracePlace(unary->getSubExpr());
    else if (binary != nullptr && binary->isAdditiveOp())
      tracePointer(binary->getLHS()->getType()->isPointerType() ? binary->getLHS()
                                                                : binary->getRHS());
    else if (isa<clang::CXXThisExpr>(pointer))
      effects.reaches.push_back({nullptr, pointer, false, writes});
    else
      giveUp();
  }

  /// Only `p`, `s.p` and `s->p` are safe to read before their statement does.
  void traceLoaded(const Expr *pointer) {
    const Expr *root = pointer;
    for (const auto *member = dyn_cast<clang::MemberExpr>(root);
         member != nullptr && isa<clang::FieldDecl>(member->getMemberDecl()) &&
         !member->getMemberDecl()->getNameAsString().empty();
         member = member->isArrow() ? nullptr : dyn_cast<clang::MemberExpr>(root))
      root = member->getBase()->IgnoreParenImpCasts();
    const clang::VarDecl *variable = variableNamedBy(root);
    if (variable == nullptr && !isa<clang::CXXThisExpr>(root))
      return giveUp();
    effects.reaches.push_back(
        {variable != nullptr ? variable->getCanonicalDecl() : nullptr, pointer,
         root != pointer || !variable->hasLocalStorage() || variable->getType()->isReferenceType(),
         writes});
  }

  bool writes;
  HostEffects &effects;
};

} // namespace

bool holdsPointers(clang::QualType type) {
  const clang::RecordDecl *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (record == nullptr)
    return type->getBaseElementTypeUnsafe()->isPointerType() || type->isReferenceType();
  const auto *derived = dyn_cast<clang::CXXRecordDecl>(record->getDefinitionOrSelf());
  if (derived != nullptr && derived->hasDefinition() &&
      llvm::any_of(derived->bases(),
                   [](const auto &base) { return holdsPointers(base.getType()); }))
    return true;
  return llvm::any_of(record->fields(), [](const clang::FieldDecl *field) {
    return holdsPointers(field->getType());
  });
}

void noteAccess(const Expr *place, bool writes, HostEffects &effects) {
  const auto *member = dyn_cast<clang::MemberExpr>(place->IgnoreParens());
  const auto *field =
      member != nullptr ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  clang::QualType type = place->getType();
  const clang::VarDecl *variable = variableNamedBy(place);
  const auto *name = dyn_cast<clang::DeclRefExpr>(place->IgnoreParens());
  effects.storesPointers |= writes && holdsPointers(type) &&
                            (variable == nullptr || !variable->hasLocalStorage() ||
                             (name != nullptr && name->refersToEnclosingVariableOrCapture()) ||
                             !variable->getType()->isPointerType());
  bool isBesidePointers =
      field != nullptr && field->getType()->isScalarType() && !field->getParent()->isUnion() &&
      holdsPointers(field->getASTContext().getCanonicalTagType(field->getParent()));
  if (type->isPointerType() || isBesidePointers)
    effects.scalars[variable != nullptr ? variable->getCanonicalDecl() : nullptr] |= writes;
  else
    Tracer(writes, effects).tracePlace(place);
}

bool mayMoveBeforeArray(const clang::Stmt *code) {
  auto isNegated = [](const Expr *offset) {
    const auto *unary = dyn_cast<clang::UnaryOperator>(offset->IgnoreParenCasts());
    const auto *binary = dyn_cast<clang::BinaryOperator>(offset->IgnoreParenCasts());
    return (unary != nullptr && unary->getOpcode() == clang::UO_Minus) ||
           (binary != nullptr && binary->getOpcode() == clang::BO_Sub &&
            isa<clang::IntegerLiteral>(binary->getLHS()->IgnoreParenCasts()));
  };
  llvm::DenseSet<const clang::Stmt *> followed;
  llvm::DenseSet<const clang::Stmt *> moved;
  ast::walk(code, [&](const clang::Stmt &part) {
    const auto *unary = dyn_cast<clang::UnaryOperator>(&part);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&part);
    const Expr *operand = unary != nullptr ? unary->getSubExpr()->IgnoreParens() : nullptr;
    const auto *element = llvm::dyn_cast_or_null<clang::ArraySubscriptExpr>(operand);
    if (unary != nullptr && unary->getOpcode() == clang::UO_Deref)
      followed.insert(operand);
    if ((element != nullptr && unary->getOpcode() == clang::UO_AddrOf &&
         isNegated(element->getIdx())) ||
        (binary != nullptr && binary->getType()->isPointerType() &&
         (llvm::is_contained({clang::BO_Sub, clang::BO_SubAssign}, binary->getOpcode()) ||
          isNegated(binary->getRHS()))))
      moved.insert(&part);
  });
  return llvm::any_of(moved, [&](const clang::Stmt *each) { return !followed.contains(each); });
}

void noteTarget(const Expr *argument, bool writes, HostEffects &effects) {
  Tracer(writes, effects).traceTarget(argument);
}

} // namespace aclang::frontend::porting
