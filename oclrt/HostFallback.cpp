#include "oclrt/HostFallback.h"

#include <algorithm>
#include <bit>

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

} // namespace

bool runOnStagedData(Device &device, const RegionRef &region,
                     std::span<const DevicePointer> arguments) {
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
        entry.copy.resize(allocation.size / sizeof(Staged::Chunk) + 1);
        device.backend().read(allocation.buffer, allocation.address, entry.copy.data(),
                              allocation.size);
      }
      entry.isWritten |= region.region().parameters[i].writes;
      address += reinterpret_cast<uintptr_t>(entry.copy.data()) - allocation.address;
    }
    values.push_back(std::bit_cast<void *>(address));
  }
  region.object->registration->regions[region.number].runOnHost(values.data());
  for (const auto &[address, entry] : staged)
    if (entry.isWritten)
      device.backend().write(entry.allocation.buffer, address, entry.copy.data(),
                             entry.allocation.size);
  return true;
}

} // namespace aclang::oclrt
