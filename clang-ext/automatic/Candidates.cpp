#include "clang-ext/automatic/Candidates.h"

#include "clang-ext/ast/AstBuilder.h"
#include "clang-ext/ast/Walk.h"
#include "clang-ext/lower/HostSemantics.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend::automatic {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

bool isOffloaded(const Stmt &stmt) {
  const auto *directive = dyn_cast<clang::OMPExecutableDirective>(&stmt);
  return openacc::computeKindOf(&stmt) != openacc::Compute::None ||
         (directive != nullptr &&
          clang::isOpenMPTargetExecutionDirective(directive->getDirectiveKind()));
}

bool isParallel(const Stmt &stmt) {
  const auto *directive = dyn_cast<clang::OMPExecutableDirective>(&stmt);
  return directive != nullptr &&
         llvm::omp::getLeafConstructsOrSelf(directive->getDirectiveKind()).front() ==
             llvm::omp::OMPD_parallel;
}

namespace {

bool holdsParallel(const Stmt *stmt) {
  bool holds = false;
  ast::walk(stmt, [&](const Stmt &part) { holds = holds || isParallel(part); });
  return holds;
}

/// Whether control enters only at its start, and leaves only at its end.
bool isClosedLoop(const Stmt &stmt) {
  bool isClosed = isa<clang::ForStmt>(stmt) && !hasLabel(&stmt);
  ast::walk(isClosed ? &stmt : nullptr, [&](const Stmt &part) {
    isClosed &= !isa<clang::ReturnStmt, clang::GotoStmt, clang::IndirectGotoStmt>(part);
  });
  return isClosed;
}

class FunctionSearch {
public:
  FunctionSearch(clang::FunctionDecl &function, std::vector<Candidate> &found)
      : function(function), context(function.getASTContext()), found(found), captures(function),
        build(context, function, {}) {}

  void search(Stmt *&stmt, std::optional<size_t> outer, bool isEnclosed) {
    if (isOffloaded(*stmt))
      return;
    std::optional<size_t> number;
    if (isParallel(*stmt) || (!isEnclosed && isClosedLoop(*stmt) && holdsParallel(stmt))) {
      number = found.size();
      found.push_back({&function, stmt,
                       isEnclosed ? std::vector<Capture>() : captures.capturesOf(*stmt), outer,
                       isEnclosed});
    }
    if (!isParallel(*stmt))
      ast::forEachChild(*stmt, [&](Stmt *&child) {
        search(child, number ? number : outer,
               isEnclosed || isa<clang::OMPExecutableDirective, clang::OpenACCConstructStmt>(stmt));
      });
    if (number && !isEnclosed)
      stmt = afterAttempt(stmt, *number);
  }

private:
  Expr *argumentFor(const Capture &capture) const {
    if (capture.array != nullptr)
      return build.lengthOf(*capture.array);
    if (capture.self != nullptr)
      return build.address(capture.self);
    auto *variable = const_cast<clang::ValueDecl *>(capture.variable);
    return build.addressOf(
        clang::DeclRefExpr::Create(context, {}, {}, variable, capture.isInClosure, build.where,
                                   variable->getType().getNonReferenceType(), clang::VK_LValue));
  }

  Stmt *afterAttempt(Stmt *stmt, size_t number) {
    build.where = stmt->getBeginLoc();
    std::vector<Expr *> arguments = {build.word(number)};
    for (const Capture &capture : found[number].captures)
      arguments.push_back(argumentFor(capture));
    Expr *hasRun = build.call(
        build.function(attemptSymbol, context.LongLongTy, {context.LongLongTy}, true), arguments);
    return build.when(build.binary(clang::BO_EQ, hasRun, build.word(uint64_t{0})), stmt);
  }

  clang::FunctionDecl &function;
  clang::ASTContext &context;
  std::vector<Candidate> &found;
  CaptureFinder captures;
  AstBuilder build;
};

} // namespace

void Candidates::findIn(const Definitions &definitions) {
  for (const clang::FunctionDecl *definition : definitions.functions)
    if (Stmt *body = definition->getBody();
        searched.insert(definition).second && holdsParallel(body) &&
        !definition->getASTContext().getDiagnostics().hasErrorOccurred())
      FunctionSearch(const_cast<clang::FunctionDecl &>(*definition), found)
          .search(body, std::nullopt, false);
}

} // namespace aclang::frontend::automatic
