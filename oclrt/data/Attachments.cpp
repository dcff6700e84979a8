// The part of DataEnvironment that deals with pointers inside mapped data.

#include "oclrt/HostMemory.h"
#include "oclrt/data/DataEnvironment.h"

#include <algorithm>

namespace aclang::oclrt {

bool DataEnvironment::isCurrent(const AttachedPointer &pointer) {
  const Mapping *target = table.pointedTo(pointer.target);
  return target != nullptr && target->translate(pointer.target) == pointer.targetOnDevice;
}

void DataEnvironment::store(const Mapping &holder, uintptr_t pointer, uint64_t value,
                            const Order &order) {
  lanes.submit(order, [value, buffer = holder.allocation.buffer, to = holder.translate(pointer)](
                          Backend &queue) { queue.write(buffer, to, &value, sizeof value); });
  if (observer != nullptr)
    observer->hasSet(holder, {pointer, sizeof value});
}

void DataEnvironment::attach(const Attachment &attachment, std::span<Mapping *const> created,
                             const Order &order) {
  Mapping *holder = table.containing({attachment.pointer, sizeof(void *)});
  Mapping *target = table.pointedTo(attachment.target);
  if (target == nullptr)
    return;
  target->mayHaveChanged |= holder != nullptr;
  if (holder != nullptr && holder->isAlias() && !target->isAlias())
    throw Error(concat("'", target->name, "' is mapped 'close', but kernels reach it through '",
                       holder->name, "', which is not; map both 'close', or neither"));
  if (target->isAlias() && (holder != nullptr ? holder->isAlias() : !target->allocation.isLent))
    return;
  uintptr_t value = pointerAt(attachment.pointer);
  if (holder == nullptr) {
    waiting[attachment.pointer] = {{attachment.pointer, attachment.target, attachment.always},
                                   value};
    target->waitingPointers.insert(attachment.pointer);
    return;
  }
  bool isNew =
      std::ranges::binary_search(created, holder) || std::ranges::binary_search(created, target);
  auto [slot, isFirst] = holder->attachments.try_emplace(attachment.pointer);
  AttachedPointer &old = slot->second;
  DeviceAddress address = target->translate(value);
  bool isSame = old.value == value && old.targetOnDevice + (value - old.target) == address;
  // Attaching a pointer that leads nowhere on the device cannot hurt.
  if (isFirst || isNew || !isCurrent(old) || (attachment.isCounted ? !isSame : attachment.always)) {
    old = {attachment.target,   target->translate(attachment.target), value, 0, false,
           attachment.isImplied};
    store(*holder, attachment.pointer, address, order);
  }
  old.count += attachment.isCounted ? 1 : 0;
  old.isLasting |= !attachment.isCounted;
  old.isImplied &= attachment.isImplied;
}

void DataEnvironment::detach(const Attachment &attachment, const Order &order) {
  Mapping *holder = table.containing({attachment.pointer, sizeof(void *)});
  if (holder == nullptr || !holder->counts.isLive())
    return;
  auto slot = holder->attachments.find(attachment.pointer);
  if (slot == holder->attachments.end())
    return;
  AttachedPointer &pointer = slot->second;
  pointer.count = attachment.finalize || pointer.count == 0 ? 0 : pointer.count - 1;
  if (pointer.count > 0 || (pointer.isLasting && !attachment.isExplicit))
    return;
  holder->attachments.erase(slot);
  holder->settledUses.clear();
  store(*holder, attachment.pointer, pointerAt(attachment.pointer), order);
}

/// Programs map a struct's arrays first and the struct later, often implicitly, and expect it to
/// work.
void DataEnvironment::attachWaitingPointers(const Mapping &holder, const Order &order) {
  for (auto entry = waiting.lower_bound(holder.host.begin);
       entry != waiting.end() && holder.host.contains({entry->first, sizeof(void *)}); ++entry)
    if (pointerAt(entry->first) == entry->second.value)
      attach(entry->second.attachment, {}, order);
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

void DataEnvironment::redirect(uintptr_t pointer, DeviceAddress value, const Order &order) {
  std::scoped_lock lock(mutex);
  if (Mapping *holder = table.containing({pointer, sizeof value});
      holder != nullptr && !holder->isAlias()) {
    holder->attachments[pointer] = {pointerAt(pointer), value, pointerAt(pointer)};
    store(*holder, pointer, value, order);
  }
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
    holder->attachments[global + at] = {value, address, value};
    store(*holder, global + at, address, {});
  }
}

Mapping *DataEnvironment::holderOf(const image::PointerUse &use, uintptr_t object) {
  Mapping *holder =
      use.count == 0
          ? table.reachedBy(object)
          : table.overlapping({object + use.offset, (use.count - 1) * use.stride + sizeof(void *)});
  if (holder == nullptr || holder->isAlias())
    return nullptr;
  return holder->host.contains({object, 1}) || holder->hostBase == object ? holder : nullptr;
}

std::optional<StoredPointers> DataEnvironment::inspect(const image::PointerUse &use,
                                                       uintptr_t object) {
  std::scoped_lock lock(mutex);
  const Mapping *holder = holderOf(use, object);
  if (holder == nullptr || holder->settledUses.contains({&use, object}))
    return std::nullopt;
  StoredPointers found;
  std::vector<uintptr_t> others;
  for (uintptr_t slot : slotsIn(holder->host, use, object)) {
    auto attached = holder->attachments.find(slot);
    if (attached == holder->attachments.end())
      others.push_back(slot);
    else if (!attached->second.isImplied && isCurrent(attached->second))
      found.attachedValues.push_back(attached->second.value);
    else if (isReadable(slot, sizeof(void *)) && pointerAt(slot) == attached->second.value)
      found.strays.push_back(slot);
  }
  // The program may have freed its own copy.
  if (others.empty() ||
      !isReadable(others.front(), others.back() + sizeof(void *) - others.front()))
    return found;
  std::erase_if(others, [&](uintptr_t slot) {
    return pointerAt(slot) == 0 || memory.find(pointerAt(slot)).has_value();
  });
  if (others.empty())
    return found;
  // A kernel or a copy may have set the device's pointer.
  std::vector<char> bytes(others.back() + sizeof(void *) - others.front());
  lanes.read({}, holder->allocation.buffer, holder->translate(others.front()), bytes.data(),
             bytes.size());
  for (uintptr_t slot : others)
    if (pointerAt(addressOf(&bytes[slot - others.front()])) == pointerAt(slot))
      found.strays.push_back(slot);
  return found;
}

void DataEnvironment::settle(const image::PointerUse &use, uintptr_t object) {
  constexpr size_t mostSettledUses = 4096;
  std::scoped_lock lock(mutex);
  if (Mapping *holder = holderOf(use, object)) {
    if (holder->settledUses.size() == mostSettledUses)
      holder->settledUses.clear();
    holder->settledUses.insert({&use, object});
  }
}

std::optional<DeviceAddress> DataEnvironment::expose(uintptr_t pointer) {
  std::scoped_lock lock(mutex);
  Mapping *target = table.pointedTo(pointer);
  if (target == nullptr)
    return std::nullopt;
  target->mayHaveChanged = true;
  return target->translate(pointer);
}

} // namespace aclang::oclrt
