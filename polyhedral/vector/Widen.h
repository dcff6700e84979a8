#pragma once

#include "ir/Stmt.h"

#include <map>

namespace aclang::polyhedral {

struct Strip {
  ir::Block code;
  /// Whether it has a loop that some lanes leave before the others.
  bool hasDivergentLoop = false;
};

/// A scalar loop over `lanes` iterations, starting at `counter`.
ir::Stmt oneLaneAtATime(const ir::Block &body, const ir::Var &counter, unsigned lanes);

/// Code that does the work of `lanes` independent iterations at once, starting at `counter`.
/// Branches and inner loops that differ between lanes run under masks, and what has no vector form
/// is done lane by lane. The body's jumps must be as structureJumps leaves them.
///
/// `outer` gives the vectors for outside scalars that the body writes. Returns nothing if it writes
/// others, or has calls, atomics, or pointer variables that differ between lanes.
std::optional<Strip> widen(const ir::Block &body, const ir::Var &counter, unsigned lanes,
                           const std::map<ir::Var, ir::Var> &outer);

} // namespace aclang::polyhedral
