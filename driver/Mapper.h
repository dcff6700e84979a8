#pragma once

#include "ir/Diagnostics.h"
#include "polyhedral/Optimize.h"

namespace aclang::driver {

/// Replaces each parallel construct of a plan by launches for one class of device: tuned ones
/// behind their guards, and general ones.
void mapConstructs(ir::Block &plan, const targets::Target &target,
                   const polyhedral::Options &options, ir::Diagnostics &diagnostics);

} // namespace aclang::driver
