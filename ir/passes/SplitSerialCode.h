#pragma once

#include "ir/Module.h"

#include <functional>

namespace aclang::ir {

struct SplitRules {
  /// The statements that many work-items run.
  std::function<bool(const Stmt &)> isParallel;
  /// Makes one work-item run a stretch of serial code.
  std::function<Block(Block)> runOnce;
};

/// Separates serial code from the control flow around parallel statements. That control flow is
/// left with cheap integer and pointer code that anyone can repeat, and reads other conditions from
/// memory. Variables that cross from one part to another are moved to memory with Allocate.
///
///   double s = f(); while (s > 0) { parallel(s); }
///     =>   allocate s, c; once { *s = f(); } while (1) { once { *c = *s > 0; } if (!*c) break; ...
///     }
void splitSerialCode(Block &body, const SplitRules &rules);

/// Replaces each mapped parameter by a pointer to it, or to its first element.
void passMappedByAddress(Region &region);

/// Splits a region into a launch plan around launches, workshares and forks. Afterwards every
/// parameter is a scalar: a mapped variable has become a pointer to it.
void splitRegion(Region &region);

} // namespace aclang::ir
