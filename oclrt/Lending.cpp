#include "oclrt/Lending.h"

#include <algorithm>

namespace aclang::oclrt {

bool followsPointers(const RegionRef &region) {
  return std::ranges::any_of(region.region().plans, [&](const image::Plan &plan) {
    return std::ranges::any_of(plan.steps, [&](const image::Step &step) {
      return step.action == image::Action::Launch &&
             region.object->image.kernels[step.target].followsPointers;
    });
  });
}

void markLendable(std::span<DataItem> items, const Device &device, const RegionRef &region) {
  // Less is copied in the time of a launch, and a copy shows more of a program's mistakes.
  constexpr uint64_t smallest = 64 << 10;
  auto endsAsOnDevice = [](const DataItem &item) {
    return item.range.size >= smallest && !item.zero && !item.close &&
           (item.copyOut || (item.copyIn && item.isOnlyRead));
  };
  if (!device.info().reachesHostMemory || std::ranges::none_of(items, endsAsOnDevice) ||
      std::ranges::any_of(region.region().parameters,
                          [](const image::Parameter &parameter) {
                            return !parameter.pointers.empty() || parameter.holderBytes > 0;
                          }) ||
      followsPointers(region))
    return;
  for (DataItem &item : items)
    item.mayBeLent = endsAsOnDevice(item);
}

} // namespace aclang::oclrt
