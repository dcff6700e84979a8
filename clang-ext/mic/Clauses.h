#pragma once

#include "clang-ext/pragmas/GeneratedCode.h"
#include "clang-ext/pragmas/PragmaHandlers.h"

/// The syntax of `#pragma offload` and its relatives. Expressions are text, and empty if absent.
namespace aclang::frontend::mic {

/// A variable of `in`, `out`, `inout` or `nocopy`.
struct Item {
  clang::SourceLocation where;
  std::string name;
  bool isIn = false;
  bool isOut = false;
  std::string first;
  std::string length;
  /// The dimensions of a slice after its first.
  std::string innerDimensions;
  std::string allocatesIf;
  std::string freesIf;
};

struct Clauses {
  std::string target;
  std::string condition;
  bool isMandatory = false;
  /// Of `signal` and `wait`.
  std::vector<std::string> tags;
  std::vector<Item> items;
};

/// Throws Fault.
Clauses parse(const clang::Preprocessor &preprocessor, llvm::StringRef family,
              const pragmas::Pragma &pragma);

} // namespace aclang::frontend::mic
