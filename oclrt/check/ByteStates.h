#pragma once

#include "image/Checks.h"
#include "oclrt/Intervals.h"

namespace aclang::oclrt::check {

using image::checks::State;

/// The state of each byte that the mappings of one allocation span. It takes device memory only
/// once a kernel needs it, and while some byte is not current. Ranges are of device addresses.
class ByteStates {
public:
  /// Every byte starts as unmapped.
  ByteStates(Backend &backend, DeviceMemory &memory, HostRange span);
  ByteStates(const ByteStates &) = delete;
  ByteStates &operator=(const ByteStates &) = delete;
  ~ByteStates() { release(); }

  HostRange span() const { return whole; }
  void set(HostRange range, State state);
  void read(HostRange range, uint8_t *states);
  void write(DeviceAddress first, std::span<const uint8_t> states);
  /// For data that something may have changed unseen.
  void trustMapped();
  bool isKnownCurrent() const { return onDevice.size == 0 && !hasAnyPending(); }

  /// Where the first byte's state is, or zero if all are current.
  DeviceAddress forKernel();
  /// The same for the next launch alone, so it may be zero once earlier ones have written all
  /// bytes.
  DeviceAddress forLaunch();
  /// Now and then, gives up the device memory if kernels have made every byte current.
  void tidy();

private:
  bool hasAnyPending() const;
  DeviceAddress addressOf(DeviceAddress byte) const;
  void moveToDevice();
  void review();
  void release();

  Backend &backend;
  DeviceMemory &memory;
  HostRange whole;
  Allocation onDevice;
  Intervals unmapped;
  /// Until the states are on the device.
  Intervals unsent;
  uint64_t reviews = 0;
  /// Every state on the device is current, but a launch may still hold their address.
  bool isSettled = false;
};

} // namespace aclang::oclrt::check
