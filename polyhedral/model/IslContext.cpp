#include "polyhedral/model/IslContext.h"

#include <isl/options.h>

#include <condition_variable>
#include <ctime>
#include <pthread.h>

namespace aclang::polyhedral {
namespace {

/// About two seconds of work. Being a count, it gives the same kernels on every machine.
constexpr unsigned long mostOperations = 12'000'000;
/// One operation on huge numbers can take any time, so a clock backs the count up.
constexpr double mostSeconds = 5;

double secondsOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

} // namespace

IslContext::IslContext() : context(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context.get(), mostOperations);
  // The time of this thread alone does not grow with the machine's load.
  clockid_t clock = CLOCK_PROCESS_CPUTIME_ID;
  pthread_getcpuclockid(pthread_self(), &clock);
  watchdog = std::jthread([watched = context.get(), clock,
                           deadline = secondsOn(clock) + mostSeconds](const std::stop_token &stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(200),
                             [&] { return stop.stop_requested(); }))
      if (secondsOn(clock) > deadline)
        return isl_ctx_abort(watched);
  });
}

} // namespace aclang::polyhedral
