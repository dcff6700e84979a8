#include "clang-ext/openacc/Loops.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/Declarations.h"
#include "clang-ext/openacc/Uses.h"

#include <clang/AST/StmtCXX.h>

namespace aclang::frontend::openacc {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

namespace {

bool callsGangRoutine(const clang::Stmt *stmt) {
  bool found = false;
  ast::walk(stmt, [&](const clang::Stmt &part) {
    const auto *call = dyn_cast<clang::CallExpr>(&part);
    found |= call != nullptr && call->getDirectCallee() != nullptr &&
             hasAny<clang::OpenACCGangClause>(routineClauses(*call->getDirectCallee()));
  });
  return found;
}

bool breaksOut(const clang::Stmt *stmt) {
  if (isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt, clang::DoStmt,
          clang::SwitchStmt>(stmt))
    return false;
  bool found = isa<clang::BreakStmt>(stmt);
  ast::forEachChild(const_cast<clang::Stmt &>(*stmt),
                    [&](clang::Stmt *&child) { found = found || breaksOut(child); });
  return found;
}

bool jumpsOut(const clang::Stmt *body) {
  bool returns = false;
  std::vector<const clang::Stmt *> labels;
  std::vector<const clang::Stmt *> targets;
  ast::walk(body, [&](const clang::Stmt &part) {
    returns |= isa<clang::ReturnStmt>(part);
    if (isa<clang::LabelStmt>(part))
      labels.push_back(&part);
    if (const auto *jump = dyn_cast<clang::GotoStmt>(&part))
      targets.push_back(jump->getLabel()->getStmt());
  });
  return returns || breaksOut(body) || llvm::any_of(targets, [&](const clang::Stmt *target) {
           return !llvm::is_contained(labels, target);
         });
}

const clang::ValueDecl *variableOf(const clang::ForStmt &loop) {
  if (const clang::Expr *counter = counterOf(&loop))
    return nameOf(counter);
  const auto *start = dyn_cast_or_null<clang::DeclStmt>(loop.getInit());
  const auto *variable = start != nullptr && start->isSingleDecl()
                             ? dyn_cast<clang::VarDecl>(start->getSingleDecl())
                             : nullptr;
  return variable != nullptr && variable->hasInit() ? variable : nullptr;
}

/// If one operand is the counter and the other does not use it, that other one.
const clang::Expr *besideCounter(const clang::BinaryOperator &operation,
                                 const clang::ValueDecl *counter) {
  bool isLeft = nameOf(operation.getLHS()) == counter;
  const clang::Expr *other = isLeft ? operation.getRHS() : operation.getLHS();
  return (isLeft || nameOf(operation.getRHS()) == counter) &&
                 !usesOf(other, counter->getASTContext()).variables.contains(counter)
             ? other
             : nullptr;
}

bool stepsEvenly(const clang::Expr *step, const clang::ValueDecl *counter, bool mustBeUnit) {
  step = step->IgnoreImplicit()->IgnoreParens();
  if (const auto *byOne = dyn_cast<clang::UnaryOperator>(step))
    return byOne->isIncrementDecrementOp() && nameOf(byOne->getSubExpr()) == counter;
  const auto *operation = dyn_cast<clang::BinaryOperator>(step);
  if (mustBeUnit || operation == nullptr || nameOf(operation->getLHS()) != counter)
    return false;
  bool adds =
      llvm::is_contained({clang::BO_AddAssign, clang::BO_SubAssign}, operation->getOpcode());
  if (operation->getOpcode() == clang::BO_Assign) {
    operation = dyn_cast<clang::BinaryOperator>(operation->getRHS()->IgnoreParenImpCasts());
    adds = operation != nullptr && operation->isAdditiveOp() &&
           (operation->getOpcode() == clang::BO_Add || nameOf(operation->getLHS()) == counter);
  }
  const clang::Expr *amount = adds ? besideCounter(*operation, counter) : nullptr;
  return amount != nullptr && amount->getType()->isIntegerType();
}

} // namespace

bool isCountable(const clang::Stmt *stmt, const clang::ASTContext &context) {
  const auto *loop = dyn_cast<clang::ForStmt>(stmt);
  const clang::ValueDecl *counter = loop != nullptr ? variableOf(*loop) : nullptr;
  if (counter == nullptr || loop->getCond() == nullptr || loop->getInc() == nullptr ||
      !(counter->getType()->isIntegerType() || counter->getType()->isPointerType()))
    return false;
  const auto *test = dyn_cast<clang::BinaryOperator>(loop->getCond()->IgnoreParenImpCasts());
  if (test == nullptr || !(test->isRelationalOp() || test->getOpcode() == clang::BO_NE))
    return false;
  const clang::Expr *limit = besideCounter(*test, counter);
  return limit != nullptr && !limit->getType()->isFloatingType() &&
         stepsEvenly(loop->getInc(), counter, test->getOpcode() == clang::BO_NE) &&
         usesOf(loop->getBody(), context).of(counter).store == nullptr &&
         !jumpsOut(loop->getBody());
}

Mode modeOf(const Construct &loop, Compute compute, const clang::ASTContext &context) {
  Clauses clauses = loop.clauses();
  if (compute == Compute::Serial || hasAny<clang::OpenACCSeqClause>(clauses))
    return Mode::Sequential;
  if (callsGangRoutine(&loop))
    return hasAny<clang::OpenACCGangClause>(clauses) ? Mode::Automatic : Mode::Sequential;
  bool isPromised = compute == Compute::Kernels ? hasAny<clang::OpenACCIndependentClause>(clauses)
                                                : !hasAny<clang::OpenACCAutoClause>(clauses);
  if (!isPromised || !isCountable(associatedLoops(loop).front(), context))
    return Mode::Automatic;
  bool leavesGangsToInner = compute != Compute::Kernels &&
                            !hasAny<clang::OpenACCGangClause>(clauses) && usesGangs(bodyOf(loop));
  return leavesGangsToInner ? Mode::Sequential : Mode::Independent;
}

bool usesGangs(const clang::Stmt *stmt) {
  bool found = callsGangRoutine(stmt);
  ast::walk(stmt, [&](const clang::Stmt &part) {
    found |=
        isLoop(&part) && hasAny<clang::OpenACCGangClause>(llvm::cast<Construct>(part).clauses());
  });
  return found;
}

bool suitsGangs(const Construct &loop) {
  return hasAny<clang::OpenACCGangClause>(loop.clauses()) ||
         !hasAny<clang::OpenACCWorkerClause, clang::OpenACCVectorClause>(loop.clauses());
}

} // namespace aclang::frontend::openacc
