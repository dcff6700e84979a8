#pragma once

#include "ir/Stmt.h"

#include <map>

namespace aclang::polyhedral {

/// Whether successive values of the counter make the place step from one element to the next.
bool isContiguous(const ir::Expr &place, const ir::Var &counter);

/// Code that does the work of `lanes` independent iterations at once, starting at `counter`.
/// `outer` gives the vectors for outside variables that the body writes. What has no vector form is
/// done lane by lane. Returns nothing if the lanes would need different control flow.
std::optional<ir::Block> widen(const ir::Block &body, const ir::Var &counter, unsigned lanes,
                               const std::map<ir::Var, ir::Var> &outer);

} // namespace aclang::polyhedral
