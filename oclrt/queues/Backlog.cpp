#include "oclrt/queues/Backlog.h"

#include <cstdlib>
#include <unistd.h>

namespace aclang::oclrt {
namespace {

/// About what a launch and a wait cost.
constexpr double briefSeconds = 60e-6;
constexpr size_t mostRuns = 32;
constexpr size_t mostWorkloads = 8192;

/// Exit handlers run last to first, so this one comes before the driver's destructors.
void closeAtExit(Backlog &backlog) {
  struct Owner {
    Backlog &backlog;
    pid_t process;
  };
  auto close = [](int, void *argument) {
    std::unique_ptr<Owner> owner(static_cast<Owner *>(argument));
    try {
      // A forked child has none of the driver's threads.
      if (getpid() == owner->process)
        owner->backlog.close();
    } catch (const std::exception &error) {
      fail({}, error.what());
    }
  };
  on_exit(close, new Owner{backlog, getpid()});
}

} // namespace

void Run::complete(Backend &backend) {
  if (!queued.empty())
    backend.wait(queued.back());
  double end = 0;
  for (size_t i = 0; i < queued.size(); ++i) {
    double delay = trace != nullptr ? backend.secondsQueued(queued[i]).value_or(0) : 0;
    double own = backend.retire(queued[i]);
    seconds += own;
    if (trace == nullptr)
      continue;
    auto [kernel, launch] = launches[i];
    double start = std::max(std::min(launch + delay, trace->now() - own), end);
    end = start + own;
    trace->add({Trace::Kind::Kernel, kernel->name, region.site().str(), start, own, 0, &backend});
  }
  queued.clear();
  launches.clear();
}

void Run::retire(Backend &backend, DeviceMemory &memory, Profile &profile) {
  complete(backend);
  for (DeviceAddress temporary : temporaries)
    memory.freeIdle(temporary);
  profile.noteRun(region.site(), backend.info(), deviceClass, kernels, seconds);
}

void Backlog::end(Run run) {
  if (leave(run))
    return;
  run.complete(backend);
  std::scoped_lock lock(mutex);
  retireCompleted();
  retire(run);
}

bool Backlog::leave(Run &run) {
  if (!run.workload || run.queued.empty())
    return false;
  std::scoped_lock lock(mutex);
  // Waiting for half of them keeps the device busy while the host queues more.
  if (runs.size() >= mostRuns)
    backend.wait(runs[mostRuns / 2].queued.back());
  retireCompleted();
  if (isClosed || !briefWorkloads.contains(*run.workload))
    return false;
  std::call_once(closesAtExit, closeAtExit, *this);
  backend.detach();
  runs.push_back(std::move(run));
  return true;
}

void Backlog::retireCompleted() {
  for (; !runs.empty() && backend.hasEnded(runs.front().queued.back()); runs.pop_front())
    retire(runs.front());
}

void Backlog::retire(Run &run) {
  run.retire(backend, memory, profile);
  if (!run.workload)
    return;
  if (briefWorkloads.size() == mostWorkloads)
    briefWorkloads.clear();
  if (run.seconds < briefSeconds)
    briefWorkloads.insert(*run.workload);
  else
    briefWorkloads.erase(*run.workload);
}

void Backlog::close() {
  std::scoped_lock lock(mutex);
  isClosed = true;
  backend.settle();
  for (; !runs.empty(); runs.pop_front())
    retire(runs.front());
}

} // namespace aclang::oclrt
