#pragma once

#include "ir/analysis/Effects.h"

namespace aclang::codegen {

struct Threads {
  /// The thread's number in the body, and the counter of each loop over the threads.
  ir::Var number;
  ir::Expr count;
  /// A bound on the count that is known when the launch starts.
  ir::Expr most;
  /// Whether one core runs them all, which is fastest if they walk through memory together.
  bool shareOneCore = true;
};

/// Turns the code of each thread of a team into serial code that runs them all: one loop over the
/// threads for each stretch between barriers. A variable that crosses a barrier becomes an array.
/// Returns nothing if threads might disagree about the control flow around a barrier, or if a
/// pointer crosses one. `addressTaken` holds the outside variables that pointers may reach.
///
///   x = a[t]; barrier; b[t] = x;   =>   for (t...) x[t] = a[t];  for (t...) b[t] = x[t];
std::optional<ir::Block> loopOverThreads(ir::Block body, const Threads &threads,
                                         const ir::VarSet &addressTaken);

} // namespace aclang::codegen
