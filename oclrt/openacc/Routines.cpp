// The routines of <openacc.h>.

#include "oclrt/HostMemory.h"
#include "oclrt/openacc/Devices.h"
#include "oclrt/openacc/Queues.h"

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace aclang::oclrt;
using namespace aclang::oclrt::openacc;

namespace {

void *pointerTo(uintptr_t address) { return std::bit_cast<void *>(address); }

/// Runs the body on the current device. The host has all data already, and gives `onHost`.
template <class Result, class Body> Result onDevice(Result onHost, Body body) {
  return guarded({}, [&](Runtime &runtime) -> Result {
    Device *device = currentDevice(runtime);
    return device != nullptr ? body(*device) : onHost;
  });
}

template <class Body> void onDevice(Body body) {
  guarded({}, [&](Runtime &runtime) {
    if (Device *device = currentDevice(runtime))
      body(*device);
  });
}

enum class Movement : uint8_t { Enter, Exit, Update };

/// `item` has the routine's name and says what moves.
void *move(Movement movement, DataItem item, void *host, size_t bytes, int async) {
  return onDevice(host, [&](Device &device) -> void * {
    if (bytes == 0)
      return nullptr;
    if (host == nullptr)
      throw Error(concat(item.name, " was given a null pointer"));
    // A routine has no line and no variable, so messages show the call.
    std::array<char, 96> call{};
    (void)std::snprintf(call.data(), call.size(), "%s(%p, %zu)", std::string(item.name).c_str(),
                        host, bytes);
    item.name = call.data();
    item.range = {addressOf(host), bytes};
    item.base = addressOf(host);
    item.mustBePresent = movement == Movement::Update;
    item.endsAtShutdown = true;
    item.elementBytes = 1;
    Order order{{}, laneFor(device, async)};
    if (movement == Movement::Enter)
      return pointerTo(device.data().enter({&item, 1}, {}, order).front()->address);
    if (movement == Movement::Exit)
      device.data().exit({&item, 1}, {}, order);
    else
      device.data().update({&item, 1}, order);
    return nullptr;
  });
}

void changeAttachment(Movement movement, void *pointer, bool finalize, int async) {
  onDevice([&](Device &device) {
    if (pointer == nullptr)
      throw Error("acc_attach and acc_detach take the address of a pointer, which cannot be null");
    Attachment attachment{.pointer = addressOf(pointer),
                          .target = pointerAt(addressOf(pointer)),
                          .isCounted = true,
                          .finalize = finalize,
                          .isExplicit = true};
    Order order{{}, laneFor(device, async)};
    if (movement == Movement::Enter)
      device.data().enter({}, {&attachment, 1}, order);
    else
      device.data().exit({}, {&attachment, 1}, order);
  });
}

/// One end of a copy. It is the host's memory if it has no device.
struct Place {
  Device *device = nullptr;
  uintptr_t address = 0;
  Buffer buffer;
};

Place hostPlace(const char *routine, void *pointer) {
  if (pointer == nullptr)
    throw Error(concat(routine, " was given a null pointer"));
  return {nullptr, addressOf(pointer)};
}

Place devicePlace(const char *routine, Device *device, void *pointer, size_t bytes) {
  std::optional<Allocation> allocation;
  if (device != nullptr)
    allocation = device->memory().find(addressOf(pointer));
  if (device == nullptr || (!allocation && device->data().sharesMemory()))
    return hostPlace(routine, pointer);
  if (!allocation || !allocation->holds(addressOf(pointer), bytes))
    throw Error(concat(routine, ": the ", bytes, " bytes at ", pointer, " are not device memory"));
  return {device, addressOf(pointer), allocation->buffer};
}

/// The device's copy of host data.
Place mappedPlace(const char *routine, Device *device, void *host, size_t bytes) {
  if (device == nullptr)
    return hostPlace(routine, host);
  HostRange range{addressOf(host), bytes};
  std::optional<Presence> part = device->data().presenceOf(range);
  std::optional<DevicePointer> copy = device->data().find(range.begin);
  if (!part || !copy || !part->range.contains(range))
    throw Error(concat(routine, ": the ", bytes, " bytes at ", host, " are ",
                       part ? "only partly" : "not", " on the device"));
  return devicePlace(routine, device, pointerTo(copy->address), bytes);
}

/// `async` is a queue of the source's device, if it has one.
void copy(Runtime &runtime, const char *routine, const Place &to, const Place &from, size_t bytes,
          int async) {
  Device *device = from.device != nullptr ? from.device : to.device;
  if (device == nullptr)
    return void(std::memmove(pointerTo(to.address), pointerTo(from.address), bytes));
  Order order{{}, laneFor(*device, async)};
  std::vector<Profile::Transfer> transfers;
  for (const Place *end : {&from, &to}) {
    if (end->device != nullptr)
      end->device->handOut(end->address);
    if (end->device != nullptr && to.device != from.device)
      transfers.push_back(runtime.profile().noteTransfer({}, routine, 0, bytes, end == &to));
  }
  if (from.device == nullptr)
    return device->lanes().write(order, to.buffer, to.address, pointerTo(from.address), bytes);
  if (to.device == nullptr)
    return device->lanes().read(order, from.buffer, from.address, pointerTo(to.address), bytes);
  if (to.device != device && order.lane == nullptr)
    to.device->lanes().finish();
  device->lanes().submit(order, [=](Backend &queue) {
    std::vector<char> staged(bytes);
    queue.read(from.buffer, from.address, staged.data(), bytes);
    (to.device == device ? queue : to.device->backend())
        .write(to.buffer, to.address, staged.data(), bytes);
  });
}

void copyOnCurrentDevice(const char *routine, bool toDevice, void *to, bool fromDevice, void *from,
                         size_t bytes, int async) {
  guarded({}, [&](Runtime &runtime) {
    auto place = [&](bool isOnDevice, void *pointer) {
      return devicePlace(routine, isOnDevice ? currentDevice(runtime) : nullptr, pointer, bytes);
    };
    if (bytes > 0)
      copy(runtime, routine, place(toDevice, to), place(fromDevice, from), bytes, async);
  });
}

Device *deviceOf(Runtime &runtime, std::optional<int> number) {
  return number ? deviceNumbered(runtime, *number) : currentDevice(runtime);
}

int isIdle(const Awaited &awaited) {
  return guarded({}, [&](Runtime &runtime) {
    Device *device = deviceOf(runtime, awaited.device);
    return device == nullptr || marksOf(*device, awaited.queue).empty();
  });
}

void waitFor(const Awaited &awaited, int async = acc_async_sync) {
  guarded({}, [&](Runtime &runtime) { await(runtime, awaited, async, {}); });
}

int waitForAny(int count, const int *asked, std::optional<int> number) {
  return guarded({}, [&](Runtime &runtime) {
    if (count < 0 || (count > 0 && asked == nullptr))
      throw Error("acc_wait_any was given a negative count or a null pointer");
    std::vector<int64_t> queues;
    std::vector<int> positions;
    for (int i = 0; i < count; ++i)
      if (std::optional<int> queue = queueOf(asked[i])) {
        queues.push_back(*queue);
        positions.push_back(i);
      }
    if (queues.empty())
      return -1;
    Device *device = deviceOf(runtime, number);
    return positions[device != nullptr ? device->lanes().waitForAny(queues) : 0];
  });
}

} // namespace

