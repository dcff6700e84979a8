#include "clang-ext/lower/OpenMPAtomic.h"

#include "ir/Build.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend {

void lowerAtomic(BodyLowering &body, const clang::OMPAtomicDirective &directive) {
  ir::Atomic atomic{body.place(directive.getX())};
  if (!atomic.target->type.isNumber())
    body.unsupported(directive.getX(), "an atomic operation on this type");
  atomic.old = ir::makeVariable("old", atomic.target->type);
  ir::Expr old = ir::use(atomic.old);

  if (directive.getExpr() != nullptr)
    atomic.update = body.save("operand", body.value(directive.getExpr()));
  // Clang leaves the update as `x op expr` or `expr op x`, over two placeholders.
  if (const clang::Expr *update = directive.getUpdateExpr()) {
    const auto *operation = llvm::cast<clang::BinaryOperator>(update->IgnoreImpCasts());
    bool xIsLeft = directive.isXLHSInRHSPart();
    body.standIns[operation->getLHS()->IgnoreImpCasts()] = xIsLeft ? old : atomic.update;
    body.standIns[operation->getRHS()->IgnoreImpCasts()] = xIsLeft ? atomic.update : old;
    atomic.update = body.value(update);
  }
  if (atomic.update)
    atomic.update = ir::cast(old->type, atomic.update);
  body.emit(atomic);

  if (directive.getV() != nullptr) {
    ir::Expr captured = body.place(directive.getV());
    body.emit(ir::Assign{
        captured, ir::cast(captured->type,
                           atomic.update && !directive.isPostfixUpdate() ? atomic.update : old)});
  }
}

} // namespace aclang::frontend
