#pragma once

#include <clang/AST/OpenACCClause.h>
#include <clang/AST/StmtOpenACC.h>

/// Reads Clang's tree of OpenACC's directives.
namespace aclang::frontend::openacc {

using Construct = clang::OpenACCConstructStmt;
using Clauses = llvm::ArrayRef<const clang::OpenACCClause *>;

enum class Compute : uint8_t { None, Parallel, Serial, Kernels };

Compute computeKindOf(const clang::Stmt *stmt);

/// Whether it is a `loop` directive, alone or combined.
inline bool isLoop(const clang::Stmt *stmt) {
  return llvm::isa_and_nonnull<clang::OpenACCLoopConstruct, clang::OpenACCCombinedConstruct>(stmt);
}

/// The directive's name in the text. Scops and HMPP's directives reach the parser as `kernels`.
std::string spellingOf(const Construct &construct, const clang::ASTContext &context);

/// The statement under a directive that has one.
clang::Stmt *&bodyOf(const Construct &construct);

template <class Clause> std::vector<const Clause *> allOf(Clauses clauses) {
  std::vector<const Clause *> found;
  for (const clang::OpenACCClause *clause : clauses)
    if (const auto *wanted = llvm::dyn_cast<Clause>(clause))
      found.push_back(wanted);
  return found;
}

template <class Clause> const Clause *firstOf(Clauses clauses) {
  std::vector<const Clause *> found = allOf<Clause>(clauses);
  return found.empty() ? nullptr : found.front();
}

template <class... Kinds> bool hasAny(Clauses clauses) {
  return llvm::any_of(clauses, llvm::IsaPred<Kinds...>);
}

/// The variables and sections that the clause lists, if it is of a kind that does.
llvm::ArrayRef<clang::Expr *> itemsOf(const clang::OpenACCClause &clause);

/// Every expression in the clause.
std::vector<const clang::Expr *> expressionsOf(const clang::OpenACCClause &clause);

/// The canonical declaration that the expression is the name of, or null.
const clang::ValueDecl *nameOf(const clang::Expr *expr);

/// The variable of which the item is the whole, an element or a section. Null for a member.
const clang::ValueDecl *arrayOf(const clang::Expr *item);

/// Null unless the expression names a parameter that was declared as an array of known length.
const clang::ArrayType *arrayTypeOfParameter(const clang::Expr *expr);

/// The loops that a `loop` directive applies to, outermost first.
std::vector<const clang::Stmt *> associatedLoops(const Construct &loop);

/// The `loop` directives in the statement, or the statement itself, that stand in no other.
std::vector<const Construct *> outermostLoopsIn(const clang::Stmt *stmt);

/// Null unless the loop starts by assigning a variable that was declared before it.
const clang::Expr *counterOf(const clang::Stmt *loop);

/// The parts of `stmt`, and of the clauses in it, that are spelled like `pattern`.
std::vector<const clang::Expr *> occurrencesOf(const clang::Expr *pattern, const clang::Stmt *stmt,
                                               const clang::ASTContext &context);

std::vector<const Construct *> computeConstructsOf(const clang::FunctionDecl &definition);

} // namespace aclang::frontend::openacc
