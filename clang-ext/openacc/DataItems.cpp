#include "clang-ext/openacc/DataItems.h"

#include "clang-ext/openacc/Syntax.h"

namespace aclang::frontend::openacc {

using clang::Expr;
using llvm::dyn_cast;

bool hasSection(const Expr *item) {
  item = item->IgnoreParenImpCasts();
  const auto *element = dyn_cast<clang::ArraySubscriptExpr>(item);
  return element != nullptr ? hasSection(element->getBase())
                            : llvm::isa<clang::ArraySectionExpr>(item);
}

const Expr *wholeOf(const Expr *place) {
  place = place->IgnoreParens();
  const Expr *whole = nullptr;
  if (const auto *member = dyn_cast<clang::MemberExpr>(place);
      member != nullptr && llvm::isa<clang::FieldDecl>(member->getMemberDecl()) &&
      !member->getMemberDecl()->getType()->isReferenceType())
    whole = member->getBase()->IgnoreParenImpCasts();
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(place))
    whole = element->getBase()->IgnoreParenImpCasts();
  return whole != nullptr && (whole->getType()->isPointerType() || whole->isGLValue()) ? whole
                                                                                       : nullptr;
}

bool mayBeAttached(const Expr *pointer) {
  const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(nameOf(pointer));
  return pointer->isGLValue() && (variable == nullptr || !variable->hasLocalStorage() ||
                                  variable->getType()->isReferenceType());
}

} // namespace aclang::frontend::openacc
