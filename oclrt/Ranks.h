#pragma once

#include <optional>
#include <string>

/// What an MPI launcher says about this process.
namespace aclang::oclrt {

/// Among all processes of the job, and among those on this machine.
std::optional<int> worldRank();
std::optional<int> localRank();

/// Replaces `%p` and `%r`. With neither, a rank past the first gets its number before the
/// extension.
std::string pathOfThisProcess(std::string path);

} // namespace aclang::oclrt
