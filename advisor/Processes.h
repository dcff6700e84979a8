#pragma once

#include <map>
#include <string>
#include <vector>

namespace aclang::advisor {

struct Outcome {
  /// Below zero if a signal ended it.
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program with no input, and with these variables added to the environment. A name with no
/// folder is looked up on the PATH. Throws UserError if it cannot start.
Outcome runProgram(const std::vector<std::string> &command,
                   const std::map<std::string, std::string> &variables = {});

} // namespace aclang::advisor
