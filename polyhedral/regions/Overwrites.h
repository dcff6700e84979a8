#pragma once

#include "polyhedral/model/Accesses.h"
#include "polyhedral/model/Model.h"

namespace aclang::polyhedral {

/// Rows whose old values do not matter to these accesses of one array, as `ir::Extent::overwritten`
/// holds them. Each access must have an exact model.
///
///   for (i = 1; i < m - 1; ++i)
///     for (j = 1; j < n - 1; ++j) b[i][j] = 0;   =>   from b[1][1], m - 2 rows of n - 2
std::vector<ir::Expr> findOverwritten(const Accesses &accesses, const Model &model,
                                      const std::vector<size_t> &statements);

} // namespace aclang::polyhedral
