#pragma once

#include <string>

namespace aclang::driver {

/// Where the runtime, its headers and its helpers are, given the path of one of our programs.
std::string libraryFolderOf(const std::string &program);

} // namespace aclang::driver
