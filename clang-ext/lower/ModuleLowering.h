#pragma once

#include "ir/Module.h"
#include "ir/Names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Mangle.h>
#include <llvm/Support/SaveAndRestore.h>

namespace clang {
class OMPExecutableDirective;
}

namespace aclang::frontend {

class SupportLibrary;
struct CallTargets;
struct HostSemantics;

/// The integer arguments whose values are known, by position.
using KnownArguments = std::map<size_t, int64_t>;

/// Lowers a translation unit's regions, and the types, globals and functions that they use.
/// Whatever a device cannot do throws UserError.
class ModuleLowering {
public:
  /// With a `host`, the functions go into that one's module.
  explicit ModuleLowering(clang::ASTContext &context, ModuleLowering *host = nullptr);
  ~ModuleLowering();

  void addRegion(ir::Region region, const clang::FunctionDecl &parent);
  /// Adds a function that regions of other files may call. What is wrong with it becomes its
  /// obstacle.
  void addExport(const clang::FunctionDecl &definition);
  ir::Module takeModule() { return std::move(output->module); }
  /// Whether a region or an export has called it so far.
  bool hasLowered(const clang::FunctionDecl &function) const {
    return output->names.knows(function.getCanonicalDecl());
  }
  std::string symbolOf(const clang::NamedDecl &declaration);

  /// Lowers the function on first use, and returns its name in the module. A recursive one is
  /// lowered again for the known arguments, which may bring its recursion to an end.
  std::string function(const clang::FunctionDecl &declaration, clang::SourceLocation call,
                       const KnownArguments &known = {});
  /// Gives the function a name of its own, and returns it.
  std::string addFunction(ir::Function function);
  const ir::Function &lowered(const std::string &name) const {
    return output->module.functions.at(name);
  }
  SupportLibrary &support();
  const CallTargets &callTargets();

  // Types.cpp
  /// A variable-length array is flattened: it lowers to its first element of constant size.
  /// A pointer to a function is the host's address of it, and `_Float16` is its bits.
  ir::Type type(clang::QualType type, clang::SourceLocation use);
  ir::Type complexType(const ir::Type &part);
  /// The place of a field that is not a bit-field.
  ir::Expr field(const ir::Expr &record, const clang::FieldDecl &field);
  /// Null if the base is not a field of the lowered record, and must be found by its offset.
  ir::Expr base(const ir::Expr &record, const clang::CXXRecordDecl &derived,
                const clang::CXXRecordDecl &base);
  static bool isPassedInMemory(clang::QualType type);

  // Globals.cpp
  /// The place of a variable with static storage that the region was not given.
  ir::Expr global(const clang::VarDecl &variable, clang::SourceLocation use);
  /// Null unless the variable never changes, and holds only numbers and strings.
  ir::Expr tryConstant(const clang::VarDecl &variable, clang::SourceLocation use);
  ir::Expr stringConstant(const clang::StringLiteral &literal);
  /// A constant that holds the value of the expression.
  ir::Expr constantObject(const clang::APValue &value, clang::QualType type,
                          clang::SourceLocation use);
  /// Null if the expression is not a number that is known now and free of side effects.
  ir::Expr tryFold(const clang::Expr &expr);
  /// The host's address of a function or of a class's table of virtual functions, as an integer.
  /// Where the host has none, it is a number that no address equals.
  ir::Expr hostAddress(const clang::NamedDecl &declaration);

  ir::Location location(clang::SourceLocation where);
  [[noreturn]] void fail(clang::SourceLocation where, const std::string &message);
  /// Counts one more level of the source's nesting while the result lives.
  [[nodiscard]] llvm::SaveAndRestore<size_t> descend(const clang::Stmt &into);

  clang::ASTContext &context;
  /// False once any lowered arithmetic forbids fusing a multiplication with an addition.
  bool allowsContraction = true;
  /// From `requires` directives.
  bool sharesHostMemory = false;
  /// The file's `openacc::findPointedTo`, once a region has needed it.
  std::optional<llvm::DenseSet<const clang::ValueDecl *>> pointedTo;
  bool ordersAtomics = false;
  /// Set for code that was written for the host, and must do just what it would there.
  HostSemantics *forHost = nullptr;

private:
  struct Output {
    ir::Module module;
    ir::Names names;
    std::map<unsigned, ir::Type> complexTypes;
    ir::Type methodPointer;
  };
  using Instance = std::pair<const clang::FunctionDecl *, KnownArguments>;

  std::string nameOf(const clang::FunctionDecl &function);
  std::string instantiate(const Instance &instance, clang::SourceLocation call);
  ir::Type recordType(const clang::RecordDecl &declaration, clang::SourceLocation use);
  /// Null for what a device cannot hold as a constant.
  ir::Expr constantValue(const clang::APValue &value, clang::QualType type,
                         clang::SourceLocation use);

  std::shared_ptr<Output> output;
  std::unique_ptr<SupportLibrary> supportLibrary;
  std::unique_ptr<CallTargets> targets;
  std::unique_ptr<clang::MangleContext> mangler;
  std::map<std::string, std::shared_ptr<const std::string>> files;
  std::set<std::shared_ptr<const std::string>> systemFiles;
  std::map<const clang::RecordDecl *, ir::Type> records;
  std::map<const clang::FieldDecl *, size_t> fieldNumbers;
  /// By derived class and base.
  std::map<std::pair<const clang::Decl *, const clang::Decl *>, size_t> baseNumbers;
  std::map<const void *, ir::Var> globals;
  std::map<Instance, std::string> instanceNames;
  size_t depth = 0;
  bool isSupportLibrary = false;
  std::set<Instance> inProgress;
  std::set<const clang::FunctionDecl *> recursive;
};

} // namespace aclang::frontend
