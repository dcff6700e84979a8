#pragma once

#include "ir/analysis/Extent.h"

namespace aclang::polyhedral {

/// The elements, or the rows, that hold an extent. Nothing if they cannot be written down.
///
///   n > 0 && m > 0 ? bytes 0 to 8 * ((n - 1) * m + m) : none   =>   [0:n], for rows of 8 * m
std::optional<ir::Section> sectionOf(const ir::Extent &extent, const ir::Expr &elementBytes,
                                     bool hasRows);

} // namespace aclang::polyhedral
