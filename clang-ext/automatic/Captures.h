#pragma once

#include "clang-ext/openacc/Uses.h"

#include <map>

namespace aclang::frontend::automatic {

/// Something from outside a statement that the host must hand to its region.
struct Capture {
  enum class Kind : uint8_t {
    Value,   ///< A scalar whose changes nobody would see.
    Copy,    ///< A scalar that has no other name, so that a copy can go there and back.
    Address, ///< Any other variable.
    Length,  ///< Of `array`.
    This,
  };

  Kind kind = Kind::Value;
  const clang::ValueDecl *variable = nullptr;
  const clang::VariableArrayType *array = nullptr;
  const clang::Expr *self = nullptr;
  /// A lambda has it from the function around.
  bool isInClosure = false;
};

/// How one function uses its variables. It must be asked before the function is edited.
class CaptureFinder {
public:
  explicit CaptureFinder(const clang::FunctionDecl &function);

  /// For an OpenMP directive or a loop. Globals are found by their symbols instead.
  std::vector<Capture> capturesOf(const clang::Stmt &region) const;
  /// Whether the function only ever reads it.
  bool isConstant(const clang::Decl &variable) const;

private:
  enum class Role : uint8_t { Discard, Read, Store, Update, Escape };
  struct Mention {
    Role role;
    /// The nearest loop or directive.
    const clang::Stmt *within;
    bool isInItsStart;
  };

  void visit(const clang::Stmt *stmt, Role role);
  bool visitExpr(const clang::Expr &expr, Role role);
  void visitClause(const clang::OMPClause &clause);
  bool isInside(const clang::Stmt *inner, const clang::Stmt &outer) const;
  bool isDeadAfter(const clang::VarDecl &variable, const clang::Stmt &region) const;
  std::optional<Capture> captureOf(const clang::ValueDecl &value, const clang::Stmt &region) const;

  const clang::FunctionDecl &function;
  openacc::Uses everywhere;
  std::multimap<const clang::Decl *, Mention> mentions;
  /// Of each loop and directive, the one around it.
  std::map<const clang::Stmt *, const clang::Stmt *> parents;
  const clang::Stmt *current = nullptr;
  bool isInStart = false;
  bool hasLabels = false;
};

} // namespace aclang::frontend::automatic
