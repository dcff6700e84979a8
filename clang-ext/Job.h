#pragma once

#include <functional>
#include <span>

namespace clang {
class CompilerInstance;
}

namespace aclang::frontend {

/// Sets a compiler up from the arguments of `clang -cc1`. Returns whether that and the job succeed.
bool runJob(std::span<const char *const> arguments,
            const std::function<bool(clang::CompilerInstance &)> &job);

} // namespace aclang::frontend
