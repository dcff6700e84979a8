#pragma once

namespace clang {
class CompilerInstance;
class Expr;
class OMPExecutableDirective;
} // namespace clang

namespace aclang::frontend {

/// Makes the compiler edit each `#pragma omp` before Clang's parser sees it.
///
/// OpenMP 5 maps a last value back from a combined `target` construct, and Clang does not:
///
///   target parallel for lastprivate(x)   =>   target parallel for lastprivate(x) map(tofrom: x)
///
/// Selectors.h has the edits to `metadirective` and `declare variant`.
void adjustOpenMPPragmas(clang::CompilerInstance &compiler);

/// Types are not known when such a map is added. Finds a pointer that got one although its first
/// value is needed, which the map would leave as an address of the host's.
const clang::Expr *findMovedPointer(const clang::OMPExecutableDirective &directive);

} // namespace aclang::frontend
