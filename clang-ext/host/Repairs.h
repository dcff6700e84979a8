#pragma once

namespace llvm {
class Module;
}

namespace aclang::frontend {

/// Mends the host code that Clang gets wrong for some OpenMP directives.
void repairHostCode(llvm::Module &module);

} // namespace aclang::frontend
