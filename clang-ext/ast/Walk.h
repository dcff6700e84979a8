#pragma once

#include <clang/AST/Stmt.h>

namespace aclang::frontend::ast {

/// Visits the statements directly inside, also through OpenMP's directives, but not into lambdas.
void forEachChild(clang::Stmt &stmt, llvm::function_ref<void(clang::Stmt *&)> visit);

/// Visits a statement and all that it holds, parents first, in the same way.
void walk(const clang::Stmt *stmt, llvm::function_ref<void(const clang::Stmt &)> visit);

} // namespace aclang::frontend::ast
