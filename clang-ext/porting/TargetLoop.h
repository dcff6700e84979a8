#pragma once

#include "clang-ext/porting/HostFile.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend::porting {

/// What a `parallel` construct becomes under --emit=openmp.
struct TargetLoop {
  /// The arguments of ACLANG_BEGIN.
  std::vector<std::string> uses;
  /// Of the `target` directive.
  std::string clauses;
  bool isCombined = false;
  bool needsThreadCount = false;

  bool operator==(const TargetLoop &) const = default;
};

/// Throws UserError.
TargetLoop planTargetLoop(const clang::OMPExecutableDirective &directive,
                          const std::vector<automatic::Capture> &captures,
                          const ir::HostData &data);

void writeTargetLoop(translate::Translation &file, const clang::OMPExecutableDirective &directive,
                     const TargetLoop &loop);

} // namespace aclang::frontend::porting
