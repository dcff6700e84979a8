#include "oclrt/check/Threads.h"

#include <atomic>
#include <unistd.h>

extern "C" int omp_in_parallel();

namespace aclang::oclrt::check {
namespace {

std::atomic<bool> hasSeenOtherThread = false;

bool isFirstThread() {
  thread_local const bool isFirst = gettid() == getpid();
  return isFirst;
}

} // namespace

/// OpenMP's own threads rest once their parallel region has ended.
void noteUseOfMappedData() {
  if (!isFirstThread() && omp_in_parallel() == 0)
    hasSeenOtherThread = true;
}

/// libomp runs a `nowait` construct on a thread of its own.
bool mayHaveCompany() { return hasSeenOtherThread || !isFirstThread() || omp_in_parallel() != 0; }

} // namespace aclang::oclrt::check
