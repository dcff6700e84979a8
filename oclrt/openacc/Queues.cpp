#include "oclrt/openacc/Queues.h"

#include "oclrt/openacc/Devices.h"

#include <limits>

namespace aclang::oclrt::openacc {
namespace {

constexpr int firstDefault = 0;
thread_local int threadsDefault = firstDefault;

} // namespace

int defaultAsync() { return threadsDefault; }

void setDefaultAsync(int async) { threadsDefault = queueOf(async).value_or(acc_async_sync); }

std::optional<int> queueOf(int async) {
  if (async == acc_async_noval)
    async = threadsDefault;
  if (async == acc_async_default)
    return firstDefault;
  if (async == acc_async_sync)
    return std::nullopt;
  if (async < 0)
    throw Error(concat(async, " is not a queue; the valid values are: numbers from 0, ",
                       "acc_async_noval, acc_async_sync, acc_async_default"));
  return async;
}

Lane *laneFor(Device &device, int async) {
  std::optional<int> queue = queueOf(async);
  // A kernel that uses the host's own memory would race with what the host does next.
  return queue && !device.data().sharesMemory() ? device.lanes().laneOf(*queue) : nullptr;
}

std::vector<Mark> marksOf(Device &device, std::optional<int> queue) {
  if (!queue)
    return device.lanes().marks();
  queue = queueOf(*queue);
  return queue ? device.lanes().marks(*queue) : std::vector<Mark>();
}

void await(Runtime &runtime, const Awaited &awaited, int async, const Site &site) {
  Device *waiter = currentDevice(runtime);
  Device *device = awaited.device ? deviceNumbered(runtime, *awaited.device) : waiter;
  if (device == nullptr)
    return;
  std::vector<Mark> marks = marksOf(*device, awaited.queue);
  Lane *lane = waiter != nullptr ? laneFor(*waiter, async) : nullptr;
  if (lane == nullptr)
    return device->lanes().wait(marks);
  std::erase_if(marks, [&](const Mark &mark) { return mark.lane == lane; });
  if (marks.empty())
    return;
  // What another device will copy to the host is not known here.
  HostRange written{0, device != waiter ? std::numeric_limits<uint64_t>::max() : 0};
  waiter->lanes().submit(
      {site, lane}, [device, marks](Backend &) { device->lanes().wait(marks); }, written);
}

} // namespace aclang::oclrt::openacc
