#pragma once

#include "clang-ext/openacc/Syntax.h"

#include <llvm/ADT/MapVector.h>

namespace aclang::frontend::openacc {

/// How a piece of code uses a variable that is declared outside it.
struct Use {
  const clang::DeclRefExpr *first = nullptr;
  const clang::DeclRefExpr *lastRead = nullptr;
  /// An assignment to the whole variable.
  const clang::DeclRefExpr *store = nullptr;
  /// Its address may be kept, or be stored through.
  bool escapes = false;
  /// So it does other than by the capture of an OpenMP construct, which reaches it only by name.
  bool isAddressTaken = false;
  /// In an OpenMP construct or clause.
  bool isUsedByOpenMP = false;
  /// Something more is done than to read it, or its elements and members.
  bool mayChangeContents = false;
  /// A clause that does not make it private names it.
  bool isInClause = false;
  /// It is read where Clang's flow analysis does not look: in a type, or by a cleanup function.
  bool hasUnseenRead = false;

  bool mayChange() const { return store != nullptr || escapes; }
};

struct Uses {
  /// In the order of the source. A `loop` directive's private copies are no use of the original.
  llvm::MapVector<const clang::ValueDecl *, Use> variables;
  const clang::CXXThisExpr *self = nullptr;
  /// The types of run-time length that the code did not declare itself.
  std::vector<const clang::VariableArrayType *> arrays;

  Use of(const clang::ValueDecl *variable) const { return variables.lookup(variable); }
};

/// Of a directive, only the clauses that a device evaluates count.
Uses usesOf(const clang::Stmt *stmt, const clang::ASTContext &context);

/// Every variable counts, and `lastRead` is one that is outside any compute construct.
Uses usesOfFunction(const clang::FunctionDecl &definition);

/// One item of a `reduction` clause.
struct Reduced {
  const clang::OpenACCReductionClause *clause;
  const clang::Expr *item;
};

/// The loop's own reductions, and those of inner loops on variables that it uses nowhere else.
std::vector<Reduced> reductionsOf(const Construct &loop, const clang::ASTContext &context);

} // namespace aclang::frontend::openacc
