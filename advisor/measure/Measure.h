#pragma once

#include "advisor/Options.h"

namespace aclang::advisor {

/// Builds the program with the aclang under `prefix`, and times each loop as it is and in every
/// variant. Gives a fault to each variant that does not do what the original does. Returns notes
/// for the user. Throws UserError if the program cannot be built, or if the original fails.
std::vector<std::string> measure(Advice &advice, const Options &options, const std::string &prefix);

} // namespace aclang::advisor
