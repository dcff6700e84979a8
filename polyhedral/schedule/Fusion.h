#pragma once

#include "polyhedral/schedule/Part.h"

namespace aclang::polyhedral {

/// Whether consecutive parallel nests are better off in one kernel. They are if a later one finds
/// in the cache what an earlier one touched at the same point, and none loses its axes or order.
bool gainsFromFusion(const Part &nests);

} // namespace aclang::polyhedral
