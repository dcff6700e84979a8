#pragma once

#include "clang-ext/pragmas/PragmaTokens.h"

namespace clang {
class CompilerInstance;
}

/// Edits the context selectors that Clang would otherwise get wrong without a word.
namespace aclang::frontend::pragmas {

/// The device's parse has the host's triple, so there the two architectures trade names, and no
/// instruction set matches. Clang never matches `target_device`, or `construct` in a
/// metadirective, so those are decided here. All device code counts as inside `target`.
///
///   device = {arch(spir64)}   =>   device = {arch(x86_64)}
void adjustSelectors(clang::Preprocessor &preprocessor, std::vector<Token> &words);

/// Clang takes a condition that is not constant as false. Given a whole directive with the marks
/// around it, this reads on through its statement if there is such a condition.
///
///   metadirective when(user = {condition(c)} : A) otherwise(B); S
///   =>   if (c) { A S } else { B S }
std::vector<Token> expandRunTimeChoices(clang::CompilerInstance &compiler,
                                        std::vector<Token> directive);

} // namespace aclang::frontend::pragmas
