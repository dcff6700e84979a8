#pragma once

#include "clang-ext/porting/HostEffects.h"

namespace aclang::frontend::porting {

/// Adds the calls of <aclang/resident.h> by which host code says what it allocates and touches.
/// These edits go around those of the loops, and so come first.
void announceHostCode(translate::Translation &file, llvm::DenseSet<const clang::Stmt *> loops);

} // namespace aclang::frontend::porting
