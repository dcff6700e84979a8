#pragma once

#include <utility>
#include <vector>

namespace clang {
class ASTContext;
class CXXMethodDecl;
class CXXRecordDecl;
class DeclContext;
} // namespace clang

namespace aclang::frontend {

/// Clang names a region after the nearest function that is not a lambda, and crashes if there is
/// none, as in the initialiser of a global or a member. This lends such lambdas a function while
/// their code is generated.
class LambdaParents {
public:
  void lend(clang::ASTContext &context, const std::vector<clang::CXXMethodDecl *> &lambdaBodies);
  void takeBack();

private:
  std::vector<std::pair<clang::CXXRecordDecl *, clang::DeclContext *>> moved;
};

} // namespace aclang::frontend
