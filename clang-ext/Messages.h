#pragma once

#include <clang/Basic/Diagnostic.h>

/// Messages about the user's program that are told through Clang, with its carets.
namespace aclang::frontend {

inline void refuse(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation where,
                   llvm::StringRef message) {
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message;
}

/// Clang itself does not apply `-w` to a warning that is not its own.
inline void warn(clang::DiagnosticsEngine &diagnostics, clang::SourceLocation where,
                 llvm::StringRef message) {
  if (!diagnostics.getIgnoreAllWarnings())
    diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Warning, "%0"))
        << message;
}

} // namespace aclang::frontend
