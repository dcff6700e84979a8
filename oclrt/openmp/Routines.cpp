// The device routines of <omp.h>. libomp has the others.

#include "oclrt/Runtime.h"
#include "oclrt/openmp/Dependences.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

using namespace aclang::oclrt;
using namespace aclang::oclrt::openmp;

namespace {

constexpr int success = 0;
constexpr int failure = -1;
constexpr int initialDeviceAlias = -1;
constexpr int invalidDevice = -2;

bool isHost(Runtime &runtime, int number) {
  if (number == invalidDevice)
    throw Error("a device routine was given omp_invalid_device");
  return number == initialDeviceAlias || number == runtime.deviceCount();
}

/// Copies between host memory and `size` bytes at `address` on a device or on the host.
bool transfer(Runtime &runtime, int number, uintptr_t address, void *host, size_t size,
              bool toDevice) {
  Device *device = runtime.device(number);
  std::optional<Allocation> allocation;
  if (device != nullptr)
    allocation = device->memory().find(address);
  if (isHost(runtime, number) ||
      (device != nullptr && !allocation && device->data().sharesMemory())) {
    void *other = std::bit_cast<void *>(address);
    std::memmove(toDevice ? other : host, toDevice ? host : other, size);
    return true;
  }
  if (!allocation || !allocation->holds(address, size))
    return false;
  Profile::Transfer noted =
      runtime.profile().noteTransfer({}, "omp_target_memcpy", addressOf(host), size, toDevice);
  if (toDevice)
    device->backend().write(allocation->buffer, address, host, size);
  else
    device->backend().read(allocation->buffer, address, host, size);
  return true;
}

/// The asynchronous routines do their work at once, after the tasks that they depend on.
bool waitForDependObjects(int count, const Dependence *const *objects) {
  if (count < 0 || (count > 0 && objects == nullptr))
    return false;
  // Clang keeps an object's length just before its first item.
  std::vector<Dependence> all;
  for (const Dependence *items : std::span(objects, count))
    all.insert(all.end(), items, items + items[-1].address);
  waitFor(std::move(all));
  return true;
}

/// Where a block lies in a larger array.
struct Placement {
  const size_t *offsets;
  const size_t *extents;

  /// In elements. `row` counts through every dimension of the block but the last.
  size_t startOfRow(std::span<const size_t> volume, size_t row) const {
    size_t start = offsets[volume.size() - 1];
    size_t stride = 1;
    for (size_t d = volume.size() - 1; d-- > 0; row /= volume[d]) {
      stride *= extents[d + 1];
      start += (offsets[d] + row % volume[d]) * stride;
    }
    return start;
  }
};

} // namespace

OCLRT_EXPORT int omp_get_num_devices() {
  return guarded({}, [](Runtime &runtime) { return runtime.deviceCount(); });
}

/// libomp looks for this name.
OCLRT_EXPORT int __tgt_get_num_devices() { return omp_get_num_devices(); }
OCLRT_EXPORT int omp_get_initial_device() { return omp_get_num_devices(); }
OCLRT_EXPORT int omp_get_device_num() { return omp_get_num_devices(); }

OCLRT_EXPORT void *omp_target_alloc(size_t size, int number) {
  return guarded({}, [&](Runtime &runtime) -> void * {
    if (size > 0 && isHost(runtime, number))
      return std::malloc(size);
    Device *device = runtime.device(number);
    try {
      return size > 0 && device != nullptr
                 ? std::bit_cast<void *>(device->memory().allocate(size).address)
                 : nullptr;
    } catch (const Error &) {
      return nullptr;
    }
  });
}

OCLRT_EXPORT void omp_target_free(void *pointer, int number) {
  guarded({}, [&](Runtime &runtime) {
    if (pointer == nullptr || isHost(runtime, number))
      return std::free(pointer);
    Device *device = runtime.device(number);
    if (device == nullptr || !device->memory().free(addressOf(pointer)))
      throw Error(concat("omp_target_free: ", pointer, " was not allocated on device ", number));
  });
}

OCLRT_EXPORT void *omp_get_mapped_ptr(const void *pointer, int number) {
  return guarded({}, [&](Runtime &runtime) {
    uintptr_t address = addressOf(pointer);
    if (Device *device = runtime.device(number)) {
      address = device->handOut(device->data().find(address).value_or(DevicePointer{}).address);
    } else if (!isHost(runtime, number)) {
      address = 0;
    }
    return std::bit_cast<void *>(address);
  });
}

OCLRT_EXPORT int omp_target_is_present(const void *pointer, int number) {
  return guarded({}, [&](Runtime &runtime) {
    Device *device = runtime.device(number);
    return device != nullptr ? device->data().find(addressOf(pointer)).has_value()
                             : pointer != nullptr && isHost(runtime, number);
  });
}

OCLRT_EXPORT int omp_target_is_accessible(const void *pointer, size_t /*size*/, int number) {
  return guarded({}, [&](Runtime &runtime) {
    Device *device = runtime.device(number);
    return pointer != nullptr &&
           (device != nullptr ? device->data().sharesMemory() : isHost(runtime, number));
  });
}

