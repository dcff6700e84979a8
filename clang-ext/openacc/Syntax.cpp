#include "clang-ext/openacc/Syntax.h"

#include "clang-ext/ast/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace aclang::frontend::openacc {

using llvm::dyn_cast;

namespace {

/// `collapse(force:)` allows other statements beside it.
const clang::Stmt *firstLoopIn(const clang::Stmt *stmt) {
  if (stmt == nullptr || llvm::isa<clang::ForStmt, clang::CXXForRangeStmt>(stmt))
    return stmt;
  if (llvm::isa<clang::CompoundStmt, clang::AttributedStmt>(stmt))
    for (const clang::Stmt *child : stmt->children())
      if (const clang::Stmt *loop = firstLoopIn(child))
        return loop;
  return nullptr;
}

/// Parentheses, and whether `this` is spelled out, make no difference.
bool areAlike(const clang::Expr *a, const clang::Expr *b, const clang::ASTContext &context) {
  a = a->IgnoreParenImpCasts();
  b = b->IgnoreParenImpCasts();
  if (a->getStmtClass() != b->getStmtClass())
    return false;
  if (llvm::isa<clang::DeclRefExpr, clang::CXXThisExpr>(a))
    return nameOf(a) == nameOf(b);
  if (const auto *member = dyn_cast<clang::MemberExpr>(a)) {
    const auto *other = llvm::cast<clang::MemberExpr>(b);
    return member->getMemberDecl() == other->getMemberDecl() &&
           areAlike(member->getBase(), other->getBase(), context);
  }
  if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(a)) {
    const auto *other = llvm::cast<clang::ArraySubscriptExpr>(b);
    return areAlike(element->getBase(), other->getBase(), context) &&
           areAlike(element->getIdx(), other->getIdx(), context);
  }
  llvm::FoldingSetNodeID first;
  llvm::FoldingSetNodeID second;
  a->Profile(first, context, true);
  b->Profile(second, context, true);
  return first == second;
}

} // namespace

Compute computeKindOf(const clang::Stmt *stmt) {
  using enum clang::OpenACCDirectiveKind;
  const auto *construct = llvm::dyn_cast_or_null<Construct>(stmt);
  switch (construct != nullptr ? construct->getDirectiveKind() : Invalid) {
  case Parallel:
  case ParallelLoop:
    return Compute::Parallel;
  case Serial:
  case SerialLoop:
    return Compute::Serial;
  case Kernels:
  case KernelsLoop:
    return Compute::Kernels;
  default:
    return Compute::None;
  }
}

std::string spellingOf(const Construct &construct, const clang::ASTContext &context) {
  const clang::SourceManager &sources = context.getSourceManager();
  llvm::SmallString<16> buffer;
  return clang::Lexer::getSpelling(sources.getSpellingLoc(construct.getDirectiveLoc()), buffer,
                                   sources, context.getLangOpts())
      .str();
}

clang::Stmt *&bodyOf(const Construct &construct) {
  clang::Stmt *&body =
      *const_cast<clang::Stmt &>(static_cast<const clang::Stmt &>(construct)).child_begin();
  // Pragmas.cpp has put the body in this statement's `else`.
  auto *spacer = llvm::dyn_cast_or_null<clang::IfStmt>(body);
  return spacer != nullptr && llvm::isa<clang::OpenACCComputeConstruct>(construct)
             ? *std::next(spacer->child_begin(), 2)
             : body;
}

llvm::ArrayRef<clang::Expr *> itemsOf(const clang::OpenACCClause &clause) {
  if (const auto *self = dyn_cast<clang::OpenACCSelfClause>(&clause))
    return self->isVarListClause() ? self->getVarList() : llvm::ArrayRef<clang::Expr *>();
  if (const auto *host = dyn_cast<clang::OpenACCHostClause>(&clause))
    return host->getVarList();
  if (const auto *device = dyn_cast<clang::OpenACCDeviceClause>(&clause))
    return device->getVarList();
  if (const auto *use = dyn_cast<clang::OpenACCUseDeviceClause>(&clause))
    return use->getVarList();
  const auto *list = dyn_cast<clang::OpenACCClauseWithVarList>(&clause);
  return list != nullptr ? list->getVarList() : llvm::ArrayRef<clang::Expr *>();
}

std::vector<const clang::Expr *> expressionsOf(const clang::OpenACCClause &clause) {
  std::vector<const clang::Expr *> found;
  for (const clang::Stmt *child : clause.children())
    if (const auto *expr = llvm::dyn_cast_or_null<clang::Expr>(child))
      found.push_back(expr);
  return found;
}

