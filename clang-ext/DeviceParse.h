#pragma once

#include "clang-ext/Frontend.h"

namespace clang {
class CompilerInstance;
class FunctionDecl;
} // namespace clang

namespace aclang::frontend {

/// Names a `target` construct in the same way in both parses of a file.
struct RegionKey {
  std::string function;
  unsigned line = 0;
  /// How many others come before it on that line.
  unsigned count = 0;

  bool operator==(const RegionKey &) const = default;
};

std::string keyOf(const clang::FunctionDecl &function);

/// Parses the host's file again as device code, where `declare variant`, `metadirective` and
/// `omp_is_initial_device` choose differently, and lowers the wanted regions in the order given, or
/// else all of them. The target stays the host's, so that every type is laid out as it is there.
/// Returns nothing if there were errors, which it has reported.
std::optional<DeviceSource> parseForDevice(clang::CompilerInstance &host,
                                           const std::optional<std::vector<RegionKey>> &wanted,
                                           ir::Diagnostics &diagnostics);

} // namespace aclang::frontend
