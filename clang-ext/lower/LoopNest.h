#pragma once

#include "clang-ext/lower/BodyLowering.h"

namespace clang {
class OMPLoopDirective;
}

namespace aclang::frontend {

/// Whether the statement names the variable, which is given by its canonical declaration.
bool refersTo(const clang::Stmt *stmt, const clang::VarDecl *variable);

/// What Clang made of `tile` or another directive that transforms loops.
struct TransformedLoops {
  /// Declarations that the loops need, or null.
  const clang::Stmt *setup = nullptr;
  /// Null if the statement is no such directive.
  const clang::Stmt *loops = nullptr;
};

TransformedLoops transformedLoops(const clang::Stmt *stmt);

/// Lowers Clang's own declarations into the current scope, though it may have put them in braces.
void lowerSetup(BodyLowering &body, const clang::Stmt *setup);

/// The loops of a loop directive, brought into the form of For statements.
///
/// Only a perfect, rectangular nest is shared out. Deeper loops of a `collapse` stay in the body,
/// where they run in order, which is one of the schedules that the standards allow.
class LoopNest {
public:
  struct Counter {
    const clang::VarDecl *declaration;
    ir::Var variable;
    ir::Expr finalValue;
  };

  /// Evaluates the bounds, in the current block.
  LoopNest(BodyLowering &body, const clang::OMPLoopDirective &directive);
  /// For loops that can be counted, each inside the one before.
  LoopNest(BodyLowering &body, llvm::ArrayRef<const clang::ForStmt *> nest);

  const std::vector<Counter> &counters() const { return shared; }
  /// The counters of associated loops that stay in the body, and are declared outside it.
  const std::vector<const clang::VarDecl *> &innerCounters() const { return inner; }
  ir::Expr iterationCount() const;
  /// The number of the current iteration, from zero.
  ir::Expr iterationNumber() const;

  /// `step` lowers something into the start of each iteration's scope.
  void startIterationsWith(std::function<void()> step) {
    iterationSetup.push_back(std::move(step));
  }
  /// Lowers the body, which starts with `prologue`, into the workshare.
  void lowerInto(ir::Workshare &workshare, ir::Block prologue);

private:
  bool dependsOnCounters(const clang::ForStmt &loop) const;
  void addLoop(const clang::ForStmt &loop);
  void enterTransformation();
  void addIteratorLoops(const clang::OMPLoopDirective &directive);

  BodyLowering &body;
  std::vector<Counter> shared;
  std::vector<const clang::VarDecl *> inner;
  std::vector<ir::Stmt> loops;
  /// Each lowers something with which every iteration starts.
  std::vector<std::function<void()>> iterationSetup;
  const clang::Stmt *innermostBody = nullptr;
};

} // namespace aclang::frontend
