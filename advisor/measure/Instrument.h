#pragma once

#include "advisor/Advice.h"

/// The file with stopwatches. Each loop has the slot of its number, and the scopes follow.
namespace aclang::advisor {

std::string timedOriginal(const Advice &advice, const std::string &path);

/// A loop runs the variant that its slot chooses, from one, or stays on the host with zero. A scope
/// hoists its transfers unless its slot chooses zero, and is then timed as a whole.
std::string timedVariants(const Advice &advice, const std::string &path);

} // namespace aclang::advisor
