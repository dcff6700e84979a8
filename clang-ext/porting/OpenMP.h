#pragma once

#include "clang-ext/Frontend.h"

namespace clang {
class CompilerInstance;
}

namespace aclang::frontend::porting {

/// --emit=openmp. Returns false if it has reported an error.
bool writeWithTargets(clang::CompilerInstance &compiler, const Translator &translator,
                      ir::Diagnostics &diagnostics);

} // namespace aclang::frontend::porting
