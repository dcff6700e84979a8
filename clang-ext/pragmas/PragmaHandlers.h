#pragma once

#include "clang-ext/pragmas/PragmaTokens.h"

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

/// Under -E, writes the pragmas of a family that Clang does not know with their macros expanded.
void spellOutFamily(clang::CompilerInstance &compiler, llvm::StringRef family);
/// The tokens for that. Clang would print the macros' names, with their definitions gone, and then
/// ccache could not see one of them change.
std::vector<Token> spelledOut(clang::Preprocessor &preprocessor, llvm::StringRef family,
                              const Pragma &pragma);
/// Clang takes no `_Pragma` in a file that it knows to be preprocessed.
void acceptSpelledOut(clang::CompilerInstance &compiler);

/// Calls this as soon as the compiler has a preprocessor, whatever its action.
void withPreprocessor(clang::CompilerInstance &compiler,
                      std::function<void(clang::Preprocessor &)> use);
void atEndOfFile(clang::CompilerInstance &compiler, const std::function<void()> &check);

/// Makes the compiler read this before its input.
void predefine(clang::CompilerInstance &compiler, const std::string &text);

/// When a handler runs, the parser has not yet left the statement before the pragma, and still sees
/// its names. This opens a block, and has the rest written once the parser stands in that.
class Deferral {
public:
  using Writer = std::function<std::vector<Token>()>;

  Deferral(clang::CompilerInstance &compiler, std::string family);
  /// The writer closes the block. If it throws Fault, that is reported.
  void openBlock(clang::SourceLocation where, Writer writer) const;

private:
  clang::CompilerInstance &compiler;
  std::string family;
  std::shared_ptr<std::vector<std::pair<clang::SourceLocation, Writer>>> waiting;
};

/// Undefining a macro leaves a mark in the invocation, which the device's parse inherits.
void addMark(clang::CompilerInstance &compiler, const char *mark);
bool hasMark(const clang::CompilerInstance &compiler, const char *mark);

} // namespace aclang::frontend::pragmas
