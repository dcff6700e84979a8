#include "driver/Installation.h"

#include <filesystem>

namespace aclang::driver {

/// An installation shares `lib` with other software, and so has a folder of its own there.
std::string libraryFolderOf(const std::string &program) {
  std::filesystem::path shared = std::filesystem::path(program).parent_path().parent_path() / "lib";
  std::error_code ignored;
  return std::filesystem::is_directory(shared / "aclang", ignored) ? shared / "aclang" : shared;
}

} // namespace aclang::driver