OCLRT_EXPORT int acc_get_num_devices(acc_device_t type) {
  return guarded({}, [&](Runtime &runtime) { return countDevices(runtime, type); });
}

OCLRT_EXPORT void acc_set_device_type(acc_device_t type) {
  guarded({}, [&](Runtime &runtime) { chooseDevice(runtime, type, std::nullopt, {}); });
}

OCLRT_EXPORT acc_device_t acc_get_device_type() { return guarded({}, currentType); }

OCLRT_EXPORT void acc_set_device_num(int number, acc_device_t type) {
  guarded({}, [&](Runtime &runtime) { chooseDevice(runtime, type, number, {}); });
}

OCLRT_EXPORT int acc_get_device_num(acc_device_t type) {
  return guarded({}, [&](Runtime &runtime) { return currentNumber(runtime, type); });
}

OCLRT_EXPORT size_t acc_get_property(int number, acc_device_t type,
                                     acc_device_property_t property) {
  return guarded({}, [&](Runtime &runtime) -> size_t {
    Device *device = findDevice(runtime, type, number);
    if (device == nullptr)
      return property == acc_property_shared_memory_support && type == acc_device_host ? 1 : 0;
    uint64_t total = device->info().memoryBytes;
    switch (property) {
    case acc_property_memory:
      return total;
    case acc_property_free_memory:
      return total - std::min(total, device->memory().bytesAllocated());
    case acc_property_shared_memory_support:
      return device->data().sharesMemory() ? 1 : 0;
    default:
      return 0;
    }
  });
}

