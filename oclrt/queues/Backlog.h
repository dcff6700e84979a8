#pragma once

#include "oclrt/DeviceMemory.h"
#include "oclrt/Registry.h"
#include "oclrt/report/Profile.h"

#include <deque>
#include <unordered_set>

namespace aclang::oclrt {

/// One execution of a region, whose last kernels may still be queued.
struct Run {
  RegionRef region;
  std::string_view deviceClass;
  /// A hash of the region and of what decides its work. Without one, the host could tell that the
  /// run had not ended.
  std::optional<uint64_t> workload;
  std::vector<Event> queued;
  /// Freed when the run has ended.
  std::vector<DeviceAddress> temporaries;
  uint64_t kernels = 0;
  /// The time of the kernels that have ended.
  double seconds = 0;
  /// A pointer that belongs to no allocation is one of the host's.
  bool usesHostMemory = false;
  /// For the trace, if there is one: the queued kernels, each with the time of its launch.
  Trace *trace = nullptr;
  std::vector<std::pair<const image::Kernel *, double>> launches;

  /// Waits for the queued kernels.
  void complete(Backend &backend);
  /// Also frees its temporaries, and counts it.
  void retire(Backend &backend, DeviceMemory &memory, Profile &profile);
};

/// The runs that the host has not waited for.
///
/// Waiting costs more than a thin region does. But programs time their regions, so a run is left
/// behind only if the same workload was last seen to be that brief. Thread-safe.
class Backlog {
public:
  Backlog(Backend &backend, DeviceMemory &memory, Profile &profile)
      : backend(backend), memory(memory), profile(profile) {}

  /// Waits for the run, or leaves it behind.
  void end(Run run);
  /// Waits for every run, those of the future too.
  void close();

private:
  bool leave(Run &run);
  void retire(Run &run);
  void retireCompleted();

  Backend &backend;
  DeviceMemory &memory;
  Profile &profile;
  std::mutex mutex;
  std::deque<Run> runs;
  std::unordered_set<uint64_t> briefWorkloads;
  bool isClosed = false;
  std::once_flag closesAtExit;
};

} // namespace aclang::oclrt
