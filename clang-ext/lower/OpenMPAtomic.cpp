#include "clang-ext/lower/OpenMPAtomic.h"

#include "clang-ext/lower/Atomics.h"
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
  ir::Expr result = body.value(expr);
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
  ir::Expr x = body.place(directive.getX()->IgnoreParenImpCasts());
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
  ir::Expr desired;
  if (const clang::Expr *chosen = directive.getD(); comparison != nullptr && chosen != nullptr)
    desired = body.save("desired", body.convert(body.value(chosen), chosen->getType(), type));
  else if (given != nullptr && directive.getUpdateExpr() == nullptr)
    desired = body.convert(operand, given->getType(), type);

  auto holds = [&](const ir::Expr &old) {
    const auto *test = llvm::cast<clang::BinaryOperator>(comparison->IgnoreParenImpCasts());
    bool xIsLeft = test->getOpcode() == clang::BO_EQ
                       ? test->getRHS()->IgnoreParenImpCasts() == given
                       : directive.isXLHSInRHSPart();
    return ir::cast(ir::Type::boolean(), evaluate(body, comparison, xIsLeft, old, operand));
  };
  auto updated = [&](const ir::Expr &before) {
    ir::Expr old = ir::cast(body.typeOf(directive.getX()), before);
    if (comparison != nullptr)
      return ir::select(holds(old), desired, old);
    const clang::Expr *update = directive.getUpdateExpr();
    if (update == nullptr)
      return desired;
    return body.convert(evaluate(body, update, directive.isXLHSInRHSPart(), old, operand),
                        update->getType(), type);
  };
  ir::Expr old = ir::cast(body.typeOf(directive.getX()),
                          accessAtomically(body, x, isOrdered(body, directive), updated));

  if (directive.getR() != nullptr)
    assign(directive.getR(), holds(old), body.context.BoolTy);
  const clang::Expr *captured = directive.getV();
  if (captured != nullptr && comparison != nullptr && directive.isFailOnly())
    body.emit(ir::If{ir::negation(holds(old)), body.collect([&] { assign(captured, old, type); })});
  else if (captured != nullptr)
    assign(captured, given != nullptr && !directive.isPostfixUpdate() ? updated(old) : old, type);
}

} // namespace aclang::frontend
