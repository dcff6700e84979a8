#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

namespace aclang::oclrt {

template <class... Parts> std::string concat(const Parts &...parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// A line of the user's program. The file name is static text of that program.
struct Site {
  std::string_view file;
  uint64_t line = 0;

  std::string str() const {
    return file.empty() ? "aclang" : std::string(file) + ":" + std::to_string(line);
  }
};

/// Ends the program when it reaches an entry point, which adds the site.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// This device cannot run this region. The host still can, if nothing has been launched.
struct CannotRun : Error {
  using Error::Error;
};

/// The name of a section as the user knows it. For Xeon Phi's and HMPP's directives, the bounds
/// are variables that the compiler has made.
std::string_view withoutGeneratedBounds(std::string_view section);

/// Writes one line to stderr, whole even when threads compete.
void say(const std::string &line);

/// Prints the error and ends the process with status 1.
[[noreturn]] void fail(const Site &site, const char *message);

} // namespace aclang::oclrt
