#include "oclrt/openacc/Operands.h"

#include "oclrt/data/Lending.h"
#include "oclrt/data/Members.h"
#include "oclrt/openacc/DataConstructs.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <utility>

namespace aclang::oclrt::openacc {
namespace {

bool isNumber(const Section &section) {
  return section.tag == Tag::Value || section.tag == Tag::CurrentValue;
}

bool isTranslated(const Section &section) {
  return (section.tag == Tag::Pointer || section.tag == Tag::Mapped) && section.object != 0;
}

bool isUsed(const image::Parameter &parameter) { return parameter.reads || parameter.writes; }

/// Whether the region uses the object only as a struct, through members that are known.
bool usesKnownMembers(const image::Parameter &parameter) {
  return !parameter.members.empty() && !parameter.members.front().isWhole;
}

Error absentMembers(const Section &section) {
  return Error(concat("the region uses members of '", section.name,
                      "' that are not on the device, though others are; map the whole object"));
}

} // namespace

Operands::Operands(Runtime &runtime, Device &device, const RegionRef &region,
                   const Records &records, Clauses &clauses, const Order &order)
    : runtime(runtime), device(device), region(region), parameters(region.region().parameters),
      sections(records.operands), hasCaptures(!records.captures.empty()), clauses(clauses),
      order(order), operands(sections.size()), numbers(sections.size()) {
  if (sections.size() > parameters.size())
    throw Error("the host code and the kernels disagree about this region's arguments");
  for (size_t i = 0; i < sections.size(); ++i)
    if (isNumber(sections[i]))
      readNumber(i);
  // Whole variables come first, because a pointer may point into one.
  for (Tag tag : {Tag::Mapped, Tag::Pointer})
    for (size_t i = 0; i < sections.size(); ++i)
      if (sections[i].tag == tag && isTranslated(sections[i]) && !findInClauses(i) &&
          !findInEnclosingClauses(i))
        tag == Tag::Mapped ? findVariable(i) : findTarget(i);
  if (region.region().isScop)
    unknownData = findUnknownData();
  if (unknownData) {
    clauses.items.clear();
    clauses.attachments.clear();
    std::ranges::fill(operands, Operand());
    return;
  }
  for (size_t i = 0; i < sections.size(); ++i)
    if (isTranslated(sections[i]) && !operands[i].item)
      findAlias(i);
  dropIdleTransfers();
  if (order.lane == nullptr && !hasCaptures)
    markLendable(clauses.items, device, region);
  dropRepeatedTransfers();
}

void Operands::readNumber(size_t i) {
  const Section &section = sections[i];
  HostRange range{section.origin, std::min<uint64_t>(section.bytes, sizeof(uint64_t))};
  const auto *variable = std::bit_cast<const void *>(range.begin);
  std::memcpy(&numbers[i].address, variable, range.size);
  if (section.tag == Tag::Value)
    return;
  bool isSent = std::ranges::any_of(clauses.items, [&](const DataItem &item) {
    return item.always && item.copyIn && item.range.contains(range);
  });
  if (order.lane == nullptr) {
    device.lanes().finish();
    if (isSent || !device.data().peek(range, &numbers[i].address, order))
      std::memcpy(&numbers[i].address, variable, range.size);
    return;
  }
  auto bits = std::make_shared<uint64_t>();
  if (isSent || !device.data().peek(range, bits.get(), order)) {
    if (!device.lanes().willWrite(range))
      return void(std::memcpy(&numbers[i].address, variable, range.size));
    device.lanes().submit(order, [=](Backend &) { std::memcpy(bits.get(), variable, range.size); });
  }
  operands[i].lateValue = bits;
}

bool Operands::hasLateValues() const {
  return std::ranges::any_of(operands,
                             [](const Operand &each) { return each.lateValue != nullptr; });
}

/// Waits for any late number that the extent depends on.
std::optional<HostRange> Operands::extentOf(size_t i) {
  if (parameters[i].extent.empty())
    return std::nullopt;
  auto usesLateValue = [&](const auto &self, const image::Value &value) -> bool {
    return (value.op == image::Op::Slot && value.value < std::ssize(operands) &&
            operands[value.value].lateValue) ||
           std::ranges::any_of(value.operands,
                               [&](const image::Value &each) { return self(self, each); });
  };
  if (hasLateValues() && std::ranges::any_of(parameters[i].extent, [&](const image::Value &value) {
        return usesLateValue(usesLateValue, value);
      })) {
    device.lanes().finish();
    for (size_t late = 0; late < operands.size(); ++late)
      if (std::shared_ptr<uint64_t> bits = std::exchange(operands[late].lateValue, nullptr))
        numbers[late].address = *bits;
    extents.clear();
  }
  if (extents.empty())
    extents = findExtents(runtime, device, region, numbers);
  if (!extents[i])
    return std::nullopt;
  auto [begin, end] = *extents[i];
  return HostRange{sections[i].object + begin,
                   end > begin ? static_cast<uint64_t>(end - begin) : 0};
}

bool Operands::findInClauses(size_t i) {
  const Section &section = sections[i];
  Operand &operand = operands[i];
  HostRange span;
  for (const Named &named : clauses.named) {
    if (named.object != section.object)
      continue;
    operand.needsNoData |= named.range.size == 0 && section.tag == Tag::Pointer;
    if (named.range.size == 0)
      continue;
    span = operand.item ? hull(span, named.range) : named.range;
    operand.item = operand.item.value_or(named.item);
  }
  if (!operand.item)
    return operand.needsNoData;

  DataItem first = clauses.items[*operand.item];
  if (first.mayBeAbsent)
    return true;
  const image::Parameter &parameter = parameters[i];
  bool hasOtherMembers = section.tag == Tag::Mapped
                             ? !parameter.members.empty() && !span.contains(coverOf(section))
                             : usesKnownMembers(parameter);
  if (!hasOtherMembers) {
    checkSection(i, span);
    return true;
  }
  if (!device.data().overlaps(span))
    hold(i, span, false);
  size_t before = clauses.items.size();
  if (!addOtherMembers(parameter, parameter.members, *operand.item, clauses.items, device.data()))
    throw absentMembers(section);
  for (DataItem &item : std::span(clauses.items).subspan(before))
    item.structured = true;
  return true;
}

bool Operands::findInEnclosingClauses(size_t i) {
  const Section &section = sections[i];
  std::optional<HostRange> named;
  if (section.has(Flag::Listed))
    named = enclosingSectionOf(device, section.object);
  if (!named)
    return false;
  operands[i].needsNoData = named->size == 0;
  std::optional<Presence> part = device.data().presenceOf(*named);
  if (part && named->size > 0)
    holdPart(i, *part);
  return part ? named->size > 0 : operands[i].needsNoData;
}

void Operands::findVariable(size_t i) {
  const Section &section = sections[i];
  HostRange whole = coverOf(section);
  operands[i].needsNoData = whole.size == 0;
  if (whole.size == 0)
    return;
  std::optional<Presence> part = device.data().presenceOf(whole);
  if (!part || part->range.contains(whole))
    return hold(i, whole, true);
  if (section.has(Flag::Listed) && !part->hasStrayPart)
    return holdPart(i, *part);
  if (usesKnownMembers(parameters[i]) || !isUsed(parameters[i]))
    return holdPart(i, *part);
  // It is enough that what the region touches is there.
  std::optional<HostRange> extent = extentOf(i);
  if (extent && extent->size > 0)
    return hold(i, *extent, true);
  if (extent || section.has(Flag::Listed) || section.has(Flag::MustBePresent))
    return holdPart(i, *part);
  hold(i, whole, true);
}

void Operands::findTarget(size_t i) {
  const Section &section = sections[i];
  for (size_t item = 0; item < clauses.items.size(); ++item) {
    HostRange range = clauses.items[item].range;
    if (!range.contains({section.object, 1}) || isInferred(item))
      continue;
    if (device.data().overlaps(range))
      checkSection(i, range);
    else if (std::optional<HostRange> extent = extentOf(i);
             extent && extent->size > 0 && !range.contains(*extent))
      break;
    operands[i].item = item;
    return;
  }
  std::optional<Presence> part = device.data().presenceOf({section.object, 0});
  if (part && section.has(Flag::Listed) && !part->hasStrayPart)
    return holdPart(i, *part);
  if (!part && device.memory().find(section.object))
    return;
  std::optional<HostRange> extent = extentOf(i);
  operands[i].needsNoData = extent && extent->size == 0;
  if (extent && extent->size > 0) {
    hold(i, *extent, true);
    operands[i].isInferred = true;
  } else if (part) {
    holdPart(i, *part);
  } else if (addHolderOfPointers(parameters[i], section.object, clauses.items, clauses.attachments,
                                 device.data())) {
    HostRange holder = clauses.items.back().range;
    clauses.items.pop_back();
    hold(i, holder, true);
  }
}

bool Operands::isInferred(size_t item) const {
  return std::ranges::any_of(
      operands, [&](const Operand &each) { return each.isInferred && each.item == item; });
}

std::optional<uintptr_t> Operands::globalOf(const image::Parameter &parameter) const {
  if (parameter.symbol.empty() || !parameter.type.isPointer || isHeap(parameter))
    return std::nullopt;
  return addressOf(region.object->addressOf(parameter.symbol));
}

/// A scop has no clause with which to make up for it. Data that another construct has put on the
/// device must be used there.
std::optional<std::string> Operands::findUnknownData() const {
  if (std::ranges::any_of(clauses.items,
                          [&](const DataItem &item) { return device.data().overlaps(item.range); }))
    return std::nullopt;
  for (size_t i = 0; i < sections.size(); ++i)
    if (isTranslated(sections[i]) && isUsed(parameters[i]) && !operands[i].item &&
        !operands[i].needsNoData && !device.memory().find(sections[i].object))
      return concat("it is not known how much of '", sections[i].name, "' it uses");
  for (const image::Parameter &parameter : parameters) {
    if (parameter.holdsPointers && parameter.writes)
      return concat("it may store addresses in '", parameter.name, "'");
    if (std::optional<uintptr_t> global = globalOf(parameter);
        global && !device.data().find(*global))
      return concat("a function that it calls uses '", parameter.name, "'");
  }
  if (followsPointers(region))
    return "it follows pointers that are stored in its data";
  return std::nullopt;
}

/// A pointer of unknown extent may still point into what another parameter has brought.
void Operands::findAlias(size_t i) {
  uintptr_t pointer = sections[i].object;
  auto found = std::ranges::find_if(clauses.items, [&](const DataItem &item) {
    return item.range.contains({pointer, 1}) || item.base == pointer;
  });
  if (found == clauses.items.end())
    return;
  if (size_t item = found - clauses.items.begin();
      !isInferred(item) || operands[i].needsNoData || !isUsed(parameters[i]))
    operands[i].item = item;
  else
    throw Error(concat("'", sections[i].name, "' points into '", found->name, "', of which only a ",
                       "part may be on the device; add copy(", sections[i].name, "[0:length])"));
}

void Operands::hold(size_t i, HostRange range, bool isCopied) {
  const Section &section = sections[i];
  operands[i].item = clauses.items.size();
  clauses.items.push_back({.range = range,
                           .base = section.object,
                           .name = section.name,
                           .copyIn = isCopied,
                           .copyOut = isCopied,
                           .mustBePresent = isCopied && section.has(Flag::MustBePresent),
                           .structured = true,
                           .mayBeAbsent = section.has(Flag::MayBeAbsent),
                           .elementBytes = section.dimensions.empty() ? 1 : section.bytes});
}

/// The count keeps another thread from removing the data during the run.
void Operands::holdPart(size_t i, const Presence &part) {
  const Section &section = sections[i];
  if (usesKnownMembers(parameters[i]))
    for (const image::MemberUse &member : parameters[i].members)
      if (HostRange used{section.object + member.offset, member.size};
          used.size > 0 && !part.range.overlaps(used) && !device.data().overlaps(used))
        throw absentMembers(section);
  if (section.has(Flag::Listed))
    checkSection(i, part.range);
  else if (part.hasStrayPart && isUsed(parameters[i]) && !usesKnownMembers(parameters[i]))
    runtime.warnOnce(order.site, concat("the region at line ", order.site.line,
                                        " reaches only one of the parts of '", section.name,
                                        "' that are on the device; name it in a present clause"));
  hold(i, part.range, !section.has(Flag::Listed));
}

/// The region may never go that far, so this cannot be an error.
void Operands::checkSection(size_t i, HostRange section) {
  if (hasLateValues())
    return;
  std::optional<HostRange> extent = extentOf(i);
  if (!extent || extent->size == 0 || section.contains(*extent) || device.data().sharesMemory())
    return;
  if (std::optional<Presence> part = device.data().presenceOf(section);
      part && part->range.contains(*extent))
    return;
  runtime.warnOnce(order.site, concat("the region at line ", order.site.line, " may use more of '",
                                      sections[i].name,
                                      "' than is on the device; check the section in its clause"));
}

/// Only data that the construct itself makes present is affected, for no other moves. What
/// attached pointers lead to is left to DataEnvironment.
void Operands::dropIdleTransfers() {
  if (hasCaptures)
    return;
  std::vector<DataItem> &items = clauses.items;
  // Sections of one array share an allocation, so a pointer into one reaches them all.
  auto reaches = [&](size_t i, const DataItem &item) {
    if (i >= operands.size()) {
      uintptr_t global = addressOf(region.object->addressOf(parameters[i].symbol));
      return item.base == global || item.range.contains({global, 1});
    }
    if (!operands[i].item)
      return item.range.contains({sections[i].object, 0});
    const DataItem &own = items[*operands[i].item];
    return own.base == item.base || own.range.overlaps(item.range) ||
           (own.block != 0 && own.block == item.block);
  };
  for (DataItem &item : items) {
    item.isOnlyRead = !item.zero;
    for (size_t i = 0; i < parameters.size() && item.isOnlyRead; ++i)
      item.isOnlyRead = !parameters[i].writes || !reaches(i, item);
  }

  for (size_t i = 0; i < operands.size(); ++i) {
    if (!parameters[i].fillsExtent || !operands[i].item)
      continue;
    DataItem &item = items[*operands[i].item];
    if (!item.copyIn || item.always || device.data().overlaps(item.range) ||
        followsPointers(region))
      continue;
    bool isAlone = true;
    for (size_t other = 0; other < parameters.size(); ++other)
      isAlone &= other == i || !isUsed(parameters[other]) || !reaches(other, item);
    if (std::optional<HostRange> extent = isAlone ? extentOf(i) : std::nullopt)
      item.copyIn = !extent->contains(item.range);
  }
}

/// Two pointers may lead to the same bytes.
void Operands::dropRepeatedTransfers() {
  for (const Operand &operand : operands | std::views::filter(&Operand::isInferred))
    for (const Operand &other : operands) {
      if (!other.isInferred || operand.item == other.item)
        continue;
      DataItem &part = clauses.items[operand.item.value()];
      const DataItem &whole = clauses.items[other.item.value()];
      if (whole.range.contains(part.range)) {
        part.copyIn &= !whole.copyIn;
        part.copyOut &= !whole.copyOut || whole.isOnlyRead;
      }
    }
}

/// Whether the region may write these bytes through a parameter.
bool Operands::mayWrite(size_t i, HostRange range) {
  if (i >= sections.size())
    return unknownData && parameters[i].writes && globalOf(parameters[i]) == range.begin;
  if (!parameters[i].writes || !isTranslated(sections[i]))
    return false;
  if (!operands[i].item)
    return unknownData && range.contains({sections[i].object, 1});
  HostRange held = clauses.items[*operands[i].item].range;
  if (std::optional<Presence> part = device.data().presenceOf(held))
    held = hull(held, part->range);
  if (!held.overlaps(range))
    return false;
  if (usesKnownMembers(parameters[i]))
    return std::ranges::any_of(parameters[i].members, [&](const image::MemberUse &member) {
      return member.writes && range.overlaps({sections[i].object + member.offset, member.size});
    });
  std::optional<HostRange> extent = extentOf(i);
  return !extent || extent->overlaps(range);
}

std::optional<std::string> Operands::findObstacle() {
  bool isScop = region.region().isScop;
  if (isScop && std::ranges::any_of(parameters, isHeap))
    return "it allocates memory or uses a 'static' variable of a function, and the device's would "
           "not be the host's";
  if (unknownData && !device.info().reachesHostMemory)
    return unknownData;
  for (const Section &scalar : sections) {
    HostRange variable{scalar.origin, scalar.tag == Tag::CurrentValue ? scalar.bytes : 0};
    if (isScop && scalar.tag == Tag::Pointer && scalar.holder != 0)
      variable = {scalar.holder, sizeof(void *)};
    for (size_t i = 0; i < parameters.size() && variable.size > 0; ++i)
      if (mayWrite(i, variable))
        return concat("it may change '", scalar.name, "' through ",
                      i < sections.size() ? concat("'", sections[i].name, "'") : "a function",
                      "; if it does not, copy '", scalar.name, "' to a local variable first");
  }
  return std::nullopt;
}

DevicePointer Operands::withoutItem(size_t i) {
  const Section &section = sections[i];
  uintptr_t pointer = section.object;
  if (std::optional<Allocation> allocation = device.memory().find(pointer))
    return {pointer, *allocation};
  if (section.tag == Tag::DevicePointer && pointer != 0 && isUsed(parameters[i]) &&
      !device.info().followsPointers)
    throw Error(
        concat("'", section.name, "' is in deviceptr, but does not point to device memory"));
  if (!isTranslated(section) || section.has(Flag::MayBeAbsent) || unknownData)
    return {pointer};
  bool needsData =
      isUsed(parameters[i]) && !operands[i].needsNoData && !device.data().sharesMemory();
  if (std::optional<DevicePointer> end = device.data().follow(pointer)) {
    if (needsData)
      runtime.warnOnce(order.site, concat("at line ", order.site.line, ", '", section.name,
                                          "' is taken as the end of the data before it; if the "
                                          "region goes through it, add copy(",
                                          section.name, "[0:length])"));
    return *end;
  }
  if (needsData && region.region().isScop)
    throw Error(concat("it is not known how much of '", section.name, "' this scop uses, and its ",
                       "other data is on the device; map '", section.name, "' as well"));
  if (needsData)
    throw Error(concat("the region uses '", section.name,
                       "', but what it points to is not on the device; add ",
                       parameters[i].writes ? "copy(" : "copyin(", section.name, "[0:length])"));
  return {pointer};
}

void Operands::passTo(RegionCall &call, std::span<const std::optional<DevicePointer>> bases) {
  if (unknownData)
    call.useHostMemory();
  for (size_t i = 0; i < sections.size(); ++i) {
    const Section &section = sections[i];
    const Operand &operand = operands[i];
    if (operand.lateValue) {
      call.passLater(operand.lateValue);
    } else if (isNumber(section)) {
      if (parameters[i].type.isPointer)
        numbers[i].allocation = device.memory().find(numbers[i].address).value_or(Allocation{});
      call.pass(numbers[i]);
    } else if (section.tag == Tag::Copied) {
      call.passCopy(coverOf(section), section.object, section.name, true);
    } else if (!operand.item) {
      call.pass(withoutItem(i));
    } else if (const std::optional<DevicePointer> &base = bases[*operand.item]) {
      call.pass(
          {base->address + (section.object - clauses.items[*operand.item].base), base->allocation},
          section.object);
      checkSectionsAreTogether(i, bases);
    } else {
      call.pass({section.object});
    }
  }
}

/// The kernel has one pointer for all the sections of an array.
void Operands::checkSectionsAreTogether(size_t i,
                                        std::span<const std::optional<DevicePointer>> bases) const {
  const DataItem &own = clauses.items[*operands[i].item];
  for (const Named &named : clauses.named)
    if (named.object == own.base && named.range.size > 0 && bases[named.item] &&
        bases[named.item]->address != bases[*operands[i].item]->address)
      throw Error(concat("'", clauses.items[named.item].name, "' and '", own.name,
                         "' are apart on the device, so one region cannot use both; map them in "
                         "one construct from the start"));
}

} // namespace aclang::oclrt::openacc
