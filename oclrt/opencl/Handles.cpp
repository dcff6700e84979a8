// The functions of <aclang/opencl.h>.

#include "oclrt/Runtime.h"

#include <bit>

using namespace aclang::oclrt;

namespace {

template <class Body> auto onDevice(int number, Body body) {
  return guarded({}, [&](Runtime &runtime) {
    Device *device = runtime.device(number);
    return device != nullptr ? body(*device) : decltype(body(*device)){};
  });
}

} // namespace

OCLRT_EXPORT void *aclang_cl_device(int number) {
  return onDevice(number, [](Device &device) { return device.backend().nativeHandles().device; });
}

OCLRT_EXPORT void *aclang_cl_context(int number) {
  return onDevice(number, [](Device &device) { return device.backend().nativeHandles().context; });
}

OCLRT_EXPORT void *aclang_cl_queue(int number) {
  return onDevice(number, [](Device &device) {
    device.lanes().finish();
    device.backend().shareQueue();
    return device.backend().nativeHandles().queue;
  });
}

OCLRT_EXPORT void *aclang_cl_buffer(const void *host, size_t *offset, int number) {
  return onDevice(number, [&](Device &device) -> void * {
    std::optional<Presence> part = device.data().presenceOf({addressOf(host), 0});
    std::optional<DevicePointer> copy = device.data().find(addressOf(host));
    if (!part || !copy)
      return nullptr;
    if (offset == nullptr)
      throw Error("aclang_cl_buffer needs somewhere to put the offset");
    device.lanes().finish();
    device.data().expose(addressOf(host));
    device.handOut(copy->address);
    Buffer buffer = copy->allocation.buffer;
    if (buffer.handle == nullptr)
      buffer = {std::bit_cast<void *>(part->range.begin), part->range.begin, part->range.size,
                true};
    *offset = copy->address - buffer.address;
    return device.backend().retainNative(buffer);
  });
}

OCLRT_EXPORT int aclang_host_reaches_device(int number) {
  return guarded({}, [&](Runtime &runtime) {
    Device *device = runtime.device(number);
    return device == nullptr || device->info().isReadableByHost ? 1 : 0;
  });
}
