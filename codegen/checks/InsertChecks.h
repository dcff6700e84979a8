#pragma once

#include "image/Checks.h"
#include "ir/Module.h"

namespace aclang::codegen::checks {

struct InsertedChecks {
  std::vector<image::checks::Access> accesses;
  /// False if a kernel hands the program's data to a function, whose accesses are not checked.
  bool isComplete = true;
};

/// Makes the kernels of a lowered region test each access to device memory. An innermost loop tests
/// whole ranges first, and mostly runs as it was. `functions` must have `addCheckFunctions`' too.
///
///   for (i = 0; i < n; ++i)   =>   if (a[0] to a[n - 1] are fine) for (i = 0; i < n; ++i) a[i] =
///   0;
///     a[i] = 0;                    else for (i = 0; i < n; ++i) { p = &a[i]; test p; *p = 0; }
InsertedChecks insertChecks(ir::Region &region, const ir::Functions &functions);

} // namespace aclang::codegen::checks
