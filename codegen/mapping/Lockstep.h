#pragma once

#include "ir/analysis/Effects.h"

namespace aclang::codegen {

/// A thread that met a new barrier while it held a lock would keep the others waiting for ever.
bool mayHoldLock(const ir::Block &body);

/// Puts a barrier into each loop in which every thread takes long strides, so that threads which
/// take turns on one core pass through memory in order.
///
///   for (i = t; i < n; i += threads) A;
///     =>   rounds = max(rounds, trips); barrier;
///          for (k = 0; k < rounds; ++k) { if (k < trips) A; barrier; }
///
/// Returns the `rounds` variables. The threads share each, though the body declares it, and must
/// update it one at a time. The body's jumps must be as structureJumps leaves them.
ir::VarSet strideInLockstep(ir::Block &body, const ir::VarSet &addressTaken);

} // namespace aclang::codegen
