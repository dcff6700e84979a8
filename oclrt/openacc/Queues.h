#pragma once

#include "oclrt/openacc/Records.h"

/// The program's queues. Wherever one is expected, an `acc_async_` constant may stand.
namespace aclang::oclrt::openacc {

/// Each host thread has its own.
int defaultAsync();
void setDefaultAsync(int async);

/// Nothing for `acc_async_sync`. Throws Error for a negative number that means nothing.
std::optional<int> queueOf(int async);
/// Null if the work is synchronous.
Lane *laneFor(Device &device, int async);

/// The end of the work so far on one of a device's queues, or on all.
std::vector<Mark> marksOf(Device &device, std::optional<int> queue);

/// Makes the current device's queue `async` wait, or the host if that is `acc_async_sync`.
void await(Runtime &runtime, const Awaited &awaited, int async, const Site &site);

} // namespace aclang::oclrt::openacc
