#pragma once

namespace clang {
class CodeGenerator;
class DiagnosticsEngine;
} // namespace clang

namespace llvm {
class Module;
}

namespace aclang::frontend {

/// Mends the host code that Clang gets wrong for some OpenMP directives.
void repairHostCode(llvm::Module &module);

/// Where Clang's code for a directive loses a local variable, it makes a zeroed global of it.
void refuseLostVariables(clang::DiagnosticsEngine &diagnostics, clang::CodeGenerator &generator,
                         const llvm::Module &module);

} // namespace aclang::frontend
