#pragma once

#include <vector>

namespace clang {
class ASTContext;
class CXXMethodDecl;
} // namespace clang

namespace aclang::frontend {

/// The call operators that code can be generated for.
std::vector<clang::CXXMethodDecl *> findLambdaBodies(const clang::ASTContext &context);

/// In a `target data` or a `taskloop`, Clang forgets what the lambda around it has captured, and
/// crashes or uses zeroed globals. This has it find those variables first.
void keepCapturesInDirectives(const std::vector<clang::CXXMethodDecl *> &lambdaBodies);

} // namespace aclang::frontend
