#include "clang-ext/lower/OpenMPAtomic.h"

#include "ir/Build.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend {
namespace {

/// The value of `x op expr` or `expr op x`, with these values in the place of the two operands.
ir::Expr evaluate(BodyLowering &body, const clang::Expr *expr, bool xIsLeft, const ir::Expr &x,
                  const ir::Expr &other) {
  const auto *operation = llvm::cast<clang::BinaryOperator>(expr->IgnoreParenImpCasts());
  std::array operands = {operation->getLHS()->IgnoreParenImpCasts(),
                         operation->getRHS()->IgnoreParenImpCasts()};
  body.standIns[operands[xIsLeft ? 0 : 1]] = x;
  body.standIns[operands[xIsLeft ? 1 : 0]] = other;
  ir::Expr result;
  if (!body.collect([&] { result = body.value(expr); }).empty())
    body.unsupported(expr, "this atomic operation");
  for (const clang::Expr *operand : operands)
    body.standIns.erase(operand);
  return result;
}

bool isOrdered(const BodyLowering &body, const clang::OMPAtomicDirective &directive) {
  return llvm::any_of(directive.clauses(),
                      llvm::IsaPred<clang::OMPSeqCstClause, clang::OMPAcqRelClause,
                                    clang::OMPAcquireClause, clang::OMPReleaseClause>) ||
         (body.unit.ordersAtomics && !directive.hasClausesOfKind<clang::OMPRelaxedClause>());
}

} // namespace

void lowerAtomic(BodyLowering &body, const clang::OMPAtomicDirective &directive) {
  clang::QualType type = directive.getX()->getType();
  ir::Atomic atomic{body.place(directive.getX()->IgnoreParenImpCasts())};
  if (!atomic.target->type.isNumber())
    body.unsupported(directive.getX(), "an atomic operation on this type");
  atomic.old = ir::makeVariable("old", atomic.target->type);
  ir::Expr old = ir::use(atomic.old);
  auto assign = [&](const clang::Expr *target, const ir::Expr &value, clang::QualType from) {
    ir::Expr place = body.place(target->IgnoreParenImpCasts());
    body.emit(
        ir::Assign{place, ir::cast(place->type, body.convert(value, from, target->getType()))});
  };

  const clang::Expr *given = directive.getExpr();
  const clang::Expr *comparison = directive.getCondExpr();
  if (comparison != nullptr)
    given = given->IgnoreParenImpCasts();
  ir::Expr operand = given != nullptr ? body.save("operand", body.value(given)) : nullptr;
  ir::Expr holds;
  if (comparison != nullptr) {
    const clang::Expr *desired = directive.getD();
    ir::Expr next =
        desired != nullptr
            ? body.save("desired", body.convert(body.value(desired), desired->getType(), type))
            : body.convert(operand, given->getType(), type);
    const auto *test = llvm::cast<clang::BinaryOperator>(comparison->IgnoreParenImpCasts());
    bool xIsLeft = test->getOpcode() == clang::BO_EQ
                       ? test->getRHS()->IgnoreParenImpCasts() == given
                       : directive.isXLHSInRHSPart();
    holds = ir::cast(ir::Type::boolean(), evaluate(body, comparison, xIsLeft, old, operand));
    atomic.update = ir::select(holds, next, old);
  } else if (const clang::Expr *update = directive.getUpdateExpr()) {
    atomic.update = body.convert(evaluate(body, update, directive.isXLHSInRHSPart(), old, operand),
                                 update->getType(), type);
  } else if (given != nullptr) {
    atomic.update = body.convert(operand, given->getType(), type);
  }

  if (isOrdered(body, directive))
    body.emit(ir::Fence{});
  body.emit(atomic);
  if (isOrdered(body, directive))
    body.emit(ir::Fence{});

  if (directive.getR() != nullptr)
    assign(directive.getR(), holds, body.context.BoolTy);
  if (directive.getV() != nullptr && holds && directive.isFailOnly())
    body.emit(
        ir::If{ir::negation(holds), body.collect([&] { assign(directive.getV(), old, type); })});
  else if (directive.getV() != nullptr)
    assign(directive.getV(), atomic.update && !directive.isPostfixUpdate() ? atomic.update : old,
           type);
}

} // namespace aclang::frontend
