#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace aclang::frontend {

/// For -foffload-check: tells the runtime of the host's accesses to pages that it watches. This
/// must run before the optimiser, which adds loads that the program does not make.
void watchHostAccesses(llvm::Module &module);

} // namespace aclang::frontend
