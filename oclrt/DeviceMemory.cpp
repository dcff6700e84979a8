#include "oclrt/DeviceMemory.h"

#include "oclrt/Messages.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace aclang::oclrt {
namespace {

constexpr uint64_t smallestCell = DeviceMemory::alignment;
constexpr uint64_t largestCell = uint64_t{16} << 10;
constexpr uint64_t slabBytes = uint64_t{256} << 10;
/// How far kept buffers may raise the footprint above the most that was ever in use at once.
constexpr uint64_t spareAllowance = uint64_t{32} << 20;

uint64_t cellSize(uint64_t size) { return std::bit_ceil(std::max(size, smallestCell)); }

} // namespace

Allocation DeviceMemory::allocate(uint64_t size) {
  std::scoped_lock lock(mutex);
  Allocation allocation;
  if (size > largestCell - gap) {
    allocation.buffer = takeBuffer(std::max(size, size + gap));
    allocation.address = allocation.buffer.address;
  } else {
    uint64_t cell = cellSize(size + gap);
    std::vector<Allocation> &cells = freeCells[cell];
    if (cells.empty()) {
      Buffer slab = takeBuffer(slabBytes);
      for (uint64_t end = slabBytes; end > 0; end -= cell)
        cells.push_back(
            {slab.address + end - cell, cell, slab, false, static_cast<uint32_t>(cell)});
    }
    allocation = cells.back();
    cells.pop_back();
  }
  allocation.size = size;
  allocatedBytes += size;
  ++changeCount;
  return allocations[allocation.address] = allocation;
}

Allocation DeviceMemory::allocateOrSpill(uint64_t size) {
  try {
    return allocate(size);
  } catch (const Error &) {
    void *memory = nullptr;
    if (posix_memalign(&memory, smallestCell, size) != 0)
      throw;
    auto address = reinterpret_cast<uintptr_t>(memory);
    std::scoped_lock lock(mutex);
    ++spills;
    ++changeCount;
    return allocations[address] = {address, size, {memory, address, size, true}};
  }
}

bool DeviceMemory::free(DeviceAddress address) {
  backend.settle();
  return freeIdle(address);
}

bool DeviceMemory::freeIdle(DeviceAddress address) {
  std::scoped_lock lock(mutex);
  auto node = allocations.extract(address);
  if (!node)
    return false;
  ++changeCount;
  const Allocation &allocation = node.mapped();
  if (allocation.buffer.isOnHost) {
    --spills;
    std::free(allocation.buffer.handle);
    return true;
  }
  allocatedBytes -= allocation.size;
  if (allocation.cellBytes > 0) {
    freeCells[allocation.cellBytes].push_back(allocation);
    return true;
  }
  inUse.erase(address);
  handlesInUse = nullptr;
  bytesInUse -= allocation.buffer.size;
  spareBytes += allocation.buffer.size;
  spares.emplace(allocation.buffer.size, allocation.buffer);
  return true;
}

Buffer DeviceMemory::takeBuffer(uint64_t size) {
  Buffer buffer;
  if (auto spare = spares.lower_bound(size);
      spare != spares.end() && spare->first - size <= size / 4) {
    buffer = spare->second;
    spareBytes -= buffer.size;
    spares.erase(spare);
  } else {
    releaseSpares(peakBytes - std::min(peakBytes, bytesInUse + size) + spareAllowance);
    buffer = newBuffer(size);
  }
  if (buffer.handle == nullptr) {
    releaseSpares(0);
    buffer = newBuffer(size);
  }
  if (buffer.handle == nullptr)
    throw Error(concat("'", backend.info().name, "' has no room for ", size, " more bytes; ",
                       bytesInUse, " are in use"));
  bytesInUse += buffer.size;
  peakBytes = std::max(peakBytes, bytesInUse);
  handlesInUse = nullptr;
  return inUse[buffer.address] = buffer;
}

/// Drivers allocate lazily, and would report the lack only in the middle of a region.
Buffer DeviceMemory::newBuffer(uint64_t size) {
  const DeviceInfo &device = backend.info();
  bool fits = device.isCpu || device.memoryBytes == 0 ||
              size <= device.memoryBytes - std::min(device.memoryBytes, bytesInUse + spareBytes);
  return fits ? backend.allocate(size) : Buffer();
}

void DeviceMemory::releaseSpares(uint64_t keepBytes) {
  while (spareBytes > keepBytes) {
    Buffer largest = spares.extract(std::prev(spares.end())).mapped();
    spareBytes -= largest.size;
    backend.release(largest);
  }
}

std::optional<Allocation> DeviceMemory::find(DeviceAddress address) const {
  std::scoped_lock lock(mutex);
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin() || !std::prev(after)->second.holds(address, 0))
    return std::nullopt;
  return std::prev(after)->second;
}

std::vector<Allocation> DeviceMemory::all() const {
  std::scoped_lock lock(mutex);
  std::vector<Allocation> list;
  list.reserve(allocations.size());
  for (const auto &[address, allocation] : allocations)
    list.push_back(allocation);
  return list;
}

uint64_t DeviceMemory::bytesAllocated() const {
  std::scoped_lock lock(mutex);
  return allocatedBytes;
}

std::shared_ptr<const std::vector<void *>> DeviceMemory::buffersInUse() {
  std::scoped_lock lock(mutex);
  if (!handlesInUse && !inUse.empty()) {
    auto handles = std::make_shared<std::vector<void *>>();
    for (const auto &[address, buffer] : inUse)
      handles->push_back(buffer.handle);
    handlesInUse = std::move(handles);
  }
  return handlesInUse;
}

} // namespace aclang::oclrt
