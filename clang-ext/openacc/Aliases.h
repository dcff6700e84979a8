#pragma once

#include <clang/AST/Stmt.h>
#include <clang/AST/Type.h>
#include <llvm/ADT/DenseSet.h>

/// Whether code can reach a scalar other than by naming it, by C's rules for aliasing.
namespace aclang::frontend::openacc {

/// Whether the code, or a function that it calls, may store a value of this type through a pointer
/// or a reference.
bool mayStoreIndirectly(const clang::Stmt &code, clang::QualType type,
                        const clang::ASTContext &context);

using Variables = llvm::DenseSet<const clang::ValueDecl *>;

/// The scalars to which a pointer or a reference that the host code in `scope` makes may still lead
/// later. One that only a library function sees, as in `scanf("%d", &n)`, does not.
Variables findPointedTo(const clang::Decl &scope);

/// Whether a function that the code calls names the variable, or a pointer in the code may lead to
/// it. `isPointedTo` is asked only if that matters.
bool mayHaveAlias(const clang::ValueDecl &variable, const clang::Stmt &code,
                  llvm::function_ref<bool()> isPointedTo);

} // namespace aclang::frontend::openacc
