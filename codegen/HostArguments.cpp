#include "codegen/HostArguments.h"

#include "codegen/PlanWriter.h"
#include "ir/Build.h"
#include "ir/analysis/SharedMemory.h"
#include "ir/passes/HoistFixedValues.h"

#include <algorithm>

namespace aclang::codegen {
using namespace ir;

HostArguments::HostArguments(Region &region) {
  for (const Var &parameter : region.parameters)
    parameters.push_back(
        {.variableBytes = parameter->storage == Storage::Mapped ? parameter->type.size() : 0});
  auto positionOf = [&](const Var &parameter) {
    return static_cast<uint64_t>(std::ranges::find(region.parameters, parameter) -
                                 region.parameters.begin());
  };
  for (const FixedValue &fixed : hoistFixedValues(region))
    parameters.push_back(
        {.source = {{writeValue(region, fixed.value), fixed.base != nullptr,
                     fixed.base ? positionOf(fixed.base) : 0, fixed.mayBeStored}}});

  SharedMemory memory = findSharedMemory(region);
  if (memory.leaksOwnAddress)
    throw UserError({}, "it stores the address of a constant or of a private variable");
  needsHostAddresses = memory.needsHostAddresses;
  for (const SharedMemory::Access &access : memory.accesses)
    for (const Var &parameter : access.parameters) {
      image::Parameter &entry = parameters.at(positionOf(parameter));
      (access.writes ? entry.writes : entry.reads) = true;
    }
  for (const Var &parameter : memory.compared)
    parameters.at(positionOf(parameter)).isCompared = true;
}

void HostArguments::describe(image::Region &entry, const Region &counted,
                             const std::vector<Extent> &extents) const {
  expect(entry.parameters.size() == parameters.size(), "a region has gained parameters");
  for (size_t i = 0; i < parameters.size(); ++i) {
    const image::Parameter &known = entry.parameters[i];
    image::Parameter own = parameters[i];
    own.name = known.name;
    own.type = known.type;
    own.symbol = known.symbol;
    if (extents[i].begin && own.type.isPointer) {
      own.extent = {writeValue(counted, extents[i].begin), writeValue(counted, extents[i].end)};
      own.fillsExtent = extents[i].isFilled;
      if (const Expr &condition = extents[i].isFilledIf)
        own.fillsExtentIf = {writeValue(counted, select(condition, int64(1), int64(0)))};
      for (const Expr &value : extents[i].overwritten)
        own.overwritten.push_back(writeValue(counted, value));
    }
    entry.parameters[i] = std::move(own);
  }
  entry.needsHostAddresses = needsHostAddresses;
}

} // namespace aclang::codegen
