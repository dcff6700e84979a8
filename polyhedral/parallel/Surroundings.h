#pragma once

#include "ir/Module.h"
#include "ir/analysis/Effects.h"

namespace aclang::polyhedral {

/// What must be known of the code around a loop.
struct Surroundings {
  const ir::Functions &functions;
  ir::VarSet addressTaken;
  /// The variables that step through loops. Times a stride, one of them picks a row.
  ir::VarSet counters;
  /// The pointers that stand for mapped scalars, and so can always be followed.
  ir::VarSet mappedScalars;
  bool regroupsFloats = true;
};

} // namespace aclang::polyhedral
