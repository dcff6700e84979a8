#include "oclrt/queues/Lanes.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <thread>
#include <unistd.h>

namespace aclang::oclrt {

struct Lanes::Job {
  Site site;
  Work work;
  Launch launch;
};

struct Lane {
  struct Write {
    HostRange range;
    uint64_t job;
  };

  std::unique_ptr<Backend> queue;
  std::condition_variable hasJobs;
  std::deque<Lanes::Job> jobs;
  std::deque<Write> writes;
  uint64_t submitted = 0;
  uint64_t finished = 0;
};

namespace {

constexpr size_t mostLanes = 16;
/// A host that is this far ahead of a lane waits.
constexpr uint64_t mostJobs = 1024;
constexpr size_t mostRunsQueued = 32;
/// Programs reuse small variables at once, because other runtimes stage what they send.
constexpr uint64_t largestSnapshot = uint64_t{256} << 10;

bool isPassed(const Mark &mark) { return mark.lane->finished >= mark.jobs; }

/// A lane may be inside the driver's compiler, whose destructors are registered after any exit
/// handler of ours, and so run before it. Those of the main thread's own variables come earlier.
void closeBeforeExitHandlers(Lanes &lanes) {
  struct Closer {
    std::set<Lanes *> all;
    ~Closer() {
      for (Lanes *each : all)
        each->close();
    }
  };
  thread_local const bool isMainThread = gettid() == getpid();
  if (!isMainThread)
    return;
  thread_local Closer closer;
  closer.all.insert(&lanes);
}

} // namespace

Lanes::Lanes(Backend &backend, DeviceMemory &memory, Profile &profile)
    : backend(backend), memory(memory), profile(profile), process(getpid()) {}

Lanes::~Lanes() = default;

Lane *Lanes::laneOf(int64_t queue) {
  std::unique_lock lock(mutex);
  if (isClosed || getpid() != process)
    return nullptr;
  closeBeforeExitHandlers(*this);
  progress.wait(lock, [&] { return releasedBytes <= backend.info().memoryBytes / 4; });
  if (auto known = byQueue.find(queue); known != byQueue.end())
    return known->second;
  if (lanes.empty())
    on_exit([](int, void *self) { static_cast<Lanes *>(self)->close(); }, this);
  if (lanes.size() < mostLanes) {
    Lane &lane = *lanes.emplace_back(new Lane{backend.withOwnQueue()});
    std::thread([this, &lane] { serve(lane); }).detach();
  }
  Lane *next = lanes[byQueue.size() % mostLanes].get();
  return byQueue[queue] = next;
}

void Lanes::submit(const Order &order, Work work, HostRange written) {
  if (order.lane != nullptr)
    return add(*order.lane, {.site = order.site, .work = std::move(work)}, written);
  finish();
  work(backend);
}

void Lanes::launch(const Order &order, Launch launch) {
  add(*order.lane, {.site = order.site, .launch = std::move(launch)}, {});
}

void Lanes::add(Lane &lane, Job job, HostRange written) {
  // To the program, the synchronous regions that are still queued have ended.
  backend.settle();
  std::unique_lock lock(mutex);
  if (lane.submitted - lane.finished >= mostJobs)
    progress.wait(lock, [&] { return lane.submitted - lane.finished <= mostJobs / 2; });
  lane.jobs.push_back(std::move(job));
  ++lane.submitted;
  ++unfinishedJobs;
  if (written.size > 0)
    lane.writes.push_back({written, lane.submitted});
  lock.unlock();
  lane.hasJobs.notify_one();
}

void Lanes::serve(Lane &lane) {
  std::deque<Run> queued;
  Site site;
  try {
    for (;;) {
      std::unique_lock lock(mutex);
      lane.hasJobs.wait(lock, [&] { return !lane.jobs.empty() || !queued.empty(); });
      bool canJoin =
          !lane.jobs.empty() && lane.jobs.front().launch && queued.size() < mostRunsQueued;
      if (!queued.empty() && !canJoin) {
        lock.unlock();
        site = queued.front().region.site();
        queued.front().retire(*lane.queue, memory, profile);
        queued.pop_front();
        advance(lane);
        continue;
      }
      Job job = std::move(lane.jobs.front());
      lane.jobs.pop_front();
      lock.unlock();
      site = job.site;
      if (job.launch) {
        queued.push_back(job.launch(*lane.queue));
        lane.queue->detach();
      } else {
        job.work(*lane.queue);
        advance(lane);
      }
    }
  } catch (const std::exception &error) {
    fail(site, error.what());
  }
}

void Lanes::advance(Lane &lane) {
  {
    std::scoped_lock lock(mutex);
    ++lane.finished;
    if (!lane.writes.empty() && lane.writes.front().job == lane.finished)
      lane.writes.pop_front();
    for (; !released.empty() && std::ranges::all_of(released.front().users, isPassed);
         released.pop_front()) {
      releasedBytes -= released.front().allocation.size;
      memory.freeIdle(released.front().allocation.address);
    }
    --unfinishedJobs;
  }
  progress.notify_all();
}

void Lanes::write(const Order &order, const Buffer &buffer, DeviceAddress to, const void *from,
                  uint64_t size) {
  if (order.lane == nullptr) {
    finish();
    backend.write(buffer, to, from, size);
  } else if (size > largestSnapshot || willWrite({reinterpret_cast<uintptr_t>(from), size})) {
    submit(order, [=](Backend &queue) { queue.write(buffer, to, from, size); });
  } else {
    submit(order, [=, bytes = std::string(static_cast<const char *>(from), size)](Backend &queue) {
      queue.write(buffer, to, bytes.data(), size);
    });
  }
}

void Lanes::read(const Order &order, const Buffer &buffer, DeviceAddress from, void *to,
                 uint64_t size) {
  if (order.lane == nullptr) {
    finish();
    return backend.read(buffer, from, to, size);
  }
  HostRange target{reinterpret_cast<uintptr_t>(to), size};
  auto work = [=, this](Backend &queue) {
    // The variables of `main` have made way for the frames of `exit`.
    if (std::scoped_lock lock(mutex); deadStack.contains(target))
      return;
    queue.read(buffer, from, to, size);
  };
  submit(order, work, target);
}

void Lanes::clear(const Order &order, const Buffer &buffer, DeviceAddress first, uint64_t size) {
  submit(order, [=](Backend &queue) {
    constexpr uint64_t mostAtOnce = uint64_t{1} << 20;
    std::vector<char> zeros(std::min(size, mostAtOnce));
    for (uint64_t done = 0; done < size; done += zeros.size())
      queue.write(buffer, first + done, zeros.data(), std::min(zeros.size(), size - done));
  });
}

void Lanes::release(const Allocation &allocation) {
  backend.settle();
  std::scoped_lock lock(mutex);
  if (unfinishedJobs == 0) {
    memory.freeIdle(allocation.address);
    return;
  }
  released.push_back({allocation, busyLanes()});
  releasedBytes += allocation.size;
}

bool Lanes::willWrite(HostRange range) {
  if (unfinishedJobs == 0)
    return false;
  std::scoped_lock lock(mutex);
  return std::ranges::any_of(lanes, [&](const std::unique_ptr<Lane> &lane) {
    return std::ranges::any_of(
        lane->writes, [&](const Lane::Write &write) { return write.range.overlaps(range); });
  });
}

std::vector<Mark> Lanes::busyLanes() const {
  std::vector<Mark> busy;
  for (const std::unique_ptr<Lane> &lane : lanes)
    if (lane->finished < lane->submitted)
      busy.push_back({lane.get(), lane->submitted});
  return busy;
}

std::vector<Mark> Lanes::marks(std::optional<int64_t> queue) {
  std::scoped_lock lock(mutex);
  std::vector<Mark> busy = busyLanes();
  if (queue) {
    auto known = byQueue.find(*queue);
    std::erase_if(busy,
                  [&](Mark mark) { return known == byQueue.end() || mark.lane != known->second; });
  }
  return busy;
}

void Lanes::wait(std::span<const Mark> marks) {
  // A forked child has none of the lanes' threads.
  if (marks.empty() || getpid() != process)
    return;
  std::unique_lock lock(mutex);
  progress.wait(lock, [&] { return std::ranges::all_of(marks, isPassed); });
}

size_t Lanes::waitForAny(std::span<const int64_t> queues) {
  std::vector<Mark> ends;
  for (int64_t queue : queues) {
    std::vector<Mark> busy = marks(queue);
    if (busy.empty())
      return ends.size();
    ends.push_back(busy.front());
  }
  std::unique_lock lock(mutex);
  progress.wait(lock, [&] { return std::ranges::any_of(ends, isPassed); });
  return std::ranges::find_if(ends, isPassed) - ends.begin();
}

void Lanes::finish() {
  if (unfinishedJobs > 0)
    wait(marks());
}

void Lanes::makeSynchronous() {
  {
    std::scoped_lock lock(mutex);
    isClosed = true;
  }
  finish();
}

void Lanes::close() {
  if (getpid() != process)
    return;
  {
    std::scoped_lock lock(mutex);
    isClosed = true;
    if (unfinishedJobs > 0)
      std::tie(deadStack.begin, deadStack.size) = stackOfThisThread();
  }
  finish();
}

} // namespace aclang::oclrt
