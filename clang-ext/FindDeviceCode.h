#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class OMPClause;
class OMPExecutableDirective;
class OpenACCConstructStmt;
class ValueDecl;
} // namespace clang

/// Finds regions and exported functions in a file, and matches the regions of its two parses.
namespace aclang::frontend {

struct Definitions {
  /// Every function with a body, including lambdas and the instances of templates.
  std::vector<const clang::FunctionDecl *> functions;
  /// The clauses of `requires` directives.
  std::vector<const clang::OMPClause *> requirements;
};

Definitions findDefinitions(clang::ASTContext &context);
Definitions findDefinitions(clang::Decl &declaration);

/// A region for which the host has code, in the host's parse.
struct WantedRegion {
  const clang::FunctionDecl *parent = nullptr;
  unsigned line = 0;
  /// For OpenACC: its place among its parent's compute constructs, and what the host passes to it.
  std::optional<size_t> computeNumber;
  std::string arguments;
};

struct FoundRegion {
  const clang::OMPExecutableDirective *directive = nullptr;
  const clang::FunctionDecl *parent = nullptr;
  /// The same construct in the host's parse, or itself if there is none.
  const clang::OMPExecutableDirective *onHost = directive;
  /// For OpenACC, which has neither of those.
  const clang::OpenACCConstructStmt *compute = nullptr;
  std::optional<std::string> arguments;
};

/// Those of its lambdas do not count.
bool hasRegions(const clang::FunctionDecl &definition);

std::vector<FoundRegion> allRegions(const Definitions &definitions);

/// The device's version of each region. They are given in the order of the host's code generation.
/// Throws UserError where there is any doubt.
std::vector<FoundRegion> matchRegions(const std::vector<WantedRegion> &wanted,
                                      const Definitions &device);

/// Whether other files may call this definition without having one of their own.
bool hasOneDefinition(const clang::FunctionDecl &definition);

/// Whether `declare target` or `routine` asks for a device version of it.
bool isDeclaredForDevice(const clang::FunctionDecl &function);

/// The functions and variables that the file declares with `device_type(nohost)`.
std::vector<clang::ValueDecl *> findDeviceOnly(clang::ASTContext &context);

} // namespace aclang::frontend
