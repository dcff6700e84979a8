#pragma once

#include "ir/Module.h"

namespace aclang::polyhedral {

/// The loops of the region's one workshare, outermost first, as far as each holds only one.
std::vector<ir::For *> nestOf(ir::Region &region);

/// Swaps this loop of that nest with the next, unless the bounds of either are in the way.
bool interchange(ir::Region &region, size_t depth);

/// Whether a loop's iterations may run in any order, in each iteration of the loops around it.
struct Freedom {
  /// Empty if they may.
  std::string obstacle;
  /// Over integer parameters. The arrays that it writes must also overlap no others.
  std::vector<ir::Expr> conditions;
};

/// For the first loops of that nest. The conditions leave out what follows from `known`.
std::vector<Freedom> examineNest(ir::Region region, size_t depth,
                                 const std::vector<ir::Expr> &known);

} // namespace aclang::polyhedral
