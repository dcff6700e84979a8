#pragma once

#include <functional>

namespace clang {
class CompilerInstance;
}

namespace aclang::frontend::openacc {

/// Makes the compiler accept OpenACC, and defines `_OPENACC`.
void enable(clang::CompilerInstance &compiler);

/// Makes the compiler edit each `#pragma acc` before Clang's parser sees it. That picks the clauses
/// for our `device_type`, and mends what only NVIDIA's compiler accepts. `onPragma` hears of each.
void adjustPragmas(clang::CompilerInstance &compiler, const std::function<void()> &onPragma = {});

} // namespace aclang::frontend::openacc
