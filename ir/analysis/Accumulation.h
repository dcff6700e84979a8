#pragma once

#include "ir/analysis/Effects.h"

namespace aclang::ir {

/// The operator with which the code folds values into a number, if that is all that it does with
/// it. Only uses that are spelled like `place` are seen.
///
///   s = s - a[i];   if (a[i] > m) m = a[i];   m = fmax(m, a[i]);   ok = ok && a[i] > 0;
std::optional<Combine> accumulationInto(const Expr &place, const Block &code);

/// Keeps those of a loop's accumulators that its body, which has lost statements, still writes.
void dropIdleAccumulators(std::vector<Accumulator> &accumulators, const VarSet &written);

} // namespace aclang::ir
