#pragma once

#include "polyhedral/parallel/Surroundings.h"

namespace aclang::polyhedral {

struct Parallelism {
  /// A sum of floats may become a reduction, which changes its rounding.
  bool regroupsFloats = true;
  /// Each nest whose outer loop stays sequential is also kept whole, as `isWholeNest` describes.
  bool offersNests = false;
  /// Sums of floats inside such a nest may be regrouped too.
  bool regroupsInNests = true;
};

/// Turns the automatic loops that are provably parallel into workshares, and says of each loop what
/// became of it. Needs the forks flattened. Mapped parameters become pointers.
///
///   for (t) for (i) b[i] = a[i] + a[i + 1];
///     =>   for (t) guard (a and b are apart) workshare (i) ... else for (i) ...
void parallelizeLoops(ir::Region &region, const ir::Functions &functions, Parallelism allowed,
                      ir::Diagnostics &diagnostics);

/// The first steps of that, which put the loops into the form that analysis needs.
Surroundings prepareAutomaticLoops(ir::Region &region, const ir::Functions &functions,
                                   bool regroupsFloats);

} // namespace aclang::polyhedral
