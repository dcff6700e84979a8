#pragma once

#include <clang/Basic/OpenACCKinds.h>
#include <llvm/ADT/StringRef.h>

namespace clang {
class FunctionDecl;
}

/// Clang refuses reductions on complex numbers, on members and across several dimensions of gangs.
/// So its parser is shown each `reduction(op : list)` as `private(list)`, with the opening
/// parenthesis at the operator's location.
namespace aclang::frontend::openacc {

/// Invalid for any other text.
clang::OpenACCReductionOperator reductionOperator(llvm::StringRef spelling);

/// Turns those clauses back. The function must be no template.
void restoreReductions(const clang::FunctionDecl &definition);

} // namespace aclang::frontend::openacc
