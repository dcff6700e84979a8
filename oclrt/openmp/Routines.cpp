// The device routines of <omp.h>. libomp has the others.

#include "oclrt/Runtime.h"

#include <bit>
#include <cstdlib>
#include <cstring>

using namespace aclang::oclrt;

namespace {

constexpr int success = 0;
constexpr int failure = -1;
constexpr int initialDeviceAlias = -1;

uintptr_t addressOf(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }

bool isHost(Runtime &runtime, int number) {
  return number == initialDeviceAlias || number == runtime.deviceCount();
}

/// Copies between host memory and `size` bytes at `address` on a device or on the host.
bool transfer(Runtime &runtime, int number, uintptr_t address, void *host, size_t size,
              bool toDevice) {
  if (isHost(runtime, number)) {
    void *other = std::bit_cast<void *>(address);
    std::memmove(toDevice ? other : host, toDevice ? host : other, size);
    return true;
  }
  Device *device = runtime.device(number);
  std::optional<Allocation> allocation;
  if (device != nullptr)
    allocation = device->memory().find(address);
  if (!allocation || !allocation->holds(address, size))
    return false;
  runtime.profile().noteTransfer({}, "omp_target_memcpy", size, toDevice);
  if (toDevice)
    device->backend().write(allocation->buffer, address, host, size);
  else
    device->backend().read(allocation->buffer, address, host, size);
  return true;
}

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
    if (Device *device = runtime.device(number))
      address = device->data().find(address).value_or(DevicePointer{}).address;
    else if (!isHost(runtime, number))
      address = 0;
    return std::bit_cast<void *>(address);
  });
}

OCLRT_EXPORT int omp_target_is_present(const void *pointer, int number) {
  return omp_get_mapped_ptr(pointer, number) != nullptr ? 1 : 0;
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
