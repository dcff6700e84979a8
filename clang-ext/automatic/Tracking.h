#pragma once

namespace llvm {
class Module;
}

namespace aclang::frontend::automatic {

/// The library reaches a `std::streambuf`'s arrays through pointers that it has kept. This runs
/// before inlining, which would hide the calls that hand them over.
void exposeStreamBuffers(llvm::Module &module);

/// Makes host code tell the runtime of its allocations, of its accesses, and of its calls into code
/// that tells nothing. It runs after inlining, and before loops are vectorized.
void trackHostCode(llvm::Module &module);

} // namespace aclang::frontend::automatic