const clang::ValueDecl *nameOf(const clang::Expr *expr) {
  const auto *name = dyn_cast<clang::DeclRefExpr>(expr->IgnoreParenImpCasts());
  return name != nullptr ? llvm::cast<clang::ValueDecl>(name->getDecl()->getCanonicalDecl())
                         : nullptr;
}

const clang::ValueDecl *arrayOf(const clang::Expr *item) {
  item = item->IgnoreParenImpCasts();
  if (const auto *section = dyn_cast<clang::ArraySectionExpr>(item))
    return arrayOf(section->getBase());
  const auto *element = dyn_cast<clang::ArraySubscriptExpr>(item);
  return element != nullptr ? arrayOf(element->getBase()) : nameOf(item);
}

const clang::ArrayType *arrayTypeOfParameter(const clang::Expr *expr) {
  const auto *parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(nameOf(expr));
  if (parameter == nullptr || parameter->getOriginalType()->isIncompleteType())
    return nullptr;
  return parameter->getASTContext().getAsArrayType(parameter->getOriginalType());
}

std::vector<const clang::Stmt *> associatedLoops(const Construct &loop) {
  uint64_t depth = 1;
  if (const auto *collapse = firstOf<clang::OpenACCCollapseClause>(loop.clauses()))
    depth = llvm::cast<clang::ConstantExpr>(collapse->getLoopCount())
                ->getResultAsAPSInt()
                .getZExtValue();
  if (const auto *tile = firstOf<clang::OpenACCTileClause>(loop.clauses()))
    depth = std::max<uint64_t>(depth, tile->getSizeExprs().size());
  std::vector<const clang::Stmt *> loops;
  for (const clang::Stmt *next = firstLoopIn(bodyOf(loop)); next != nullptr && depth > 0; --depth) {
    loops.push_back(next);
    const auto *plain = dyn_cast<clang::ForStmt>(next);
    next = firstLoopIn(plain != nullptr ? plain->getBody()
                                        : llvm::cast<clang::CXXForRangeStmt>(next)->getBody());
  }
  return loops;
}

std::vector<const Construct *> outermostLoopsIn(const clang::Stmt *stmt) {
  if (isLoop(stmt))
    return {llvm::cast<Construct>(stmt)};
  std::vector<const Construct *> found;
  ast::forEachChild(const_cast<clang::Stmt &>(*stmt), [&](clang::Stmt *&child) {
    llvm::append_range(found, outermostLoopsIn(child));
  });
  return found;
}

const clang::Expr *counterOf(const clang::Stmt *loop) {
  const auto *plain = dyn_cast<clang::ForStmt>(loop);
  const auto *start =
      plain != nullptr ? llvm::dyn_cast_or_null<clang::Expr>(plain->getInit()) : nullptr;
  const auto *assignment =
      start != nullptr ? dyn_cast<clang::BinaryOperator>(start->IgnoreParens()) : nullptr;
  return assignment != nullptr && assignment->getOpcode() == clang::BO_Assign &&
                 nameOf(assignment->getLHS()) != nullptr
             ? assignment->getLHS()
             : nullptr;
}

std::vector<const clang::Expr *> occurrencesOf(const clang::Expr *pattern, const clang::Stmt *stmt,
                                               const clang::ASTContext &context) {
  pattern = pattern->IgnoreParenImpCasts();
  std::vector<const clang::Expr *> found;
  ast::walk(stmt, [&](const clang::Stmt &part) {
    if (const auto *construct = dyn_cast<Construct>(&part))
      for (const clang::OpenACCClause *clause : construct->clauses())
        for (const clang::Expr *expr : expressionsOf(*clause))
          llvm::append_range(found, occurrencesOf(pattern, expr, context));
    if (part.getStmtClass() == pattern->getStmtClass() &&
        areAlike(pattern, llvm::cast<clang::Expr>(&part), context))
      found.push_back(llvm::cast<clang::Expr>(&part));
  });
  return found;
}

std::vector<const Construct *> computeConstructsOf(const clang::FunctionDecl &definition) {
  std::vector<const Construct *> found;
  if (definition.getASTContext().getLangOpts().OpenACC)
    ast::walk(definition.getBody(), [&](const clang::Stmt &stmt) {
      if (computeKindOf(&stmt) != Compute::None)
        found.push_back(llvm::cast<Construct>(&stmt));
    });
  return found;
}

} // namespace aclang::frontend::openacc
