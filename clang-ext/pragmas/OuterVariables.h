#pragma once

#include "clang-ext/pragmas/PragmaTokens.h"

namespace clang {
class Sema;
class ValueDecl;
} // namespace clang

/// Finds variables for a pragma's handler, before the statement under the pragma has been parsed.
namespace aclang::frontend::pragmas {

/// The variable or member that the name means where the parser stands, or null.
const clang::ValueDecl *findVariable(clang::Sema &sema, llvm::StringRef name);

struct OuterVariable {
  const clang::ValueDecl *variable;
  /// For a scalar: false only if the statement surely leaves it alone.
  bool mayChange = false;
};

/// The variables that the statement names and does not declare, in order.
/// With `needsAllChanged`, one that the statement may change and that cannot be seen is refused.
std::vector<OuterVariable> outerVariablesOf(clang::Sema &sema, Tokens statement,
                                            bool needsAllChanged = false);

/// Clang reads the pragmas of a method that is defined in its class before it has parsed any of the
/// method, and so before its variables exist. Throws Fault.
void refuseIfHiddenByClass(clang::Sema &sema, llvm::StringRef name, clang::SourceLocation where);

} // namespace aclang::frontend::pragmas
