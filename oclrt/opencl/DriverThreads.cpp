#include "oclrt/opencl/DriverThreads.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <strings.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace aclang::oclrt::opencl {
namespace {

/// A thread inherits its creator's name, which tells the driver's threads from the program's.
constexpr const char *threadName = "aclang-device";

/// Empty on a machine with more cores than the set can hold.
cpu_set_t coresOfThisThread() noexcept {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

const cpu_set_t coresAtStart = coresOfThisThread();

bool isSet(const char *variable) { return std::getenv(variable) != nullptr; }

std::vector<pid_t> threadsOfDrivers() {
  std::vector<pid_t> threads;
  std::error_code error;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task", error))
    if (std::string name; std::ifstream(task.path() / "comm") >> name && name == threadName)
      if (pid_t thread = std::stoi(task.path().filename()); thread != gettid())
        threads.push_back(thread);
  std::ranges::sort(threads);
  return threads;
}

} // namespace

DriverThreads::DriverThreads(int64_t limit) : callersCores(coresOfThisThread()) {
  // The driver's threads must not inherit the one place to which OpenMP has bound this thread.
  bool isBound = std::ranges::any_of(
      std::array{"OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY", "GOMP_CPU_AFFINITY"}, isSet);
  allowed = isBound ? coresAtStart : callersCores;
  sched_setaffinity(0, sizeof allowed, &allowed);
  count = CPU_COUNT(&allowed) > 0 ? CPU_COUNT(&allowed) : std::numeric_limits<int>::max();
  if (limit > 0)
    count = std::min(count, limit);

  // The old and the new name of PoCL's limit. It is not left for child processes to inherit.
  constexpr std::array limits = {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};
  if (count < sysconf(_SC_NPROCESSORS_ONLN) && std::ranges::none_of(limits, isSet))
    for (const char *variable : limits) {
      setenv(variable, std::to_string(count).c_str(), 0);
      variablesSet.push_back(variable);
    }
  prctl(PR_GET_NAME, callersName.data());
  prctl(PR_SET_NAME, threadName);
}

DriverThreads::~DriverThreads() {
  prctl(PR_SET_NAME, callersName.data());
  for (const char *variable : variablesSet)
    unsetenv(variable);
  sched_setaffinity(0, sizeof callersCores, &callersCores);
}

// Linux often wakes two of them on one core, while the host's thread is about to leave the other.
// A kernel of under a millisecond then runs at half speed.
void DriverThreads::pin() const {
  const char *binding = std::getenv("OMP_PROC_BIND");
  if (isSet("POCL_AFFINITY") || (binding != nullptr && strcasecmp(binding, "false") == 0))
    return;
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed))
      cores.push_back(core);
  // Newer versions of PoCL have one more thread, for callbacks.
  std::vector<pid_t> threads = threadsOfDrivers();
  if (count != std::ssize(cores) || threads.size() - cores.size() > 1)
    return;
  for (size_t i = 0; i < threads.size(); ++i) {
    cpu_set_t one{};
    CPU_SET(cores[i % cores.size()], &one);
    sched_setaffinity(threads[i], sizeof one, &one);
  }
}

} // namespace aclang::oclrt::opencl