OCLRT_EXPORT const char *acc_get_property_string(int number, acc_device_t type,
                                                 acc_device_property_t property) {
  return guarded({}, [&](Runtime &runtime) -> const char * {
    static const auto *host =
        new DeviceInfo{.name = "host", .vendor = "unknown", .driverVersion = "none"};
    const Device *device = findDevice(runtime, type, number);
    if (device == nullptr && (number != 0 || countDevices(runtime, type) == 0))
      return nullptr;
    const DeviceInfo &info = device != nullptr ? device->info() : *host;
    switch (property) {
    case acc_property_name:
      return info.name.c_str();
    case acc_property_vendor:
      return info.vendor.c_str();
    case acc_property_driver:
      return info.driverVersion.c_str();
    default:
      return nullptr;
    }
  });
}

OCLRT_EXPORT void acc_init(acc_device_t type) {
  guarded({}, [&](Runtime &runtime) { initialize(runtime, type, std::nullopt, {}); });
}

OCLRT_EXPORT void acc_init_device(int number, acc_device_t type) {
  guarded({}, [&](Runtime &runtime) { initialize(runtime, type, number, {}); });
}

OCLRT_EXPORT void acc_shutdown(acc_device_t type) {
  guarded({}, [&](Runtime &runtime) { shutDown(runtime, type, std::nullopt); });
}

OCLRT_EXPORT void acc_shutdown_device(int number, acc_device_t type) {
  guarded({}, [&](Runtime &runtime) { shutDown(runtime, type, number); });
}

/// Kernels have the compiler's version.
OCLRT_EXPORT int acc_on_device(acc_device_t type) { return type == acc_device_host; }

OCLRT_EXPORT int acc_async_test(int queue) { return isIdle({queue}); }
OCLRT_EXPORT int acc_async_test_device(int queue, int number) { return isIdle({queue, number}); }
OCLRT_EXPORT int acc_async_test_all() { return isIdle({}); }
OCLRT_EXPORT int acc_async_test_all_device(int number) { return isIdle({.device = number}); }

OCLRT_EXPORT void acc_wait(int queue) { waitFor({queue}); }
OCLRT_EXPORT void acc_async_wait(int queue) { waitFor({queue}); }
OCLRT_EXPORT void acc_wait_device(int queue, int number) { waitFor({queue, number}); }
OCLRT_EXPORT void acc_wait_async(int queue, int async) { waitFor({queue}, async); }
OCLRT_EXPORT void acc_wait_device_async(int queue, int async, int number) {
  waitFor({queue, number}, async);
}
OCLRT_EXPORT void acc_wait_all() { waitFor({}); }
OCLRT_EXPORT void acc_async_wait_all() { waitFor({}); }
OCLRT_EXPORT void acc_wait_all_device(int number) { waitFor({.device = number}); }
OCLRT_EXPORT void acc_wait_all_async(int async) { waitFor({}, async); }
OCLRT_EXPORT void acc_wait_all_device_async(int async, int number) {
  waitFor({.device = number}, async);
}
OCLRT_EXPORT int acc_wait_any(int count, int *queues) {
  return waitForAny(count, queues, std::nullopt);
}
OCLRT_EXPORT int acc_wait_any_device(int count, int *queues, int number) {
  return waitForAny(count, queues, number);
}

