#pragma once

namespace llvm {
class Module;
}

namespace aclang::frontend {

/// Passes each strided section of `target update` through `__oclrt_describe_section`.
///
/// Clang's own description overwrites the address of the first element, says how many dimensions
/// it has only if its size is constant, and is on the stack even under `nowait`.
void completeStridedUpdates(llvm::Module &module);

} // namespace aclang::frontend
