#include "oclrt/data/Lending.h"

#include <algorithm>

namespace aclang::oclrt {
namespace {

/// A small array is copied in the time of a launch, and a copy shows more of a program's mistakes.
bool isLendable(const DataItem &item) {
  return item.range.size >= image::smallestLoan && !item.zero && !item.close &&
         (item.copyIn || item.copyOut);
}

} // namespace

bool followsPointers(const RegionRef &region) {
  return std::ranges::any_of(region.region().plans, [&](const image::Plan &plan) {
    return std::ranges::any_of(plan.steps, [&](const image::Step &step) {
      return step.action == image::Action::Launch &&
             region.object->image.kernels[step.target].followsPointers;
    });
  });
}

bool usesStoredPointers(const RegionRef &region) {
  return std::ranges::any_of(region.region().parameters,
                             [](const image::Parameter &parameter) {
                               return !parameter.pointers.empty() || parameter.holderBytes > 0 ||
                                      parameter.holdsPointers;
                             }) ||
         followsPointers(region);
}

bool hasLendable(std::span<const DataItem> items, const Device &device) {
  return device.info().reachesHostMemory && std::ranges::any_of(items, isLendable);
}

void markLendable(std::span<DataItem> items, const Device &device, const RegionRef &region) {
  if (!hasLendable(items, device) || usesStoredPointers(region))
    return;
  for (DataItem &item : items)
    if (isLendable(item) && (item.copyOut || item.isOnlyRead))
      item.lendableFor = Term::Region;
}

void markLendableForConstruct(std::span<DataItem> items, const Device &device) {
  for (DataItem &item : items)
    if (device.info().reachesHostMemory && isLendable(item))
      item.lendableFor = Term::Construct;
}

} // namespace aclang::oclrt
