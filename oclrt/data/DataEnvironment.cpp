#include "oclrt/data/DataEnvironment.h"

#include "oclrt/HostMemory.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace aclang::oclrt {
namespace {

/// A range that starts inside a struct keeps its place relative to this alignment.
constexpr uint64_t widestAlignment = 16;

void *hostPointer(uintptr_t address) { return std::bit_cast<void *>(address); }

void sortUnique(std::vector<Mapping *> &mappings) {
  std::ranges::sort(mappings);
  mappings.erase(std::ranges::unique(mappings).begin(), mappings.end());
}

/// As in ": it needs elements [0:100], and [0:50] are there".
std::string compareRanges(const DataItem &item, HostRange present) {
  auto unit = static_cast<int64_t>(item.elementBytes);
  if (unit == 0)
    return "";
  auto offsetOf = [&](HostRange range) { return static_cast<int64_t>(range.begin - item.base); };
  for (HostRange range : {item.range, present})
    if (offsetOf(range) % unit != 0 || range.size % unit != 0)
      unit = 1;
  auto text = [&](HostRange range) {
    return concat("[", offsetOf(range) / unit, ":", range.size / unit, "]");
  };
  return concat(": it needs ", unit == 1 ? "bytes " : "elements ", text(item.range), ", and ",
                text(present), " are there");
}

std::string noteAbout(const Mapping &mapping) {
  return concat("\n", mapping.site, ": note: '", mapping.name,
                "' was mapped here; map the whole range there, or unmap it first");
}

} // namespace

Mapping *DataEnvironment::lookUp(const DataItem &item) {
  Mapping *mapping = table.overlapping({item.range.begin, std::max<uint64_t>(item.range.size, 1)});
  if (mapping == nullptr && item.mustBePresent && sharing != Sharing::Unified &&
      (item.range.size > 0 || table.pointedTo(item.range.begin) == nullptr)) {
    const Mapping *other = table.reachedBy(item.base);
    throw Error(
        concat("'", item.name, "' must be present, but is not on the device",
               other != nullptr ? compareRanges(item, other->host) + noteAbout(*other) : ""));
  }
  if (mapping == nullptr || mapping->host.contains(item.range) ||
      (item.implicit && item.range.contains(mapping->host)))
    return mapping;
  if (mapping->isAlias() && sharing == Sharing::Unified)
    return mapping;
  throw Error(concat("'", item.name, "' is only partly on the device",
                     compareRanges(item, mapping->host), noteAbout(*mapping)));
}

/// The mapping is an alias until `allocate` gives it memory.
Mapping &DataEnvironment::insert(const DataItem &item, const Site &site) {
  return table.insert({.host = item.range,
                       .hostBase = item.base,
                       .device = item.range.begin,
                       .name = std::string(item.name),
                       .site = site.str(),
                       .isPointer = item.isPointer,
                       .endsAtShutdown = item.endsAtShutdown});
}

/// The sections are in order, and keep their distances, so that one pointer reaches them all.
void DataEnvironment::allocate(std::span<Mapping *const> sections) {
  uintptr_t begin = sections.front()->host.begin / widestAlignment * widestAlignment;
  Allocation allocation;
  try {
    allocation = memory.allocateOrSpill(sections.back()->host.end() - begin);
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
  if (observer != nullptr)
    observer->hasMapped(sections);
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
    merged.back().copyOut &= item.copyOut;
    merged.back().lendableFor = std::min(merged.back().lendableFor, item.lendableFor);
  }
  std::vector<bool> isAlias;
  isAlias.reserve(merged.size());
  for (const DataItem &item : merged)
    isAlias.push_back(staysOnHost(item, merged, attachments));

  std::vector<Mapping *> created;
  std::map<uintptr_t, std::vector<Mapping *>> sectionsByBase;
  std::map<uintptr_t, Loan> loans;
  for (size_t i = 0; i < merged.size(); ++i) {
    created.push_back(&insert(merged[i], site));
    uintptr_t base = merged[i].block != 0 ? merged[i].block : merged[i].base;
    if (!isAlias[i])
      sectionsByBase[base].push_back(created.back());
    Loan &loan = loans.try_emplace(base, Loan{Term::Construct, std::this_thread::get_id(), true})
                     .first->second;
    loan.term = std::min(loan.term, merged[i].lendableFor);
    loan.mayBeWritten &= merged[i].copyOut;
  }
  // Clang asks to attach every pointer with a section, but few are themselves on the device.
  bool attaches = std::ranges::any_of(attachments, [&](const Attachment &each) {
    return table.containing({each.pointer, sizeof(void *)}) != nullptr;
  });
  for (const auto &[base, sections] : sectionsByBase)
    attaches || observer != nullptr || loans[base].term == Term::Never
        ? allocate(sections)
        : lend(sections, loans[base]);
  sortUnique(created);
  return created;
}