OCLRT_EXPORT int acc_get_default_async() { return defaultAsync(); }
OCLRT_EXPORT void acc_set_default_async(int async) {
  guarded({}, [&](Runtime &) { setDefaultAsync(async); });
}

OCLRT_EXPORT void *acc_malloc(size_t bytes) {
  return guarded({}, [&](Runtime &runtime) -> void * {
    Device *device = currentDevice(runtime);
    if (bytes == 0)
      return nullptr;
    try {
      return device != nullptr ? pointerTo(device->memory().allocate(bytes).address)
                               : std::malloc(bytes);
    } catch (const Error &) {
      return nullptr;
    }
  });
}

OCLRT_EXPORT void acc_free(void *pointer) {
  guarded({}, [&](Runtime &runtime) {
    Device *device = currentDevice(runtime);
    if (device == nullptr || pointer == nullptr)
      return std::free(pointer);
    std::optional<Allocation> allocation = device->memory().find(addressOf(pointer));
    if (!allocation || allocation->address != addressOf(pointer))
      throw Error(concat("acc_free: ", pointer, " is not from acc_malloc on the current device"));
    if (std::optional<uintptr_t> host = device->data().findOnHost(allocation->address))
      throw Error(concat("acc_free: ", pointer, " still holds the data at ", pointerTo(*host),
                         "; unmap that first"));
    device->lanes().release(*allocation);
  });
}

OCLRT_EXPORT void acc_map_data(void *host, void *memory, size_t bytes) {
  onDevice([&](Device &device) {
    if (bytes == 0)
      return;
    HostRange range{hostPlace("acc_map_data", host).address, bytes};
    std::optional<Allocation> allocation = device.memory().find(addressOf(memory));
    if (!allocation || !allocation->holds(addressOf(memory), bytes))
      throw Error(
          concat("acc_map_data: the ", bytes, " bytes at ", memory, " are not from acc_malloc"));
    if (device.data().overlaps(range) ||
        !device.data().associate(range, {addressOf(memory), *allocation}))
      throw Error(concat("acc_map_data: the data at ", host, " is on the device already"));
  });
}

OCLRT_EXPORT void acc_unmap_data(void *host) {
  onDevice([&](Device &device) {
    if (!device.data().dissociate(addressOf(host)))
      throw Error(concat("acc_unmap_data: ", host, " was not given to acc_map_data"));
  });
}

OCLRT_EXPORT void *acc_deviceptr(void *host) {
  return onDevice(host, [&](Device &device) {
    return pointerTo(
        device.handOut(device.data().find(addressOf(host)).value_or(DevicePointer{}).address));
  });
}

OCLRT_EXPORT void *acc_hostptr(void *pointer) {
  return onDevice(pointer, [&](Device &device) {
    return pointerTo(device.data().findOnHost(addressOf(pointer)).value_or(0));
  });
}

