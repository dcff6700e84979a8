#pragma once

#include "oclrt/Intervals.h"
#include "oclrt/Runtime.h"
#include "oclrt/automatic/Blocks.h"
#include "oclrt/automatic/Gaps.h"
#include "oclrt/automatic/Shadow.h"

/// Host code tests this before it announces an access.
extern "C" __attribute__((visibility("default"))) std::atomic<uint8_t> __oclrt_auto_watching;

namespace aclang::oclrt::automatic {

using image::automatic::Touch;

/// A block with a copy on the device. Each byte is current on the host, on the device, or on both.
struct Resident {
  Block block;
  /// Empty where the device works on the host's memory, and copies are only counted.
  Allocation copy;
  /// Where the block starts in that.
  DeviceAddress start = 0;
  Intervals onDevice;
  Intervals onlyOnDevice;
  /// Of its latest region, for the log.
  std::string name;
  Site site;
  /// How often the host has wanted a part since then.
  unsigned misses = 0;
};

/// The consistency model: data moves only when the side that needs it is stale.
class Residence {
public:
  static Residence &get();

  /// Whether this thread neither launches regions nor is in a team. The driver's threads are such,
  /// and they run tracked code, because the program's instances of templates replace a library's.
  bool isStranger() const;

  // For host code, on any thread.
  void touch(HostRange range, Touch touch);
  /// The whole of the block that holds the address.
  void touchBlock(uintptr_t address, Touch touch);
  /// Or else, if it is in no known block, the nearest ones on both sides.
  void touchAround(uintptr_t address, Touch touch);
  /// The block has ended, and its contents do not matter.
  void drop(uintptr_t begin, Origin origin);
  /// Makes all data current on the host alone.
  void returnAll();
  /// From now on, code that announces nothing may use these bytes at any time.
  void expose(HostRange range);

  // For a launch, which holds the lock throughout.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex); }
  bool isExposed(HostRange range) const { return !exposed.within(range).empty(); }
  bool holds(const Block &block) const {
    return device != nullptr && find(*device, block) != nullptr;
  }
  /// Null unless it has a copy on this device.
  const Resident *find(const Device &on, const Block &block) const;
  /// Null if the device has no room.
  Resident *admit(Device &to, const Block &block);
  void send(Resident &resident, HostRange range);
  /// The same, apart from the rows that a launch is about to overwrite. It must then note all the
  /// range as written.
  void sendAround(const Resident &resident, HostRange range, std::span<const HostRange> rows);
  void noteWritten(Resident &resident, HostRange range);

private:
  using Residents = std::map<uintptr_t, Resident>;

  /// A stranger does not wait for it, since its holder may be waiting for the driver.
  std::unique_lock<std::recursive_mutex> lockForHost();
  Residents::iterator firstEndingAfter(uintptr_t address);
  bool giveBack(Resident &resident, HostRange range, Touch touch);
  void write(const Resident &resident, const Batch &batch);
  void touchWhole(Resident &resident, Touch touch);
  Residents::iterator release(Residents::iterator resident);
  void redraw(HostRange range);

  std::recursive_mutex mutex;
  std::atomic<std::thread::id> launcher;
  Device *device = nullptr;
  Residents residents;
  Intervals exposed;
  Shadow shadow;
};

} // namespace aclang::oclrt::automatic
