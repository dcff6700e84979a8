#pragma once

namespace llvm {
class Module;
}

namespace aclang::frontend {

/// Tells the runtime of each `target data` or `acc data` construct inside which the host only
/// starts regions, and so cannot see whether the device works on copies of its large arrays.
void markHandsOffConstructs(llvm::Module &module);

} // namespace aclang::frontend
