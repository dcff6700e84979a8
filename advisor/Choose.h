#pragma once

#include "advisor/Options.h"

namespace aclang::advisor {

/// Chooses the fastest variant of each loop, by measured times where there are any, such that the
/// loops of a scope hoist their transfers together. Throws UserError if the picks cannot be
/// followed.
void choose(Advice &advice, const Options &options);

} // namespace aclang::advisor
