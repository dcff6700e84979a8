#pragma once

#include <span>
#include <string>

namespace aclang::driver {

/// `aclang --tune=FILE PROGRAM ARGUMENT...`: runs the program again and again with other values of
/// its plans' parameters, and writes those that made a region faster. Throws UserError.
void tune(const std::string &path, std::span<const std::string> command);

} // namespace aclang::driver
