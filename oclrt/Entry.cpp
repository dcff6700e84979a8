// The entry points that belong to no directive family.

#include "image/PrebuiltFile.h"
#include "image/WholeProgram.h"
#include "oclrt/Prebuild.h"
#include "oclrt/Runtime.h"
#include "oclrt/data/Lending.h"

#include <cstdio>
#include <fstream>

using namespace aclang;
using namespace aclang::oclrt;

extern "C" int omp_get_default_device();

OCLRT_EXPORT void __oclrt_register(const image::Registration *registration) {
  guarded({}, [&](Runtime &runtime) { runtime.addObject(*registration); });
}

OCLRT_EXPORT void __oclrt_register_native(const image::Registration *registration,
                                          const aclang::native::Code *code) {
  guarded({}, [&](Runtime &runtime) { runtime.addObject(*registration, code); });
}

OCLRT_EXPORT void __oclrt_unregister(const image::Registration *registration) {
  guarded({}, [&](Runtime &runtime) { runtime.removeObject(*registration); });
}

OCLRT_EXPORT void __oclrt_hands_off() { isHandsOff = true; }

/// For `aclang-advisor --measure`.
OCLRT_EXPORT double __oclrt_startup_seconds() {
  double seconds = 0;
  guarded({}, [&](Runtime &runtime) { seconds = runtime.profile().secondsOfStartup(); });
  return seconds;
}

/// For `aclang --prebuild`.
OCLRT_EXPORT void __oclrt_build_binary(int count, const char *const *arguments) {
  guarded({}, [&](Runtime &runtime) {
    std::vector<image::Image> images =
        image::imagesIn(std::vector<std::string>(arguments + 1, arguments + count));
    int number = omp_get_default_device();
    Device *device = runtime.device(number);
    if (device == nullptr)
      throw Error(runtime.whyNoDevice(number));
    std::string binary = device->backend().buildBinary(
        image::wholeSource(images, [&](const image::Image &image, const image::Region &region) {
          const image::Plan *plan = nearestPlan(region, *device->info().target);
          const char *lack =
              plan != nullptr ? unmetRequirement(image, *plan, device->info()) : nullptr;
          if (lack != nullptr)
            runtime.warnOnce({region.file, region.line},
                             concat("the region at line ", region.line, " is left out, because it ",
                                    "needs ", lack));
          return lack == nullptr ? plan : nullptr;
        }));
    if (!(std::ofstream(arguments[0], std::ios::binary) << image::wrapBinary(binary) << std::flush))
      throw Error(concat("cannot write '", arguments[0], "'"));
  });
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
