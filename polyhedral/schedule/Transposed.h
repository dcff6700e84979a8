#pragma once

#include "polyhedral/schedule/Expansion.h"

namespace aclang::polyhedral {

/// A nest that keeps a transposed copy of a table up to date, and reads its columns there.
///
///   for (k) best = max(best, t[i][k] + t[k][j]); t[i][j] = best;
///     =>   for (k) best = max(best, t[i][k] + u[j][k]); u[j][i] = t[i][j] = best;
struct Transposed {
  /// It has the same statements and loops.
  Expansion nest;
  /// Fills the copy beforehand.
  Scop filling;
};

/// Nothing, unless the innermost loop of the deepest statement walks down a column of an array that
/// the nest writes.
std::optional<Transposed> transposeColumns(const Part &part);

} // namespace aclang::polyhedral
