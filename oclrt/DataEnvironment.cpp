#include "oclrt/DataEnvironment.h"

#include "oclrt/HostMemory.h"

#include <algorithm>
#include <bit>
#include <cstring>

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
  if (mapping == nullptr && item.mustBePresent && sharing != Sharing::Unified &&
      (item.range.size > 0 || table.pointedTo(item.range.begin) == nullptr))
    throw Error(concat("'", item.name, "' must be present, but is not on the device"));
  if (mapping == nullptr || mapping->host.contains(item.range) ||
      (item.implicit && item.range.contains(mapping->host)))
    return mapping;
  if (mapping->isAlias() && sharing == Sharing::Unified)
    return mapping;
  throw Error(concat("'", item.name, "' is only partly on the device\n", mapping->site, ": note: '",
                     mapping->name,
                     "' was mapped here; map the whole range there, or unmap it first"));
}

/// The mapping is an alias until `allocate` gives it memory.
Mapping &DataEnvironment::insert(const DataItem &item, const Site &site) {
  return table.insert({.host = item.range,
                       .hostBase = item.base,
                       .device = item.range.begin,
                       .name = std::string(item.name),
                       .site = site.str()});
}

/// The sections are in order, and keep their distances, so that one pointer reaches them all.
void DataEnvironment::allocate(std::span<Mapping *const> sections) {
  uintptr_t begin = sections.front()->host.begin / widestAlignment * widestAlignment;
  Allocation allocation;
  try {
    allocation = memory.allocate(sections.back()->host.end() - begin);
  } catch (const Error &error) {
    if (sections.size() == 1)
      throw Error(concat("cannot map '", sections.front()->name, "': ", error.what()));
    for (size_t i = 0; i < sections.size(); ++i)
      allocate(sections.subspan(i, 1));
    return;
  }
  auto ownership = std::make_shared<const DeviceAddress>(allocation.address);
  for (Mapping *section : sections) {
    section->allocation = allocation;
    section->ownership = ownership;
    section->device = allocation.address + (section->host.begin - begin);
  }
}

/// `close` is a hint, which gives way if kernels would reach the data through the host's pointer.
bool DataEnvironment::staysOnHost(const DataItem &item, std::span<const DataItem> others,
                                  std::span<const Attachment> attachments) {
  if (!sharesMemory() || !item.close)
    return sharesMemory();
  return std::ranges::any_of(attachments, [&](const Attachment &attachment) {
    HostRange pointer{attachment.pointer, sizeof(void *)};
    const Mapping *holder = table.containing(pointer);
    auto holdsIt = [&](const DataItem &other) {
      return !other.close && other.range.contains(pointer);
    };
    return item.range.contains({attachment.target, 1}) &&
           ((holder != nullptr && holder->isAlias()) || std::ranges::any_of(others, holdsIt));
  });
}

std::vector<Mapping *> DataEnvironment::createAll(std::vector<DataItem> items,
                                                  std::span<const Attachment> attachments,
                                                  const Site &site) {
  // Items that overlap become one mapping, named after the largest of those that come first.
  std::ranges::sort(items, {}, [](const DataItem &item) {
    return std::pair(item.range.begin, ~item.range.size);
  });
  std::vector<DataItem> merged;
  for (const DataItem &item : items) {
    if (merged.empty() || item.range.begin >= merged.back().range.end())
      merged.push_back(item);
    HostRange &range = merged.back().range;
    range.size = std::max(range.end(), item.range.end()) - range.begin;
    merged.back().close |= item.close;
  }
  std::vector<bool> isAlias;
  isAlias.reserve(merged.size());
  for (const DataItem &item : merged)
    isAlias.push_back(staysOnHost(item, merged, attachments));

  std::vector<Mapping *> created;
  std::map<uintptr_t, std::vector<Mapping *>> sectionsByBase;
  for (size_t i = 0; i < merged.size(); ++i) {
    created.push_back(&insert(merged[i], site));
    if (!isAlias[i])
      sectionsByBase[merged[i].base].push_back(created.back());
  }
  for (const auto &[base, sections] : sectionsByBase)
    allocate(sections);
  sortUnique(created);
  return created;
}

void DataEnvironment::remove(const Mapping &mapping) {
  for (uintptr_t pointer : mapping.waitingPointers)
    if (auto entry = waiting.find(pointer);
        entry != waiting.end() && mapping.host.contains({entry->second.attachment.target, 0}))
      waiting.erase(entry);
  if (mapping.ownership.use_count() == 1)
    memory.free(*mapping.ownership);
  table.erase(mapping);
}

bool DataEnvironment::isCurrent(const AttachedPointer &pointer) {
  const Mapping *target = table.pointedTo(pointer.target);
  return target != nullptr && target->translate(pointer.target) == pointer.targetOnDevice;
}

void DataEnvironment::copy(Mapping &mapping, const DataItem &item, bool toDevice,
                           const Site &site) {
  uintptr_t next = std::max(item.range.begin, mapping.host.begin);
  uintptr_t end = std::min(item.range.end(), mapping.host.end());
  // Clang maps a constant table both ways, like any array. Writing it back would fault.
  if (next >= end || (!toDevice && isConstantData(next)))
    return;
  profile.noteTransfer(site, item.name, end - next, toDevice);
  if (mapping.isAlias())
    return;
  auto copyUpTo = [&](uintptr_t stop) {
    if (stop <= next)
      return;
    const Buffer &buffer = mapping.allocation.buffer;
    if (toDevice)
      backend.write(buffer, mapping.translate(next), hostPointer(next), stop - next);
    else
      backend.read(buffer, mapping.translate(next), hostPointer(next), stop - next);
  };
  // An attached pointer keeps a different value on each side, until its target has gone and the
  // host sends a new one.
  for (auto slot = mapping.attachments.lower_bound(next);
       slot != mapping.attachments.end() && slot->first < end;) {
    if (toDevice && !isCurrent(slot->second)) {
      slot = mapping.attachments.erase(slot);
      continue;
    }
    copyUpTo(slot->first);
    next = slot++->first + sizeof(void *);
  }
  copyUpTo(end);
}

