#include "oclrt/automatic/Placement.h"

#include "oclrt/HostMemory.h"
#include "oclrt/launch/PlanRunner.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace aclang::oclrt::automatic {
namespace {

HostRange touchedBy(const Operand &operand) { return operand.touched.value_or(HostRange()); }

HostRange spanOf(const Operand &operand) {
  return operand.block ? operand.block->range : operand.object.value_or(touchedBy(operand));
}

bool writes(const Operand &operand) {
  return operand.parameter->writes && !(operand.block && operand.block->origin == Origin::Constant);
}

uint64_t bytesIn(const std::vector<HostRange> &parts) {
  return std::transform_reduce(parts.begin(), parts.end(), uint64_t{0}, std::plus(),
                               std::mem_fn(&HostRange::size));
}

void requireHostMemory(const Device &device, const std::string &cause) {
  if (!device.info().reachesHostMemory)
    throw StaysOnHost(
        concat(cause, ", and '", device.info().name, "' cannot reach the host's memory"));
}

} // namespace

void requireAddresses(const Device &device, const RegionRef &region) {
  if (region.region().needsHostAddresses)
    requireHostMemory(device, "it follows or stores pointers that differ between iterations");
}

HostRange Placement::Group::touched(bool onlyWritten) const {
  HostRange all{span.begin, 0};
  for (const Operand &operand : operands)
    if (HostRange own = touchedBy(operand); own.size > 0 && (!onlyWritten || writes(operand)))
      all = all.size > 0 ? hull(all, own) : own;
  return all;
}

Placement::Placement(Runtime &runtime, Device &device, const RegionRef &region,
                     const Arguments &arguments)
    : runtime(runtime), device(device), region(region), arguments(arguments) {
  std::vector<Operand> operands =
      arguments.findOperands(findExtents(runtime, device, region, arguments.asPlanArguments()));
  for (const Operand &operand : operands) {
    const std::string &name = operand.parameter->name;
    if (const std::string *loaded = writes(operand) ? arguments.findClobbered(operand) : nullptr)
      throw StaysOnHost(concat("it may change '", *loaded, "' through '", name, "'"));
    if (!operand.touched || (operand.parameter->isCompared && !operand.object)) {
      requireHostMemory(device, concat("the size of what '", name, "' points to is not known"));
      isBounded = false;
    }
  }
  std::erase_if(operands, [](const Operand &operand) { return !operand.touched; });
  gather(std::move(operands));
}

void Placement::gather(std::vector<Operand> operands) {
  std::ranges::sort(operands, {}, [](const Operand &operand) { return spanOf(operand).begin; });
  for (const Operand &operand : operands) {
    HostRange span = spanOf(operand);
    if (groups.empty() || groups.back().span.end() <= span.begin)
      groups.push_back({.span = span, .block = operand.block});
    Group &group = groups.back();
    if (!operand.block || span.begin != group.span.begin || span.size != group.span.size ||
        residence.isExposed(span))
      group.block.reset();
    group.span = hull(group.span, span);
    group.operands.push_back(operand);
  }
}

Placement::~Placement() {
  for (const Group &group : groups)
    if (group.visitor.size > 0)
      device.memory().freeIdle(group.visitor.address);
}

uint64_t Placement::bytesForDevice() const {
  uint64_t bytes = 0;
  for (const Group &group : isInPlace ? std::span<const Group>() : groups) {
    const Resident *resident = group.block ? residence.find(device, *group.block) : nullptr;
    if (!group.isFilled())
      bytes += resident != nullptr ? bytesIn(resident->onDevice.gapsIn(group.touched()))
                                   : group.touched().size;
    bytes += resident != nullptr ? bytesIn(resident->onlyOnDevice.gapsIn(group.touched(true)))
                                 : group.touched(true).size;
  }
  return bytes;
}

uint64_t Placement::bytesForHost() const {
  uint64_t bytes = 0;
  for (const Group &group : isInPlace ? std::span<const Group>() : groups)
    if (const Resident *resident = group.block ? residence.find(device, *group.block) : nullptr)
      bytes += bytesIn(resident->onlyOnDevice.within(group.touched())) +
               bytesIn(resident->onDevice.within(group.touched(true)));
  return bytes;
}

