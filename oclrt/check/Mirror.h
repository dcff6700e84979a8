#pragma once

#include "oclrt/check/ByteStates.h"

/// Host code reads these: an `image::checks::Interest` for each page, and whether any is set.
extern "C" {
__attribute__((visibility("default"))) extern uint8_t __oclrt_check_pages[];
__attribute__((visibility("default"))) extern std::atomic<uint8_t> __oclrt_check_watching;
}

namespace aclang::oclrt::check {

/// Makes host code announce these kinds of access to the page of an address.
void setInterest(uintptr_t address, uint8_t interest);

/// Knows, for each byte of one mapping, which side has the newer value.
///
/// Kernels do not say what they write, nor libraries. So it compares the two copies, a page at a
/// time and only when it must: a byte that differs belongs to the side that has run since the last
/// look. If both have, the page is given up until it is next copied whole.
class Mirror {
public:
  enum class Mark : uint8_t {
    None,
    /// The device has a newer value.
    Unfetched,
    /// The host's value came from the device, which had never been given one.
    Undefined,
    /// The two sides are meant to differ.
    Apart,
  };

  Mirror(Backend &backend, const Mapping &mapping, std::shared_ptr<ByteStates> states);

  /// Before a region that reaches it: marks on the device what the host has changed.
  void prepareRun(const Site &site, bool mayWrite);
  void willCopy(HostRange range);
  void hasCopied(HostRange range, bool toDevice);
  void hasSet(HostRange range);
  /// The device's copy is about to go. Returns whether the host may still read a wrong value.
  bool outliveCopy();

  /// These are for a range inside one page. They may have no byte in common with the mapping.
  Mark noteRead(HostRange range);
  void noteWrite(HostRange range);
  /// Whether the device's copy of this range is one address in its own memory.
  bool holdsDevicePointer(HostRange range, DeviceMemory &memory) const;
  uint8_t interestIn(uintptr_t address) const;
  /// Code that announces nothing may write any of it, or does.
  void suspectAll(bool isOverwritten);

  HostRange host;
  uintptr_t base;
  DeviceAddress device;
  std::string name;
  /// Where it was mapped, and where the last region is that may have written it.
  std::string site;
  std::string writer;
  /// Null once the mapping has ended.
  std::shared_ptr<ByteStates> states;

private:
  struct Page {
    /// Either side may have changed it since the last look.
    bool deviceHasRun = false;
    bool isSuspect = false;
    /// Host code has announced a store, so `checksum` is out of date.
    bool wasStored = false;
    bool isGivenUp = false;
    /// Of the host's bytes, while the device may be ahead of them.
    uint64_t checksum = 0;
    /// Empty if all are None.
    std::vector<Mark> marks;
  };

  struct Contents;

  size_t pageOf(uintptr_t address) const;
  HostRange rangeOf(size_t page) const;
  HostRange onDevice(HostRange range) const {
    return {device + (range.begin - host.begin), range.size};
  }
  uint64_t checksumOf(size_t page) const;
  Contents contentsOf(size_t page) const;
  void mark(size_t page, HostRange range, Mark value);
  void findUnfetched(size_t page);
  void findStale(size_t page);
  void suspect(size_t page);
  static bool isAhead(const Page &page);

  Backend &backend;
  Buffer buffer;
  std::vector<Page> pages;
  std::vector<size_t> suspects;
  bool hasAllRun = false;
  bool isAllSuspect = false;
};

} // namespace aclang::oclrt::check
