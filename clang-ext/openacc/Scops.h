#pragma once

#include "clang-ext/openacc/Syntax.h"

namespace clang {
class CompilerInstance;
}

/// The code between `#pragma scop` and `#pragma endscop` is parsed as a `kernels` construct.
namespace aclang::frontend::openacc {

/// `onPragma` hears of each.
void readScopPragmas(clang::CompilerInstance &compiler, const std::function<void()> &onPragma);

bool isScop(const Construct &compute, const clang::ASTContext &context);

/// Why the braces that the construct adds would change the program, if they would.
std::optional<std::string> obstacleToScop(const Construct &scop, clang::ASTContext &context);

} // namespace aclang::frontend::openacc
