// A pointer to a member function is what it is on the host: the function's address there, and the
// number of bytes to add to `this`.
#include "clang-ext/lower/BodyLowering.h"

#include "ir/Build.h"

#include <clang/AST/RecordLayout.h>

namespace aclang::frontend {

using llvm::dyn_cast;

ir::Expr BodyLowering::memberFunctionPointerValue(const clang::Expr *expr) {
  auto make = [&](const ir::Expr &function, const ir::Expr &offset) {
    ir::Expr result = declareStorage("method", expr->getType(), expr->getExprLoc());
    store({ir::member(result, 0)}, function);
    store({ir::member(result, 1)}, offset);
    return result;
  };
  auto isOne = [](const clang::Expr *each) {
    return each->getType()->isMemberFunctionPointerType();
  };
  auto isSet = [](const ir::Expr &pointer) {
    return ir::cast(ir::Type::boolean(), ir::member(pointer, 0));
  };

  if (const auto *taken = dyn_cast<clang::UnaryOperator>(expr);
      taken != nullptr && taken->getOpcode() == clang::UO_AddrOf && isOne(expr)) {
    const auto *name = llvm::cast<clang::DeclRefExpr>(taken->getSubExpr()->IgnoreParens());
    if (llvm::cast<clang::CXXMethodDecl>(name->getDecl())->isVirtual())
      unsupported(expr, "a pointer to a virtual function");
    return make(unit.hostAddress(*name->getDecl()), ir::int64(0));
  }
  if (const auto *test = dyn_cast<clang::BinaryOperator>(expr);
      test != nullptr && test->isEqualityOp() && isOne(test->getLHS())) {
    ir::Expr a = value(test->getLHS());
    ir::Expr b = value(test->getRHS());
    ir::Expr equal =
        ir::both(ir::eq(ir::member(a, 0), ir::member(b, 0)),
                 ir::either(ir::negation(isSet(a)), ir::eq(ir::member(a, 1), ir::member(b, 1))));
    return test->getOpcode() == clang::BO_EQ ? equal : ir::negation(equal);
  }
  const auto *conversion = dyn_cast<clang::CastExpr>(expr);
  if (conversion == nullptr || (!isOne(expr) && !isOne(conversion->getSubExpr())))
    return nullptr;
  switch (conversion->getCastKind()) {
  case clang::CK_NullToMemberPointer:
    discard(conversion->getSubExpr());
    return make(ir::int64(0), ir::int64(0));
  case clang::CK_MemberPointerToBoolean:
    return isSet(value(conversion->getSubExpr()));
  case clang::CK_BaseToDerivedMemberPointer:
  case clang::CK_DerivedToBaseMemberPointer: {
    bool isToDerived = conversion->getCastKind() == clang::CK_BaseToDerivedMemberPointer;
    const clang::CXXRecordDecl *derived = (isToDerived ? expr : conversion->getSubExpr())
                                              ->getType()
                                              ->castAs<clang::MemberPointerType>()
                                              ->getMostRecentCXXRecordDecl();
    int64_t offset = 0;
    for (const clang::CXXBaseSpecifier *step : conversion->path()) {
      const clang::CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
      offset += context.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
      derived = base;
    }
    ir::Expr given = value(conversion->getSubExpr());
    return make(ir::member(given, 0),
                ir::plus(ir::member(given, 1), isToDerived ? offset : -offset));
  }
  default:
    return nullptr;
  }
}

} // namespace aclang::frontend
