#pragma once

#include "clang-ext/lower/BodyLowering.h"

namespace clang {
class OMPReductionClause;
}

namespace aclang::frontend {

/// The private copies that one directive's clauses ask for. The names stand for those copies from
/// construction to destruction.
///
/// A combined directive gets one set of copies, on its innermost construct. No code lies between
/// its constructs, so nothing can tell.
class DataSharing {
public:
  /// Emits into the current block what must run before the construct.
  DataSharing(BodyLowering &body, const clang::OMPExecutableDirective &directive);
  DataSharing(const DataSharing &) = delete;
  DataSharing &operator=(const DataSharing &) = delete;
  ~DataSharing() { body.bindings = std::move(outer); }

  void makePrivate(const clang::VarDecl &variable, clang::SourceLocation where);
  /// The variable's place outside the construct, or null if it has none there.
  ir::Expr original(const clang::VarDecl &variable) const;
  bool isLastPrivate(const clang::VarDecl &variable) const {
    return llvm::is_contained(lastPrivates, &variable);
  }

  /// Sets the `linear` variables for an iteration.
  ir::Block startIteration(const ir::Expr &number) const;
  /// Copies out the `lastprivate` and `linear` variables, except those in `counters`.
  ir::Block copyLastValues(const std::vector<const clang::VarDecl *> &counters);

  ir::Block privates;
  std::vector<ir::Reduction> reductions;

private:
  struct Linear {
    ir::Expr copy, start, step;
  };

  const clang::VarDecl &variableOf(const clang::Expr *item) const;
  void makeFirstPrivate(const clang::VarDecl &variable, clang::SourceLocation where);
  void addReduction(const clang::OMPReductionClause &clause, const clang::Expr *item,
                    const clang::Expr *operation);

  BodyLowering &body;
  std::map<const clang::Decl *, ir::Expr> outer;
  /// Takes effect once every clause has been read in the outer scope.
  std::map<const clang::Decl *, ir::Expr> copies;
  std::vector<const clang::VarDecl *> lastPrivates;
  std::vector<Linear> linears;
};

} // namespace aclang::frontend
