#pragma once

#include "ir/Module.h"
#include "ir/analysis/Extent.h"

namespace aclang::polyhedral {

/// Where an extent begins if nothing is touched: beyond any offset, and far from overflowing.
inline constexpr int64_t farAway = int64_t{1} << 60;

/// Whether `Extent::overwritten` is wanted.
enum class Gaps : uint8_t { Ignored, Found };

/// For each parameter, the bytes that the region may touch through it. An access under a test on
/// data counts as if it happened. Needs the loops counted.
///
///   for (i = 0; i < n; ++i) if (i > 0) b[i] = a[i - 1];
///     =>   a[0 : n - 1], and b[1 : n - 1], which is filled
std::vector<ir::Extent> findExtents(const ir::Region &region, Gaps gaps = Gaps::Ignored);

} // namespace aclang::polyhedral
