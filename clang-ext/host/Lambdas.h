#pragma once

#include <vector>

namespace clang {
class ASTContext;
class CXXMethodDecl;
} // namespace clang

namespace aclang::frontend {

/// The call operators that code can be generated for.
std::vector<clang::CXXMethodDecl *> findLambdaBodies(const clang::ASTContext &context);

/// Inside a `target data`, Clang forgets what the lambda around it has captured, and uses zeroed
/// globals instead. This has it find those variables first.
void keepCapturesInDataConstructs(clang::ASTContext &context);

} // namespace aclang::frontend
