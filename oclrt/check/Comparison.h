#pragma once

#include "oclrt/check/TypedData.h"
#include "oclrt/launch/RegionCall.h"

namespace aclang::oclrt::check {

/// Runs a region on the host too, from the same data as the device, and compares the results. The
/// program goes on with the device's.
class Comparison {
public:
  /// Call this just before the device's run. `used` has an address in each piece of host data that
  /// the construct names. Returns null if no comparison is wanted, or, with a warning, possible.
  static std::unique_ptr<Comparison> start(Runtime &runtime, Device &device,
                                           const RegionRef &region, const RegionCall &call,
                                           std::vector<uintptr_t> used);
  static bool isWanted(const Runtime &runtime, const RegionRef &region);
  /// The program starts a thread, which could lose its stores to a comparison.
  static void noteThread();
  /// The host's variables then hold the device's data.
  static bool isAnyRunning();

  /// The host runs its version between these two.
  void prepareHost();
  void finish();

private:
  struct Piece {
    HostRange range;
    /// Of the array that it is a section of.
    uintptr_t base = 0;
    TypedData data;
    std::string before;
    std::string fromDevice;
  };

  Comparison(Runtime &runtime, Device &device, const RegionRef &region)
      : runtime(runtime), device(device), region(region) {}

  void findTypes(std::span<const uintptr_t> hosts);
  void compare(const Piece &piece) const;

  /// Two threads that exchanged the same data would undo each other's work.
  static inline std::recursive_mutex mutex;
  std::scoped_lock<std::recursive_mutex> lock{mutex};
  Runtime &runtime;
  Device &device;
  RegionRef region;
  std::vector<image::Layout> layouts;
  std::vector<Piece> pieces;
  int activeLevels = 0;
};

} // namespace aclang::oclrt::check
