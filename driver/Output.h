#pragma once

#include <string>

namespace aclang::driver {

/// The file appears whole or not at all. Throws UserError.
void writeOutput(const std::string &path, const std::string &bytes);

} // namespace aclang::driver