void Placement::sendResident(Group &group) {
  Resident &resident = *group.resident;
  resident.name = group.operands.front().parameter->name;
  resident.site = region.site();
  resident.misses = 0;
  for (const Operand &operand : group.operands) {
    if (operand.isFilled || resident.onDevice.gapsIn(touchedBy(operand)).empty())
      continue;
    std::vector<HostRange> rows;
    if (writes(operand))
      rows = arguments.findOverwritten(operand);
    if (rows.empty() || (rows.size() > 1 && !device.backend().writesRows()))
      residence.send(resident, touchedBy(operand));
    else
      residence.sendAround(resident, touchedBy(operand), rows);
  }
}

void Placement::sendVisitor(Group &group) {
  HostRange range = group.touched();
  const std::string &name = group.operands.front().parameter->name;
  residence.touch(range, Touch::Read);
  if (!isInPlace) {
    uint64_t skew = range.begin % DeviceMemory::alignment;
    try {
      group.visitor = device.memory().allocate(skew + range.size + 1);
    } catch (const Error &lack) {
      throw CannotRun(lack.what());
    }
    group.start = group.visitor.address + skew;
  }
  if (group.isFilled() || range.size == 0)
    return;
  group.sent.resize(isInPlace ? 0 : range.size);
  if (!isInPlace && !tryToRead(range.begin, group.sent.data(), range.size))
    throw StaysOnHost(concat("the size of what '", name, "' points to is not known"));
  Profile::Transfer transfer =
      runtime.profile().noteTransfer(region.site(), name, 0, range.size, true);
  if (!isInPlace)
    device.backend().write(group.visitor.buffer, group.start, group.sent.data(), range.size);
}

void Placement::fetchVisitor(const Group &group) {
  HostRange range = group.touched(true);
  if (range.size == 0)
    return;
  residence.touch(range, Touch::Update);
  Profile::Transfer transfer = runtime.profile().noteTransfer(
      region.site(), group.operands.front().parameter->name, 0, range.size, false);
  if (isInPlace)
    return;
  uint64_t offset = range.begin - group.touched().begin;
  char *host = std::bit_cast<char *>(range.begin);
  if (group.isFilled())
    return device.backend().read(group.visitor.buffer, group.start, host, range.size);
  std::string bytes(range.size, '\0');
  device.backend().read(group.visitor.buffer, group.start + offset, bytes.data(), range.size);
  for (size_t i = 0; i < range.size; ++i)
    if (bytes[i] != group.sent[offset + i])
      host[i] = bytes[i];
}

DevicePointer Placement::translate(const Group &group, uintptr_t pointer) const {
  auto [begin, size] = group.span;
  if (isInPlace)
    return {pointer,
            isBounded ? Allocation{begin, size, {std::bit_cast<void *>(begin), begin, size}, true}
                      : Allocation()};
  if (group.resident != nullptr)
    return {group.resident->start + (pointer - begin), group.resident->copy};
  return {group.start + (pointer - group.touched().begin), group.visitor};
}

std::vector<DevicePointer> Placement::send() {
  std::vector<DevicePointer> values = arguments.asPlanArguments();
  // A device that works in place needs no tracking, unless the copies are to be counted.
  if (isInPlace && !runtime.isProfiled())
    residence.returnAll();
  for (Group &group : groups) {
    if (!isInPlace || runtime.isProfiled()) {
      group.resident = group.block ? residence.admit(device, *group.block) : nullptr;
      group.resident != nullptr ? sendResident(group) : sendVisitor(group);
    }
    for (const Operand &operand : group.operands)
      values[operand.position] = translate(group, arguments[operand.position]);
  }
  return values;
}

void Placement::finish() {
  if (isInPlace && !runtime.isProfiled())
    return;
  for (const Group &group : groups) {
    if (group.resident == nullptr)
      fetchVisitor(group);
    for (const Operand &operand : group.operands)
      if (group.resident != nullptr && writes(operand))
        residence.noteWritten(*group.resident, touchedBy(operand));
  }
}

} // namespace aclang::oclrt::automatic
