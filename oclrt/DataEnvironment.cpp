#include "oclrt/DataEnvironment.h"

#include "oclrt/HostMemory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace aclang::oclrt {
namespace {

/// A range that starts inside a struct keeps its place relative to this alignment.
constexpr uint64_t widestAlignment = 16;

void *hostPointer(uintptr_t address) { return std::bit_cast<void *>(address); }

uintptr_t pointerAt(uintptr_t address) {
  uintptr_t value = 0;
  std::memcpy(&value, hostPointer(address), sizeof value);
  return value;
}

void sortUnique(std::vector<Mapping *> &mappings) {
  std::ranges::sort(mappings);
  mappings.erase(std::ranges::unique(mappings).begin(), mappings.end());
}

} // namespace

Mapping *DataEnvironment::lookUp(const DataItem &item) {
  Mapping *mapping = table.overlapping({item.range.begin, std::max<uint64_t>(item.range.size, 1)});
  if (mapping == nullptr && item.mustBePresent &&
      (item.range.size > 0 || table.pointedTo(item.range.begin) == nullptr))
    throw Error(concat("'", item.name, "' must be present, but is not on the device"));
  if (mapping == nullptr || mapping->host.contains(item.range) ||
      (item.implicit && item.range.contains(mapping->host)))
    return mapping;
  throw Error(concat("'", item.name, "' is only partly on the device\n", mapping->site, ": note: '",
                     mapping->name,
                     "' was mapped here; map the whole range there, or unmap it first"));
}

Mapping &DataEnvironment::create(const DataItem &item, const Site &site) {
  uint64_t padding = item.range.begin % widestAlignment;
  Mapping mapping{.host = item.range, .hostBase = item.base};
  try {
    mapping.allocation = memory.allocate(padding + item.range.size);
  } catch (const Error &error) {
    throw Error(concat("cannot map '", item.name, "': ", error.what()));
  }
  mapping.device = mapping.allocation.address + padding;
  mapping.name = item.name;
  mapping.site = site.str();
  return table.insert(std::move(mapping));
}

void DataEnvironment::remove(const Mapping &mapping) {
  for (uintptr_t pointer : mapping.waitingPointers)
    if (auto entry = waiting.find(pointer);
        entry != waiting.end() && mapping.host.contains({entry->second.attachment.target, 0}))
      waiting.erase(entry);
  if (mapping.ownsAllocation)
    memory.free(mapping.allocation.address);
  table.erase(mapping);
}

void DataEnvironment::copy(Mapping &mapping, const DataItem &item, bool toDevice,
                           const Site &site) {
  uintptr_t next = std::max(item.range.begin, mapping.host.begin);
  uintptr_t end = std::min(item.range.end(), mapping.host.end());
  // Clang maps a constant table both ways, like any array. Writing it back would fault.
  if (next >= end || (!toDevice && isConstantData(next)))
    return;
  profile.noteTransfer(site, item.name, end - next, toDevice);
  auto copyUpTo = [&](uintptr_t stop) {
    if (stop <= next)
      return;
    const Buffer &buffer = mapping.allocation.buffer;
    if (toDevice)
      backend.write(buffer, mapping.translate(next), hostPointer(next), stop - next);
    else
      backend.read(buffer, mapping.translate(next), hostPointer(next), stop - next);
  };
  // An attached pointer keeps a different value on each side.
  for (auto slot = mapping.attachments.lower_bound(next);
       slot != mapping.attachments.end() && slot->first < end; ++slot) {
    copyUpTo(slot->first);
    next = slot->first + sizeof(void *);
  }
  copyUpTo(end);
}

void DataEnvironment::attach(const Attachment &attachment, std::span<Mapping *const> created) {
  Mapping *holder = table.containing({attachment.pointer, sizeof(void *)});
  Mapping *target = table.pointedTo(attachment.target);
  if (target == nullptr)
    return;
  uintptr_t value = pointerAt(attachment.pointer);
  if (holder == nullptr) {
    waiting[attachment.pointer] = {attachment, value};
    target->waitingPointers.insert(attachment.pointer);
    return;
  }
  DeviceAddress address = target->translate(value);
  bool isNew =
      std::ranges::binary_search(created, holder) || std::ranges::binary_search(created, target);
  // Attaching a pointer for the first time cannot hurt: its host value is useless on the device.
  if (!isNew && !attachment.always && holder->attachments.contains(attachment.pointer))
    return;
  holder->attachments[attachment.pointer] = address;
  backend.write(holder->allocation.buffer, holder->translate(attachment.pointer), &address,
                sizeof address);
}

/// Programs map a struct's arrays first and the struct later, often implicitly, and expect it to
/// work.
void DataEnvironment::attachWaitingPointers(const Mapping &holder) {
  for (auto entry = waiting.lower_bound(holder.host.begin);
       entry != waiting.end() && holder.host.contains({entry->first, sizeof(void *)}); ++entry)
    if (pointerAt(entry->first) == entry->second.value)
      attach(entry->second.attachment, {});
}

bool DataEnvironment::overlaps(HostRange range) {
  std::scoped_lock lock(mutex);
  return table.overlapping(range) != nullptr;
}

std::vector<uintptr_t> DataEnvironment::waitingPointersIn(HostRange range) {
  std::scoped_lock lock(mutex);
  std::vector<uintptr_t> pointers;
  for (auto entry = waiting.lower_bound(range.begin);
       entry != waiting.end() && entry->first < range.end(); ++entry)
    if (pointerAt(entry->first) == entry->second.value)
      pointers.push_back(entry->first);
  return pointers;
}

