#pragma once

#include "clang-ext/lower/BodyLowering.h"

namespace clang {
class OMPReductionClause;
}

namespace aclang::frontend {

struct ReductionItem {
  ir::Reduction reduction;
  const clang::VarDecl *variable;
  /// What the variable stands for inside the construct.
  ir::Expr copy;
};

/// Lowers one item of the clause, evaluating any bounds in the current block.
ReductionItem lowerReduction(BodyLowering &body, const clang::OMPReductionClause &clause,
                             unsigned position);

} // namespace aclang::frontend
