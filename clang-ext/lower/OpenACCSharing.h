#pragma once

#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/openacc/Uses.h"

#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {

/// The private copies of one OpenACC construct. Each is declared in the current block, and its name
/// stands for it until this is destroyed.
class PrivateCopies {
public:
  PrivateCopies(BodyLowering &body, const openacc::Construct &construct)
      : body(body), construct(construct), bindings(body.bindings), standIns(body.standIns) {}

  /// Those of `private` clauses and of the loops' counters, apart from `counters`.
  void declarePrivates(const std::vector<const clang::VarDecl *> &counters = {});
  void declareFirstPrivate(const clang::Expr *item);
  /// Whatever the construct does to the items goes to the partial results.
  std::vector<ir::Reduction> reduce(const std::vector<openacc::Reduced> &items);

private:
  /// `setUp` is given the place of the copy. For a section that is its first element, with a count.
  void declare(const clang::Expr *item,
               const std::function<void(const ir::Expr &, const ir::Expr &)> &setUp);
  /// What the copy replaces: an element that the code spells as the clause does, or else the root.
  const clang::Expr *replacedBy(const clang::Expr *item) const;
  void rebind(const clang::Expr *name, const ir::Expr &copy);

  BodyLowering &body;
  const openacc::Construct &construct;
  llvm::SaveAndRestore<decltype(BodyLowering::bindings)> bindings;
  llvm::SaveAndRestore<decltype(BodyLowering::standIns)> standIns;
};

} // namespace aclang::frontend
