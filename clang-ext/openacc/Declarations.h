#pragma once

#include "clang-ext/openacc/Syntax.h"

#include <clang/AST/DeclOpenACC.h>

/// OpenACC's `declare` and `routine` directives.
namespace aclang::frontend::openacc {

/// An item of a `declare` directive outside any function.
struct DeclaredGlobal {
  const clang::OpenACCClause *clause;
  const clang::Expr *item;
  /// Null for what is not a variable.
  const clang::VarDecl *variable;

  /// Whether the device has a copy from the start.
  bool isResident() const {
    return !llvm::isa<clang::OpenACCLinkClause, clang::OpenACCDevicePtrClause>(clause);
  }
};

std::vector<DeclaredGlobal> findDeclaredGlobals(const clang::ASTContext &context);

/// Lets device code use those globals, as it does those of `declare target`.
void admitDeclaredGlobals(clang::ASTContext &context);

bool isRoutine(const clang::FunctionDecl &function);

/// The clauses of all the function's `routine` directives.
std::vector<const clang::OpenACCClause *> routineClauses(const clang::FunctionDecl &function);

/// What a call in device code leads to: the function of a `bind` clause, or else the same one. Null
/// if the bound function is not declared, or if clauses name several.
const clang::FunctionDecl *boundFunction(const clang::FunctionDecl &function);

} // namespace aclang::frontend::openacc