void DataEnvironment::remove(const Mapping &mapping) {
  for (uintptr_t pointer : mapping.waitingPointers)
    if (auto entry = waiting.find(pointer);
        entry != waiting.end() && mapping.host.contains({entry->second.attachment.target, 0}))
      waiting.erase(entry);
  if (observer != nullptr && mapping.ownership)
    observer->willUnmap(mapping);
  if (mapping.ownership.use_count() == 1)
    lanes.release(mapping.allocation);
  if (mapping.allocation.isLent)
    endLoan(mapping);
  table.erase(mapping);
}

void DataEnvironment::copy(Mapping &mapping, const DataItem &item, bool toDevice,
                           const Order &order) {
  uintptr_t next = std::max(item.range.begin, mapping.host.begin);
  uintptr_t end = std::min(item.range.end(), mapping.host.end());
  // Clang maps a constant table both ways, like any array. Writing it back would fault.
  if (next >= end || (!toDevice && isConstantData(next)))
    return;
  HostRange moved{next, end - next};
  Profile::Transfer transfer = profile.noteTransfer(
      order.site, item.name, lanes.willWrite(moved) && toDevice ? 0 : next, moved.size, toDevice);
  if (mapping.isAlias())
    return transfer ? memory.settle() : void();
  if (observer != nullptr)
    observer->willCopy(mapping, moved);
  if (toDevice)
    mapping.settledUses.clear();
  auto copyUpTo = [&](uintptr_t stop) {
    if (stop <= next)
      return;
    const Buffer &buffer = mapping.allocation.buffer;
    if (toDevice)
      lanes.write(order, buffer, mapping.translate(next), hostPointer(next), stop - next);
    else
      lanes.read(order, buffer, mapping.translate(next), hostPointer(next), stop - next);
  };
  // An attached pointer keeps a different value on each side, until the host sends a new one
  // after its target has gone or, if it is counted, after changing it.
  for (auto slot = mapping.attachments.lower_bound(next);
       slot != mapping.attachments.end() && slot->first < end;) {
    const AttachedPointer &pointer = slot->second;
    if (toDevice &&
        (!isCurrent(pointer) || (!pointer.isLasting && pointer.value != pointerAt(slot->first)))) {
      slot = mapping.attachments.erase(slot);
      continue;
    }
    copyUpTo(slot->first);
    next = slot++->first + sizeof(void *);
  }
  copyUpTo(end);
  if (observer != nullptr)
    observer->hasCopied(mapping, moved, toDevice);
  if (transfer && order.lane != nullptr)
    lanes.submit(order, [transfer](Backend &) mutable { transfer.reset(); });
}

bool DataEnvironment::overlaps(HostRange range) {
  std::scoped_lock lock(mutex);
  return table.overlapping(range) != nullptr;
}

std::vector<std::optional<DevicePointer>>
DataEnvironment::enter(std::span<const DataItem> items, std::span<const Attachment> attachments,
                       const Order &order) {
  std::unique_lock lock(mutex);
  loanEnded.wait(lock, [&] {
    return lent.empty() ||
           std::ranges::none_of(items, [&](const DataItem &item) { return meetsLoan(item); });
  });
  if (!lent.empty())
    recallBeforeAttaching(items, attachments);
  std::vector<Mapping *> mappings(items.size());
  std::vector<DataItem> missing;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].range.size == 0)
      continue;
    mappings[i] = lookUp(items[i]);
    if (mappings[i] == nullptr && !items[i].mayBeAbsent)
      missing.push_back(items[i]);
  }
  std::vector<Mapping *> created = createAll(std::move(missing), attachments, order.site);
  for (size_t i = 0; i < items.size() && !created.empty(); ++i)
    if (const Mapping *mapping =
            items[i].zero && mappings[i] == nullptr ? lookUp(items[i]) : nullptr) {
      if (mapping->isAlias())
        std::memset(hostPointer(items[i].range.begin), 0, items[i].range.size);
      else
        lanes.clear(order, mapping->allocation.buffer, mapping->translate(items[i].range.begin),
                    items[i].range.size);
      if (observer != nullptr)
        observer->hasSet(*mapping, items[i].range);
    }

  std::vector<Mapping *> structured;
  std::vector<Mapping *> dynamic;
  dynamic.reserve(items.size());
  std::vector<std::optional<DevicePointer>> bases(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const DataItem &item = items[i];
    Mapping *mapping = mappings[i] != nullptr ? mappings[i] : lookUp(item);
    if (mapping != nullptr && !item.isQuery) {
      (item.structured ? structured : dynamic).push_back(mapping);
      mapping->mayHaveChanged |= !item.isOnlyRead;
      if (item.copyIn && (item.always || std::ranges::binary_search(created, mapping)))
        copy(*mapping, item, true, order);
    } else if (!item.mayBeAbsent) {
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
    attachWaitingPointers(*mapping, order);
  for (const Attachment &attachment : attachments)
    attach(attachment, created, order);
  return bases;
}

void DataEnvironment::exit(std::span<const DataItem> items, std::span<const Attachment> detachments,
                           const Order &order) {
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
        (items[i].always || (!mappings[i]->counts.isLive() && mappings[i]->mayHaveChanged)))
      copy(*mappings[i], items[i], false, order);
  for (const Attachment &attachment : detachments)
    detach(attachment, order);
  sortUnique(mappings);
  for (Mapping *mapping : mappings) {
    if (mapping == nullptr || mapping->counts.isLive())
      continue;
    // Programs take the end of their data for the end of the work that used it.
    if (order.lane == nullptr)
      lanes.finish();
    remove(*mapping);
  }
}

