#pragma once

#include "oclrt/HostMemory.h"
#include "oclrt/Messages.h"
#include "oclrt/queues/Backlog.h"

#include <condition_variable>
#include <functional>

namespace aclang::oclrt {

/// A queue of the driver's, and a thread that feeds it. The thread is needed because plans are
/// interpreted on the host, and may wait for their kernels.
struct Lane;

/// Passed once its lane has finished this many jobs.
struct Mark {
  Lane *lane = nullptr;
  uint64_t jobs = 0;
};

/// When a piece of work happens, and the line that is blamed if it fails.
struct Order {
  Site site;
  /// If null, the caller does the work, once every lane has finished what it was given.
  Lane *lane = nullptr;
};

/// The work that one device does while the host goes on. An error in a lane ends the program.
/// Thread-safe.
class Lanes {
public:
  using Work = std::function<void(Backend &)>;
  using Launch = std::function<Run(Backend &)>;

  Lanes(Backend &backend, DeviceMemory &memory, Profile &profile);
  ~Lanes();

  /// The lane of one of the program's queues. Many queues share the few lanes. Null at exit.
  Lane *laneOf(int64_t queue);

  /// From now on, `laneOf` gives null.
  void makeSynchronous();

  /// `written` is the host memory that the work changes.
  void submit(const Order &order, Work work, HostRange written = {});
  /// The order must have a lane. Runs that follow each other are queued with no wait between them.
  void launch(const Order &order, Launch launch);

  void write(const Order &order, const Buffer &buffer, DeviceAddress to, const void *from,
             uint64_t size);
  void read(const Order &order, const Buffer &buffer, DeviceAddress from, void *to, uint64_t size);
  void clear(const Order &order, const Buffer &buffer, DeviceAddress first, uint64_t size);
  /// Frees an allocation once the work that has been submitted can no longer use it.
  void release(const Allocation &allocation);
  /// Whether unfinished work changes any of this host memory.
  bool willWrite(HostRange range);

  /// The end of the work so far, of one queue or of all. Idle lanes are left out.
  std::vector<Mark> marks(std::optional<int64_t> queue = std::nullopt);
  void wait(std::span<const Mark> marks);
  /// Waits until one of the queues has finished its work so far, and returns its position.
  size_t waitForAny(std::span<const int64_t> queues);
  /// Waits for the work so far.
  void finish();
  /// The same, for a process that is exiting. Later work is synchronous.
  void close();

private:
  struct Job;
  struct Released {
    Allocation allocation;
    std::vector<Mark> users;
  };
  friend struct Lane;

  void add(Lane &lane, Job job, HostRange written);
  void serve(Lane &lane);
  void advance(Lane &lane);
  std::vector<Mark> busyLanes() const;

  Backend &backend;
  DeviceMemory &memory;
  Profile &profile;
  std::mutex mutex;
  std::condition_variable progress;
  std::vector<std::unique_ptr<Lane>> lanes;
  std::map<int64_t, Lane *> byQueue;
  std::atomic<uint64_t> unfinishedJobs = 0;
  std::deque<Released> released;
  uint64_t releasedBytes = 0;
  bool isClosed = false;
  /// The stack of the thread that is exiting.
  HostRange deadStack;
  int process = 0;
};

} // namespace aclang::oclrt
