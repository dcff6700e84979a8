#pragma once

namespace clang {
class ASTContext;
}
namespace llvm {
class Module;
}

namespace aclang::frontend {

/// Makes Clang describe every section of `target update` that might not be contiguous. By itself
/// it takes a length or a stride that is not constant for one that leaves no gaps. Also
/// supplies each length that is left out before a stride.
void markStridedUpdates(clang::ASTContext &context);

/// Passes each strided section of `target update` through `__oclrt_describe_section`.
///
/// Clang's own description overwrites the address of the first element, says how many dimensions
/// it has only if its size is constant, and is on the stack even under `nowait`.
void completeStridedUpdates(llvm::Module &module);

} // namespace aclang::frontend