std::vector<std::optional<DevicePointer>>
DataEnvironment::enter(std::span<const DataItem> items, std::span<const Attachment> attachments,
                       const Site &site) {
  // Largest first, so that a part finds the whole that the same construct maps.
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(~items[i].range.size, i); });

  std::scoped_lock lock(mutex);
  std::vector<Mapping *> mappings(items.size());
  std::vector<Mapping *> created;
  for (size_t i : order) {
    mappings[i] = lookUp(items[i]);
    if (mappings[i] == nullptr && items[i].range.size > 0)
      mappings[i] = created.emplace_back(&create(items[i], site));
  }
  sortUnique(created);

  std::vector<Mapping *> structured;
  std::vector<Mapping *> dynamic;
  std::vector<std::optional<DevicePointer>> bases(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const DataItem &item = items[i];
    Mapping *mapping = mappings[i];
    if (mapping != nullptr) {
      (item.structured ? structured : dynamic).push_back(mapping);
      if (item.copyIn && (item.always || std::ranges::binary_search(created, mapping)))
        copy(*mapping, item, true, site);
    } else {
      mapping = table.pointedTo(item.range.begin);
    }
    if (mapping != nullptr)
      bases[i] = DevicePointer{mapping->translate(item.base), mapping->allocation};
  }
  sortUnique(structured);
  sortUnique(dynamic);
  for (Mapping *mapping : structured)
    ++mapping->counts.structured;
  for (Mapping *mapping : dynamic)
    ++mapping->counts.dynamic;
  for (const Mapping *mapping : created)
    attachWaitingPointers(*mapping);
  for (const Attachment &attachment : attachments)
    attach(attachment, created);
  return bases;
}

void DataEnvironment::exit(std::span<const DataItem> items, const Site &site) {
  std::scoped_lock lock(mutex);
  std::vector<Mapping *> mappings;
  std::vector<Mapping *> structured;
  std::vector<Mapping *> dynamic;
  for (const DataItem &item : items)
    if (Mapping *mapping = mappings.emplace_back(lookUp(item))) {
      (item.structured ? structured : dynamic).push_back(mapping);
      if (item.finalize)
        mapping->counts.dynamic = 0;
    }
  sortUnique(structured);
  sortUnique(dynamic);
  for (Mapping *mapping : structured)
    mapping->counts.structured -= mapping->counts.structured > 0 ? 1 : 0;
  for (Mapping *mapping : dynamic)
    mapping->counts.dynamic -= mapping->counts.dynamic > 0 ? 1 : 0;

  for (size_t i = 0; i < items.size(); ++i)
    if (mappings[i] != nullptr && items[i].copyOut &&
        (items[i].always || !mappings[i]->counts.isLive()))
      copy(*mappings[i], items[i], false, site);
  sortUnique(mappings);
  for (Mapping *mapping : mappings)
    if (mapping != nullptr && !mapping->counts.isLive())
      remove(*mapping);
}

void DataEnvironment::update(std::span<const DataItem> items, const Site &site) {
  std::scoped_lock lock(mutex);
  for (const DataItem &item : items)
    if (Mapping *mapping = lookUp(item); mapping != nullptr && (item.copyIn || item.copyOut))
      copy(*mapping, item, item.copyIn, site);
}

std::optional<DevicePointer> DataEnvironment::find(uintptr_t address) {
  std::scoped_lock lock(mutex);
  Mapping *mapping = table.overlapping({address, 1});
  if (mapping == nullptr)
    return std::nullopt;
  return DevicePointer{mapping->translate(address), mapping->allocation};
}

std::optional<DevicePointer> DataEnvironment::follow(uintptr_t pointer) {
  std::scoped_lock lock(mutex);
  Mapping *mapping = table.pointedTo(pointer);
  if (mapping == nullptr)
    return std::nullopt;
  return DevicePointer{mapping->translate(pointer), mapping->allocation};
}

void DataEnvironment::redirect(uintptr_t pointer, DeviceAddress value) {
  std::scoped_lock lock(mutex);
  if (Mapping *holder = table.containing({pointer, sizeof value})) {
    holder->attachments[pointer] = value;
    backend.write(holder->allocation.buffer, holder->translate(pointer), &value, sizeof value);
  }
}

void DataEnvironment::makeResident(HostRange range, std::string_view name,
                                   std::string_view contents) {
  std::scoped_lock lock(mutex);
  if (table.overlapping(range) != nullptr)
    return;
  Mapping &mapping = create({.range = range, .base = range.begin, .name = name}, {});
  mapping.counts.permanent = true;
  std::string zeros(contents.empty() ? range.size : 0, '\0');
  backend.write(mapping.allocation.buffer, mapping.device,
                contents.empty() ? zeros.data() : contents.data(), range.size);
}

bool DataEnvironment::associate(HostRange range, DevicePointer device) {
  std::scoped_lock lock(mutex);
  if (const Mapping *present = table.overlapping(range))
    return present->host.begin == range.begin && present->device == device.address;
  table.insert({.host = range,
                .hostBase = range.begin,
                .device = device.address,
                .allocation = device.allocation,
                .ownsAllocation = false,
                .counts = {.permanent = true},
                .name = "associated memory",
                .site = Site().str()});
  return true;
}

bool DataEnvironment::forget(uintptr_t address) {
  std::scoped_lock lock(mutex);
  const Mapping *mapping = table.overlapping({address, 1});
  if (mapping == nullptr || mapping->host.begin != address || !mapping->counts.permanent)
    return false;
  remove(*mapping);
  return true;
}

} // namespace aclang::oclrt
