#include "oclrt/openmp/HelperThreads.h"

#include "oclrt/openmp/Dependences.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <pthread.h>

extern "C" void kmp_set_defaults(const char *settings);

namespace aclang::oclrt::openmp {
namespace {

/// Set only in a child that is ending.
std::optional<int> exitStatus;

void forgetHelpers() {
  kmp_set_defaults("LIBOMP_USE_HIDDEN_HELPER_TASK=0");
  on_exit([](int status, void *) { exitStatus = status; }, nullptr);
}

/// This follows the program's destructors. libomp's comes next, and would wait for the helpers.
[[gnu::destructor]] void endChild() {
  if (!exitStatus)
    return;
  (void)std::fflush(nullptr);
  std::_Exit(*exitStatus);
}

} // namespace

void noteHelperThread() {
  // libomp keeps these numbers for them. Clang makes the same call with and without `nowait`.
  constexpr int32_t lastHelper = 8;
  if (int32_t thread = __kmpc_global_thread_num(nullptr); thread < 1 || thread > lastHelper)
    return;
  // By now libomp has registered its own handler, which therefore runs first.
  static std::once_flag once;
  std::call_once(once, pthread_atfork, nullptr, nullptr, forgetHelpers);
}

} // namespace aclang::oclrt::openmp
