#pragma once

#include "oclrt/Backend.h"

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

namespace aclang::oclrt {

struct Allocation {
  DeviceAddress address = 0;
  uint64_t size = 0;
  Buffer buffer;
  /// It is the program's own data, which the device uses in place.
  bool isLent = false;
  /// The size of its share of a slab, or zero if it has a buffer of its own.
  uint32_t cellBytes = 0;

  bool holds(DeviceAddress first, uint64_t bytes) const {
    return first >= address && bytes <= size && first - address <= size - bytes;
  }
};

/// Hands out a device's memory. Small allocations share a few slabs, and freed buffers are kept for
/// reuse, because fresh memory costs more to touch than to fill. Thread-safe.
class DeviceMemory {
public:
  explicit DeviceMemory(Backend &backend) : backend(backend) {}

  static constexpr uint64_t alignment = 128;

  /// The result has that alignment. Throws Error if the device has no room.
  Allocation allocate(uint64_t size);
  /// Like `allocate`, but takes the host's memory if the device has no room.
  Allocation allocateOrSpill(uint64_t size);
  bool hasSpilled() const { return spills > 0; }
  /// Waits for detached kernels.
  void settle() { backend.settle(); }
  /// Waits for detached kernels first. Returns false if no allocation starts there.
  bool free(DeviceAddress address);
  /// Like `free`, for memory that no kernel is using.
  bool freeIdle(DeviceAddress address);
  /// The allocation that holds this address, or ends at it.
  std::optional<Allocation> find(DeviceAddress address) const;
  uint64_t bytesAllocated() const;
  /// In order. `changes` grows whenever this list would differ.
  std::vector<Allocation> all() const;
  uint64_t changes() const { return changeCount; }
  /// Leaves room after each later allocation, so that an overrun does not land in the next.
  void keepApart() { gap = alignment; }
  /// The handle of every buffer that may hold an allocation, or null if there is none.
  std::shared_ptr<const std::vector<void *>> buffersInUse();

private:
  Buffer takeBuffer(uint64_t size);
  Buffer newBuffer(uint64_t size);
  void releaseSpares(uint64_t keepBytes);

  Backend &backend;
  mutable std::mutex mutex;
  std::map<DeviceAddress, Allocation> allocations;
  std::map<DeviceAddress, Buffer> inUse;
  /// Null if `inUse` has changed since it was made.
  std::shared_ptr<const std::vector<void *>> handlesInUse;
  std::multimap<uint64_t, Buffer> spares;
  /// By size, which is a power of two.
  std::map<uint64_t, std::vector<Allocation>> freeCells;
  uint64_t allocatedBytes = 0;
  /// Unlike that, this counts whole buffers.
  uint64_t bytesInUse = 0;
  uint64_t peakBytes = 0;
  uint64_t spareBytes = 0;
  std::atomic<uint64_t> spills = 0;
  std::atomic<uint64_t> changeCount = 0;
  std::atomic<uint64_t> gap = 0;
};

} // namespace aclang::oclrt
