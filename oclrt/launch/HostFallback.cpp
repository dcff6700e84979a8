#include "oclrt/launch/HostFallback.h"

#include "oclrt/HostMemory.h"

#include <algorithm>
#include <bit>
#include <dlfcn.h>

namespace aclang::oclrt {
namespace {

bool usesOnlyArguments(const RegionRef &region) {
  for (const image::Plan &plan : region.region().plans)
    for (const image::Step &step : plan.steps)
      if (step.action == image::Action::Launch &&
          region.object->image.kernels[step.target].followsPointers)
        return false;
  return std::ranges::all_of(region.region().parameters, [](const image::Parameter &p) {
    return p.symbol.empty() || !p.type.isPointer;
  });
}

struct Staged {
  struct alignas(128) Chunk {
    std::array<std::byte, 128> bytes;
  };

  Allocation allocation;
  std::vector<Chunk> copy;
  bool isWritten = false;
};

/// Clang's host version combines a reduction over a section of a global into the global itself, and
/// not into its argument. So the global stands in for the device's copy too while that runs.
class BorrowedGlobal {
public:
  BorrowedGlobal(HostRange range, std::byte *staged)
      : global(std::bit_cast<std::byte *>(range.begin), range.size), staged(staged),
        own(global.begin(), global.end()), before(staged, staged + range.size) {
    std::ranges::copy(before, global.begin());
  }

  void giveBack() const {
    for (size_t i = 0; i < global.size(); ++i)
      if (global[i] != before[i])
        staged[i] = global[i];
    std::ranges::copy(own, global.begin());
  }

private:
  std::span<std::byte> global;
  std::byte *staged;
  std::vector<std::byte> own;
  std::vector<std::byte> before;
};

bool isWritableGlobal(uintptr_t address) {
  Dl_info place;
  return dladdr(std::bit_cast<void *>(address), &place) != 0 && !isConstantData(address);
}

} // namespace

bool runOnStagedData(Device &device, const RegionRef &region,
                     std::span<const DevicePointer> arguments, std::span<const uintptr_t> onHost) {
  if (!usesOnlyArguments(region))
    return false;
  std::map<DeviceAddress, Staged> staged;
  std::vector<void *> values;
  for (size_t i = 0; i < arguments.size(); ++i) {
    auto [address, allocation] = arguments[i];
    if (allocation.size > 0) {
      Staged &entry = staged[allocation.address];
      if (entry.copy.empty()) {
        entry.allocation = allocation;
        device.handOut(allocation.address);
        entry.copy.resize(allocation.size / sizeof(Staged::Chunk) + 1);
        device.backend().read(allocation.buffer, allocation.address, entry.copy.data(),
                              allocation.size);
      }
      entry.isWritten |= region.region().parameters[i].writes;
      address += reinterpret_cast<uintptr_t>(entry.copy.data()) - allocation.address;
    }
    values.push_back(std::bit_cast<void *>(address));
  }
  std::map<uintptr_t, BorrowedGlobal> globals;
  for (size_t i = 0; i < onHost.size(); ++i)
    if (region.region().parameters[i].writes && arguments[i].allocation.size > 0 &&
        isWritableGlobal(onHost[i]))
      if (std::optional<Presence> part = device.data().presenceOf({onHost[i], 0}))
        globals.try_emplace(part->range.begin, part->range,
                            static_cast<std::byte *>(values[i]) + (part->range.begin - onHost[i]));
  region.object->registration->regions[region.number].runOnHost(values.data());
  for (const auto &[address, global] : globals)
    global.giveBack();
  for (const auto &[address, entry] : staged)
    if (entry.isWritten)
      device.backend().write(entry.allocation.buffer, address, entry.copy.data(),
                             entry.allocation.size);
  return true;
}

} // namespace aclang::oclrt
