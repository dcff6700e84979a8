#pragma once

#include "clang-ext/automatic/Captures.h"
#include "clang-ext/lower/BodyLowering.h"

namespace aclang::frontend::automatic {

/// Returns a parameter for each.
std::vector<ir::Var> bindCaptures(BodyLowering &body, const std::vector<Capture> &captures);

/// Throws UserError with what keeps the statement on the host.
ir::Region lowerHostCode(BodyLowering &body, const clang::Stmt &stmt,
                         std::vector<ir::Var> parameters);

} // namespace aclang::frontend::automatic
