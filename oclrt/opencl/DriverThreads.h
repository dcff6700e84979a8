#pragma once

#include <array>
#include <cstdint>
#include <sched.h>
#include <vector>

namespace aclang::oclrt::opencl {

/// Decides how many threads a CPU's driver starts, and where they run. Drivers start theirs when
/// devices are first listed, so that is when one of these must be alive.
class DriverThreads {
public:
  /// `limit` is zero if the user has set none.
  explicit DriverThreads(int64_t limit);
  DriverThreads(const DriverThreads &) = delete;
  DriverThreads &operator=(const DriverThreads &) = delete;
  ~DriverThreads();

  /// How many cores a CPU device may use.
  int64_t cores() const { return count; }
  /// Gives each of the driver's threads a core, if there is one thread for each.
  void pin() const;

private:
  cpu_set_t callersCores{};
  cpu_set_t allowed{};
  int64_t count = 0;
  std::array<char, 16> callersName{};
  std::vector<const char *> variablesSet;
};

} // namespace aclang::oclrt::opencl
