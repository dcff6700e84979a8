#pragma once

#include "ir/Module.h"
#include "ir/Names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Mangle.h>

namespace clang {
class OMPExecutableDirective;
}

namespace aclang::frontend {

/// Lowers a translation unit's regions, and the types, globals and functions that they use.
/// Whatever a device cannot do throws UserError.
class ModuleLowering {
public:
  explicit ModuleLowering(clang::ASTContext &context);

  void addRegion(const clang::OMPExecutableDirective &target, const clang::FunctionDecl &parent);
  /// Adds a function that regions of other files may call. What is wrong with it becomes its
  /// obstacle.
  void addExport(const clang::FunctionDecl &definition);
  ir::Module takeModule() { return std::move(module); }
  /// Whether a region or an export has called it so far.
  bool hasLowered(const clang::FunctionDecl &function) const {
    return names.knows(function.getCanonicalDecl());
  }
  std::string symbolOf(const clang::NamedDecl &declaration);

  /// Lowers the function on first use, and returns its name in the module.
  std::string function(const clang::FunctionDecl &declaration, clang::SourceLocation call);

  /// A variable-length array is flattened: it lowers to its first element of constant size.
  ir::Type type(clang::QualType type, clang::SourceLocation use);
  /// The place of a field that is not a bit-field.
  ir::Expr field(const ir::Expr &record, const clang::FieldDecl &field);

  /// The place of a variable with static storage that the region was not given.
  ir::Expr global(const clang::VarDecl &variable, clang::SourceLocation use);
  ir::Expr stringConstant(const clang::StringLiteral &literal);
  /// Null if the expression is not a number that is known now and free of side effects.
  ir::Expr tryFold(const clang::Expr &expr);

  ir::Location location(clang::SourceLocation where);
  [[noreturn]] void fail(clang::SourceLocation where, const std::string &message);

  clang::ASTContext &context;
  /// False once any lowered arithmetic forbids fusing a multiplication with an addition.
  bool allowsContraction = true;

private:
  ir::Type recordType(const clang::RecordDecl &declaration, clang::SourceLocation use);
  ir::Expr constantValue(const clang::Expr *init, clang::QualType type, clang::SourceLocation use);
  std::string nameOf(const clang::FunctionDecl &function);

  ir::Module module;
  ir::Names names;
  std::unique_ptr<clang::MangleContext> mangler;
  std::map<std::string, std::shared_ptr<const std::string>> files;
  std::map<const clang::RecordDecl *, ir::Type> records;
  std::map<const clang::FieldDecl *, size_t> fieldNumbers;
  std::map<const void *, ir::Var> globals;
  std::set<const clang::FunctionDecl *> functionsInProgress;
};

} // namespace aclang::frontend
