#pragma once

#include "polyhedral/Optimize.h"

#include <functional>

namespace aclang::polyhedral {

/// Plan code that runs the first variant whose vectors the device has, or else the last.
/// `variantFor` is called for the target's first `count` vector units, the widest one last.
ir::Block
chooseByVectorWidth(const targets::Target &target, size_t count,
                    const std::function<ir::Block(const targets::VectorUnit &)> &variantFor);

/// Vectorizes the marked loops in the launches of a general plan. It takes their directives' word
/// that iterations are independent, so it needs no model and no guards. Returns nothing if no loop
/// gains.
std::optional<ir::Block> vectorizeLaunches(const ir::Block &plan, const ir::Location &location,
                                           const targets::Target &target, const Options &options,
                                           ir::Diagnostics &diagnostics);

} // namespace aclang::polyhedral
