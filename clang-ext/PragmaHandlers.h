#pragma once

#include "clang-ext/PragmaTokens.h"

#include <functional>

namespace clang {
class CompilerInstance;
}

/// Lets aclang edit a family of pragmas before Clang sees them.
namespace aclang::frontend::pragmas {

/// A pragma's tokens after its family's name, with macros expanded.
struct Pragma {
  std::vector<Token> words;
  clang::SourceLocation begin;
  clang::SourceLocation end;
};

/// Whether the compiler's action parses its input, rather than only preprocessing it.
bool parsesInput(const clang::CompilerInstance &compiler);

/// Clang reads the tokens that `edit` returns in the place of each such pragma.
void takeOver(clang::CompilerInstance &compiler, llvm::StringRef family,
              std::function<std::vector<Token>(Pragma)> edit);

/// The same for a family that Clang does not know.
void addFamily(clang::CompilerInstance &compiler, llvm::StringRef family,
               std::function<std::vector<Token>(Pragma)> edit);

} // namespace aclang::frontend::pragmas