void DataEnvironment::attach(const Attachment &attachment, std::span<Mapping *const> created) {
  Mapping *holder = table.containing({attachment.pointer, sizeof(void *)});
  Mapping *target = table.pointedTo(attachment.target);
  if (target == nullptr)
    return;
  if (holder != nullptr && holder->isAlias() && !target->isAlias())
    throw Error(concat("'", target->name, "' is mapped 'close', but kernels reach it through '",
                       holder->name, "', which is not; map both 'close', or neither"));
  if (target->isAlias() && (holder == nullptr || holder->isAlias()))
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
  // Attaching a pointer that leads nowhere on the device cannot hurt.
  if (auto old = holder->attachments.find(attachment.pointer);
      !isNew && !attachment.always && old != holder->attachments.end() && isCurrent(old->second))
    return;
  holder->attachments[attachment.pointer] = {attachment.target,
                                             target->translate(attachment.target)};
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
  std::scoped_lock lock(mutex);
  std::vector<Mapping *> mappings(items.size());
  std::vector<DataItem> missing;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].range.size == 0)
      continue;
    mappings[i] = lookUp(items[i]);
    if (mappings[i] == nullptr)
      missing.push_back(items[i]);
  }
  std::vector<Mapping *> created = createAll(std::move(missing), attachments, site);

  std::vector<Mapping *> structured;
  std::vector<Mapping *> dynamic;
  dynamic.reserve(items.size());
  std::vector<std::optional<DevicePointer>> bases(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const DataItem &item = items[i];
    Mapping *mapping = mappings[i] != nullptr ? mappings[i] : lookUp(item);
    if (mapping != nullptr && !item.isQuery) {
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
  mappings.reserve(items.size());
  dynamic.reserve(items.size());
  for (const DataItem &item : items)
    if (Mapping *mapping = mappings.emplace_back(item.isQuery ? nullptr : lookUp(item))) {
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
    if (Mapping *mapping = item.copyIn || item.copyOut ? lookUp(item) : nullptr)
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

std::optional<DevicePointer> DataEnvironment::sectionOf(uintptr_t base) {
  std::scoped_lock lock(mutex);
  Mapping *mapping = table.pointedTo(base);
  if (mapping == nullptr || mapping->hostBase != base)
    return std::nullopt;
  return DevicePointer{mapping->translate(base), mapping->allocation};
}

std::optional<std::string> DataEnvironment::siteOfStrayPart(uintptr_t base) {
  std::scoped_lock lock(mutex);
  const Mapping *reached = table.pointedTo(base);
  const Mapping *stray =
      reached != nullptr && reached->hostBase == base ? table.strayPartOf(*reached) : nullptr;
  return stray != nullptr ? std::optional(stray->site) : std::nullopt;
}

void DataEnvironment::redirect(uintptr_t pointer, DeviceAddress value) {
  std::scoped_lock lock(mutex);
  if (Mapping *holder = table.containing({pointer, sizeof value});
      holder != nullptr && !holder->isAlias()) {
    holder->attachments[pointer] = {pointerAt(pointer), value};
    backend.write(holder->allocation.buffer, holder->translate(pointer), &value, sizeof value);
  }
}

void DataEnvironment::makeResident(HostRange range, std::string_view name,
                                   std::string_view contents) {
  std::scoped_lock lock(mutex);
  if (table.overlapping(range) != nullptr)
    return;
  Mapping &mapping = *createAll({{.range = range, .base = range.begin, .name = name}}, {}, {})[0];
  mapping.counts.permanent = true;
  if (mapping.isAlias())
    return;
  std::string zeros(contents.empty() ? range.size : 0, '\0');
  backend.write(mapping.allocation.buffer, mapping.device,
                contents.empty() ? zeros.data() : contents.data(), range.size);
}

void DataEnvironment::attachInitialPointers(uintptr_t global, std::string_view contents) {
  // Types are not known here. But above this, only an address can equal a global's random address.
  constexpr uintptr_t lowestRandomAddress = uintptr_t{1} << 32;
  std::scoped_lock lock(mutex);
  Mapping *holder = table.containing({global, contents.size()});
  if (holder == nullptr || holder->isAlias())
    return;
  for (size_t at = -global % sizeof(void *); at + sizeof(void *) <= contents.size();
       at += sizeof(void *)) {
    uintptr_t value = pointerAt(reinterpret_cast<uintptr_t>(&contents[at]));
    const Mapping *target = value >= lowestRandomAddress ? table.pointedTo(value) : nullptr;
    if (target == nullptr || !target->counts.permanent)
      continue;
    DeviceAddress address = target->translate(value);
    holder->attachments[global + at] = {value, address};
    backend.write(holder->allocation.buffer, holder->translate(global + at), &address,
                  sizeof address);
  }
}

bool DataEnvironment::associate(HostRange range, DevicePointer device) {
  std::scoped_lock lock(mutex);
  if (const Mapping *present = table.overlapping(range))
    return present->host.begin == range.begin && present->device == device.address;
  table.insert({.host = range,
                .hostBase = range.begin,
                .device = device.address,
                .allocation = device.allocation,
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
