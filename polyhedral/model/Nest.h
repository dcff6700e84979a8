#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// A loop nest as a sequential program, rewritten so that its subscripts can be read.
///
/// The rewriting assumes that different pointers reach different data. Guards check that later.
struct Nest {
  /// One For, or several that may be fused.
  ir::Block body;
  /// Scalar reductions over the whole nest. Each task may have a partial result of its own.
  std::vector<ir::Reduction> reductions;
  /// Plan code that declares the invariant integers and pointers which the nest used to load.
  ir::Block setup;
};

/// Hoists invariant loads, and puts temporaries where they are used. The body may hold no call that
/// stores to what the nest reads.
void exposeSubscripts(Nest &nest);

/// Each is a Workshare, or a plan's For with workshares inside. Throws NotModelled.
Nest prepareNests(const ir::Block &loops);

} // namespace aclang::polyhedral