void DataEnvironment::update(std::span<const DataItem> items, const Order &order) {
  std::scoped_lock lock(mutex);
  for (const DataItem &item : items)
    if (Mapping *mapping = item.copyIn || item.copyOut ? lookUp(item) : nullptr)
      copy(*mapping, item, item.copyIn, order);
}

bool DataEnvironment::peek(HostRange range, void *to, const Order &order) {
  std::scoped_lock lock(mutex);
  const Mapping *mapping = table.containing(range);
  if (mapping == nullptr || mapping->isAlias())
    return false;
  lanes.read(order, mapping->allocation.buffer, mapping->translate(range.begin), to, range.size);
  return true;
}

std::vector<HostRange> DataEnvironment::reachableFrom(std::vector<uintptr_t> addresses) {
  std::scoped_lock lock(mutex);
  std::set<const Mapping *> seen;
  std::vector<HostRange> ranges;
  while (!addresses.empty()) {
    const Mapping *mapping = table.reachedBy(addresses.back());
    addresses.pop_back();
    if (mapping == nullptr || !seen.insert(mapping).second)
      continue;
    ranges.push_back(mapping->host);
    for (const auto &[address, pointer] : mapping->attachments)
      addresses.push_back(pointer.target);
  }
  return ranges;
}

void DataEnvironment::exchange(HostRange range) {
  std::scoped_lock lock(mutex);
  const Mapping *mapping = table.containing(range);
  if (mapping == nullptr || mapping->isAlias() || isConstantData(range.begin))
    return;
  std::vector<char> bytes(range.size);
  const Buffer &buffer = mapping->allocation.buffer;
  lanes.read({}, buffer, mapping->translate(range.begin), bytes.data(), range.size);
  auto swap = [&](uintptr_t first, uint64_t size) {
    char *copy = &bytes[first - range.begin];
    std::swap_ranges(copy, copy + size, std::bit_cast<char *>(first));
  };
  swap(range.begin, range.size);
  for (const auto &[address, pointer] : mapping->attachments)
    if (range.contains({address, sizeof(void *)}))
      swap(address, sizeof(void *));
  lanes.write({}, buffer, mapping->translate(range.begin), bytes.data(), range.size);
}

std::optional<uintptr_t> DataEnvironment::findOnHost(DeviceAddress address) {
  std::scoped_lock lock(mutex);
  for (const Mapping *mapping : table.all())
    if (address - mapping->device < mapping->host.size)
      return mapping->host.begin + (address - mapping->device);
  return std::nullopt;
}

std::optional<Presence> DataEnvironment::presenceOf(HostRange range) {
  std::scoped_lock lock(mutex);
  const Mapping *mapping = range.size > 0 ? table.overlapping(range) : table.reachedBy(range.begin);
  if (mapping == nullptr)
    return std::nullopt;
  return Presence{mapping->host, table.strayPartOf(*mapping) != nullptr, mapping->isPointer};
}

std::pair<std::string, uintptr_t> DataEnvironment::arrayAt(uintptr_t address) {
  std::scoped_lock lock(mutex);
  const Mapping *mapping = table.overlapping({address, 1});
  return mapping != nullptr ? std::pair(mapping->name, mapping->hostBase) : std::pair("", address);
}

void DataEnvironment::setObserver(DataObserver &next) {
  std::scoped_lock lock(mutex);
  observer = &next;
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

void DataEnvironment::makeResident(HostRange range, std::string_view name,
                                   std::string_view contents) {
  std::scoped_lock lock(mutex);
  if (table.overlapping(range) != nullptr)
    return;
  Mapping &mapping = *createAll({{.range = range, .base = range.begin, .name = name}}, {}, {})[0];
  mapping.counts.permanent = true;
  if (mapping.isAlias())
    return;
  if (contents.empty())
    lanes.clear({}, mapping.allocation.buffer, mapping.device, range.size);
  else
    lanes.write({}, mapping.allocation.buffer, mapping.device, contents.data(), range.size);
  if (observer != nullptr)
    observer->hasInitialized(mapping);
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

bool DataEnvironment::dissociate(uintptr_t address) {
  std::scoped_lock lock(mutex);
  const Mapping *mapping = table.overlapping({address, 1});
  if (mapping == nullptr || mapping->host.begin != address || mapping->isAlias() ||
      mapping->ownership)
    return false;
  if (mapping->counts.structured > 0)
    throw Error(concat("the data at ", hostPointer(address),
                       " cannot be unmapped inside a construct that uses it"));
  remove(*mapping);
  return true;
}

void DataEnvironment::shutDown() {
  std::scoped_lock lock(mutex);
  for (const Mapping *mapping : table.all())
    if (mapping->endsAtShutdown && mapping->counts.structured == 0)
      remove(*mapping);
}

} // namespace aclang::oclrt
