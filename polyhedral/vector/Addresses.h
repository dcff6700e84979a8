#pragma once

#include "ir/Stmt.h"

/// Finding the accesses of a loop that can load or store a whole vector.
namespace aclang::polyhedral {

/// Whether successive values of the counter make the place step from one element to the next.
bool isContiguous(const ir::Expr &place, const ir::Var &counter);

/// Puts the indices and pointers that an iteration computes where they are used.
void forwardIndices(ir::For &loop);

/// Takes out the declarations that every iteration starts with and that do not depend on the
/// counter. The iterations must be independent, and the result may run only if one of them does.
ir::Block hoistInvariants(ir::For &loop);

/// Makes an inner loop that stores nothing load only once what it would gather for the lanes in
/// every iteration. A load under a condition may not be made before that holds.
///
///   for (j...) if (c) f(p[i].x);
///     =>   for (j...) if (c) { if (!loaded) { x = p[i].x; loaded = true; } f(x); }
void gatherOnce(ir::For &loop);

/// Rewrites subscripts that are computed in a type that could wrap as 64-bit sums. Returns the
/// condition under which that changes nothing.
ir::Expr widenSubscripts(ir::For &loop);

} // namespace aclang::polyhedral
