// The entry points that belong to no directive family.

#include "oclrt/Prebuild.h"
#include "oclrt/Runtime.h"

#include <cstdio>

using namespace aclang;
using namespace aclang::oclrt;

OCLRT_EXPORT void __oclrt_register(const image::Registration *registration) {
  guarded({}, [&](Runtime &runtime) { runtime.addObject(*registration); });
}

OCLRT_EXPORT void __oclrt_unregister(const image::Registration *registration) {
  guarded({}, [&](Runtime &runtime) { runtime.removeObject(*registration); });
}

/// For `aclang --list-devices`.
OCLRT_EXPORT void __oclrt_list_devices() {
  guarded({}, [](Runtime &runtime) {
    if (runtime.settings().policy == OffloadPolicy::Disabled)
      (void)std::puts("no device is used, because OMP_TARGET_OFFLOAD is disabled");
    else if (runtime.deviceCount() == 0)
      (void)std::puts(runtime.whyNoDevice(0).c_str());
    for (const std::unique_ptr<Device> &device : runtime.devices()) {
      const DeviceInfo &info = device->info();
      std::string formats;
      for (image::Format format : info.formats)
        formats +=
            concat(formats.empty() ? "" : ",", image::formatNames[static_cast<size_t>(format)]);
      (void)std::puts(concat(device->number(), ": ", info.fullName(), "  class=", info.target->name,
                             "  formats=", formats, "  double=", info.hasDouble ? "yes" : "no")
                          .c_str());
    }
  });
}

/// For aclang-prebuild.
OCLRT_EXPORT void __oclrt_prebuild() {
  PrebuildRequest request = receivePrebuildRequest();
  guarded({}, [&](Runtime &runtime) {
    for (const std::unique_ptr<Device> &device : runtime.devices())
      if (device->info().fullName() == request.device) {
        device->open(runtime.registry());
        for (const std::string &code : request.programs)
          device->backend().prebuild(code, request.format);
        return;
      }
  });
}
