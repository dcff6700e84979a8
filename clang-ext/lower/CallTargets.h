#pragma once

#include <clang/AST/DeclCXX.h>

#include <vector>

namespace aclang::frontend {

/// What an indirect call in a translation unit may reach.
struct CallTargets {
  /// Those whose address is taken, and those that are `declare target`.
  std::vector<const clang::FunctionDecl *> functions;
  /// Those with virtual functions.
  std::vector<const clang::CXXRecordDecl *> classes;
  /// The member functions whose addresses are taken, except virtual ones.
  std::vector<const clang::CXXMethodDecl *> methods;
};

CallTargets findCallTargets(clang::ASTContext &context);

} // namespace aclang::frontend