OCLRT_EXPORT int acc_is_present(void *host, size_t bytes) {
  return onDevice(true, [&](Device &device) {
    HostRange range{addressOf(host), std::max<uint64_t>(bytes, 1)};
    std::optional<Presence> part = device.data().presenceOf(range);
    return part && part->range.contains(range);
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the `*` is not a product.
#define ENTERING_ROUTINE(routine, ...)                                                             \
  OCLRT_EXPORT void *routine(void *host, size_t bytes) {                                           \
    return move(Movement::Enter, {.name = #routine, __VA_ARGS__}, host, bytes, acc_async_sync);    \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define ASYNC_ROUTINE(routine, movement, ...)                                                      \
  OCLRT_EXPORT void routine##_async(void *host, size_t bytes, int async) {                         \
    move(Movement::movement, {.name = #routine, __VA_ARGS__}, host, bytes, async);                 \
  }
#define ROUTINE_PAIR(routine, movement, ...)                                                       \
  ASYNC_ROUTINE(routine, movement, __VA_ARGS__)                                                    \
  OCLRT_EXPORT void routine(void *host, size_t bytes) {                                            \
    routine##_async(host, bytes, acc_async_sync);                                                  \
  }

ENTERING_ROUTINE(acc_copyin, .copyIn = true)
ENTERING_ROUTINE(acc_pcopyin, .copyIn = true)
ENTERING_ROUTINE(acc_present_or_copyin, .copyIn = true)
ENTERING_ROUTINE(acc_create, .copyIn = false)
ENTERING_ROUTINE(acc_pcreate, .copyIn = false)
ENTERING_ROUTINE(acc_present_or_create, .copyIn = false)
ASYNC_ROUTINE(acc_copyin, Enter, .copyIn = true)
ASYNC_ROUTINE(acc_create, Enter, .copyIn = false)
ROUTINE_PAIR(acc_copyout, Exit, .copyOut = true)
ROUTINE_PAIR(acc_copyout_finalize, Exit, .copyOut = true, .finalize = true)
ROUTINE_PAIR(acc_delete, Exit, .copyOut = false)
ROUTINE_PAIR(acc_delete_finalize, Exit, .finalize = true)
ROUTINE_PAIR(acc_update_device, Update, .copyIn = true)
ROUTINE_PAIR(acc_update_self, Update, .copyOut = true)

#define ATTACHING_PAIR(routine, movement, finalize)                                                \
  OCLRT_EXPORT void routine##_async(void *pointer, int async) {                                    \
    changeAttachment(Movement::movement, pointer, finalize, async);                                \
  }                                                                                                \
  OCLRT_EXPORT void routine(void *pointer) { routine##_async(pointer, acc_async_sync); }

ATTACHING_PAIR(acc_attach, Enter, false)
ATTACHING_PAIR(acc_detach, Exit, false)
ATTACHING_PAIR(acc_detach_finalize, Exit, true)

#define COPYING_PAIR(routine, toDevice, fromDevice)                                                \
  OCLRT_EXPORT void routine##_async(void *to, void *from, size_t bytes, int async) {               \
    copyOnCurrentDevice(#routine, toDevice, to, fromDevice, from, bytes, async);                   \
  }                                                                                                \
  OCLRT_EXPORT void routine(void *to, void *from, size_t bytes) {                                  \
    routine##_async(to, from, bytes, acc_async_sync);                                              \
  }

COPYING_PAIR(acc_memcpy_to_device, true, false)
COPYING_PAIR(acc_memcpy_from_device, false, true)
COPYING_PAIR(acc_memcpy_device, true, true)

OCLRT_EXPORT void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int toNumber,
                                       int fromNumber, int async) {
  guarded({}, [&](Runtime &runtime) {
    const char *routine = "acc_memcpy_d2d";
    if (bytes > 0)
      copy(runtime, routine, mappedPlace(routine, deviceNumbered(runtime, toNumber), to, bytes),
           mappedPlace(routine, deviceNumbered(runtime, fromNumber), from, bytes), bytes, async);
  });
}

OCLRT_EXPORT void acc_memcpy_d2d(void *to, void *from, size_t bytes, int toNumber, int fromNumber) {
  acc_memcpy_d2d_async(to, from, bytes, toNumber, fromNumber, acc_async_sync);
}
