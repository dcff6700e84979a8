#pragma once

#include "clang-ext/translate/Translation.h"

#include <llvm/ADT/DenseSet.h>

namespace aclang::frontend::porting {

/// What host code may do to memory that can be on a device.
struct HostEffects {
  /// The variable itself, or what a pointer that it holds leads to.
  struct Reach {
    /// Null for `this`.
    const clang::ValueDecl *variable = nullptr;
    /// The pointer, or null if it is the variable itself.
    const clang::Expr *pointer = nullptr;
    /// That is a member, or may have other names.
    bool isInMemory = false;
    bool writes = false;
  };

  std::vector<Reach> reaches;
  /// The scalars that it uses, and whether it writes each. Null stands for members.
  std::map<const clang::VarDecl *, bool> scalars;
  bool readsAny = false;
  bool writesAny = false;
  bool storesPointers = false;
  /// Through calls that the translation replaces.
  bool frees = false;
  /// It runs code that may free memory, keep a pointer or launch loops, and does not say so.
  bool leaves = false;
  /// How many offloaded loops and calls of tracked functions it holds.
  size_t launches = 0;

  bool touchesData() const { return readsAny || writesAny || !reaches.empty(); }
  void add(const HostEffects &more);
};

/// What the translation does to the file.
struct Offloading {
  llvm::DenseSet<const clang::Stmt *> loops;
  /// By definition: the functions that say what they touch, so that their callers need not.
  llvm::DenseSet<const clang::FunctionDecl *> tracked;
};

/// The definition that a plain call is known to run, or null.
const clang::FunctionDecl *definitionCalledBy(const clang::Stmt &stmt);

/// Whether the translation puts the library's own in the place of this allocation or release.
bool isReplacedHeapCall(const translate::Translation &file, const clang::Stmt &stmt);

/// It may run where the library's own cannot: on a device, or while compiling.
bool keepsHeapCalls(const clang::FunctionDecl &function);

class EffectFinder {
public:
  EffectFinder(const translate::Translation &file, const Offloading &offloading);

  HostEffects of(const clang::Stmt *stmt);
  HostEffects ofDestroying(clang::QualType type);

private:
  void visit(const clang::Stmt *stmt, HostEffects &effects);
  void visitExpr(const clang::Expr &expr, HostEffects &effects);
  void visitCall(const clang::CallExpr &call, HostEffects &effects);
  void visitLibraryCall(const clang::FunctionDecl &callee,
                        llvm::ArrayRef<const clang::Expr *> arguments, HostEffects &effects);
  /// `object` is a pointer or an object, or null for one that is being made or destroyed.
  void visitCallee(const clang::FunctionDecl &callee, const clang::Expr *object,
                   llvm::ArrayRef<const clang::Expr *> arguments, HostEffects &effects);
  /// Its reaches are those through `this`, and through parameters that it leaves alone.
  const HostEffects &summaryOf(const clang::FunctionDecl &definition);
  /// Whether `exit` would run the file's handlers or destructors. The first call walks the file.
  bool exitRunsCode();

  const translate::Translation &file;
  const Offloading &offloading;
  std::map<const clang::FunctionDecl *, HostEffects> summaries;
  std::optional<bool> hasCodeAtExit;
};

} // namespace aclang::frontend::porting
