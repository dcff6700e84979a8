#pragma once

#include <functional>

namespace clang {
class CompilerInstance;
}

namespace aclang::frontend::openacc {

/// The pragmas that become OpenACC constructs.
struct Families {
  bool acc = false;
  bool scop = false;
};

/// Makes the compiler accept them. Only `acc` defines `_OPENACC`.
void enable(clang::CompilerInstance &compiler, Families families);

/// Makes the compiler edit each `#pragma acc` before Clang's parser sees it. That picks the clauses
/// for our `device_type`, and mends what only NVIDIA's compiler accepts. `onPragma` hears of each.
void adjustPragmas(clang::CompilerInstance &compiler, const std::function<void()> &onPragma = {});

} // namespace aclang::frontend::openacc