OCLRT_EXPORT int omp_target_memcpy(void *to, const void *from, size_t size, size_t toOffset,
                                   size_t fromOffset, int toDevice, int fromDevice) {
  return guarded({}, [&](Runtime &runtime) {
    if (size == 0 || to == nullptr || from == nullptr)
      return size == 0 ? success : failure;
    uintptr_t target = addressOf(to) + toOffset;
    uintptr_t source = addressOf(from) + fromOffset;
    bool done = false;
    if (isHost(runtime, fromDevice)) {
      done = transfer(runtime, toDevice, target, std::bit_cast<void *>(source), size, true);
    } else if (isHost(runtime, toDevice)) {
      done = transfer(runtime, fromDevice, source, std::bit_cast<void *>(target), size, false);
    } else {
      std::vector<std::byte> staged(size);
      done = transfer(runtime, fromDevice, source, staged.data(), size, false) &&
             transfer(runtime, toDevice, target, staged.data(), size, true);
    }
    return done ? success : failure;
  });
}

OCLRT_EXPORT int omp_target_memcpy_rect(void *to, const void *from, size_t elementSize,
                                        int dimensions, const size_t *volume,
                                        const size_t *toOffsets, const size_t *fromOffsets,
                                        const size_t *toExtents, const size_t *fromExtents,
                                        int toDevice, int fromDevice) {
  // This asks how many dimensions there may be.
  if (to == nullptr && from == nullptr)
    return std::numeric_limits<int>::max();
  if (to == nullptr || from == nullptr || dimensions < 1 ||
      std::ranges::count(std::array{volume, toOffsets, fromOffsets, toExtents, fromExtents},
                         nullptr) > 0)
    return failure;
  std::span block(volume, dimensions);
  size_t rows = 1;
  for (size_t length : block.first(dimensions - 1))
    rows *= length;
  for (size_t row = 0; row < rows; ++row)
    if (omp_target_memcpy(to, from, block.back() * elementSize,
                          Placement{toOffsets, toExtents}.startOfRow(block, row) * elementSize,
                          Placement{fromOffsets, fromExtents}.startOfRow(block, row) * elementSize,
                          toDevice, fromDevice) != success)
      return failure;
  return success;
}

OCLRT_EXPORT void *omp_target_memset(void *to, int value, size_t size, int number) {
  constexpr size_t mostAtOnce = size_t{4} << 20;
  return guarded({}, [&](Runtime &runtime) {
    std::vector<char> bytes(to != nullptr ? std::min(size, mostAtOnce) : 0,
                            static_cast<char>(value));
    for (size_t done = 0; to != nullptr && done < size; done += bytes.size())
      if (!transfer(runtime, number, addressOf(to) + done, bytes.data(),
                    std::min(bytes.size(), size - done), true))
        throw Error(concat("omp_target_memset: the ", size, " bytes at ", to,
                           " are not memory of device ", number));
    return to;
  });
}

OCLRT_EXPORT int omp_target_memcpy_async(void *to, const void *from, size_t size, size_t toOffset,
                                         size_t fromOffset, int toDevice, int fromDevice, int count,
                                         const Dependence *const *objects) {
  return waitForDependObjects(count, objects)
             ? omp_target_memcpy(to, from, size, toOffset, fromOffset, toDevice, fromDevice)
             : failure;
}

OCLRT_EXPORT int omp_target_memcpy_rect_async(void *to, const void *from, size_t elementSize,
                                              int dimensions, const size_t *volume,
                                              const size_t *toOffsets, const size_t *fromOffsets,
                                              const size_t *toExtents, const size_t *fromExtents,
                                              int toDevice, int fromDevice, int count,
                                              const Dependence *const *objects) {
  return waitForDependObjects(count, objects)
             ? omp_target_memcpy_rect(to, from, elementSize, dimensions, volume, toOffsets,
                                      fromOffsets, toExtents, fromExtents, toDevice, fromDevice)
             : failure;
}

OCLRT_EXPORT void *omp_target_memset_async(void *to, int value, size_t size, int number, int count,
                                           const Dependence *const *objects) {
  return waitForDependObjects(count, objects) ? omp_target_memset(to, value, size, number)
                                              : nullptr;
}

OCLRT_EXPORT int omp_target_associate_ptr(const void *host, const void *memory, size_t size,
                                          size_t offset, int number) {
  return guarded({}, [&](Runtime &runtime) {
    Device *device = runtime.device(number);
    DeviceAddress address = addressOf(memory) + offset;
    std::optional<Allocation> allocation;
    if (device != nullptr && size > 0)
      allocation = device->memory().find(address);
    return allocation && allocation->holds(address, size) &&
                   device->data().associate({addressOf(host), size}, {address, *allocation})
               ? success
               : failure;
  });
}

OCLRT_EXPORT int omp_target_disassociate_ptr(const void *host, int number) {
  return guarded({}, [&](Runtime &runtime) {
    Device *device = runtime.device(number);
    return device != nullptr && device->data().forget(addressOf(host)) ? success : failure;
  });
}
