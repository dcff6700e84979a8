#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace aclang::frontend {

/// Builds host code for Clang's code generator, without its semantic analysis. A *word* is a 64-bit
/// integer, and an *address* a `void *`.
class AstBuilder {
public:
  AstBuilder(clang::ASTContext &context, clang::DeclContext &scope, clang::SourceLocation where)
      : context(context), where(where), scope(scope) {}

  clang::Expr *word(uint64_t value) const;
  clang::Expr *word(const clang::Expr *integer) const;
  clang::Expr *text(llvm::StringRef value) const;
  clang::Expr *null() const;
  /// A pointer's value, as this type or else as an address.
  clang::Expr *address(const clang::Expr *pointer, clang::QualType as = {}) const;
  clang::Expr *addressOf(const clang::Expr *place) const;
  /// The address of a scalar's copy, so that the variable can stay in a register.
  clang::Expr *addressOfCopy(const clang::Expr *scalar) const;
  clang::Expr *deref(clang::Expr *pointer) const;
  clang::Expr *sizeOf(clang::QualType type) const;
  clang::Expr *lengthOf(const clang::ArrayType &array) const;
  /// One or zero.
  clang::Expr *truth(const clang::Expr *condition) const;
  /// On two words.
  clang::Expr *binary(clang::BinaryOperatorKind kind, clang::Expr *a, clang::Expr *b) const;
  clang::Expr *choice(clang::Expr *condition, clang::Expr *a, clang::Expr *b) const;
  clang::Expr *sequence(clang::Expr *first, clang::Expr *second) const;
  clang::Expr *call(clang::FunctionDecl &callee, llvm::ArrayRef<clang::Expr *> arguments) const;
  /// Ends the lives of the temporaries that the user's expressions inside it make.
  clang::Expr *full(clang::Expr *expr) const;
  clang::Expr *use(clang::VarDecl &variable) const;

  clang::VarDecl &local(clang::QualType type, clang::Expr *init) const;
  clang::VarDecl &external(llvm::StringRef symbol, clang::QualType type) const;
  clang::FunctionDecl &function(llvm::StringRef symbol, clang::QualType result,
                                llvm::ArrayRef<clang::QualType> parameters,
                                bool isVariadic = false) const;
  clang::Stmt *declare(clang::VarDecl &variable) const;
  clang::Stmt *block(llvm::ArrayRef<clang::Stmt *> statements) const;
  clang::Stmt *when(clang::Expr *condition, clang::Stmt *then) const;

  clang::ASTContext &context;
  clang::SourceLocation where;

private:
  clang::Expr *cast(clang::QualType type, clang::CastKind kind, const clang::Expr *value) const;
  clang::Expr *read(const clang::Expr *expr) const;

  clang::DeclContext &scope;
};

} // namespace aclang::frontend
