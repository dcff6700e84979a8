#include "oclrt/hmpp/Slots.h"

#include "image/Hmpp.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace aclang::oclrt::hmpp {
using namespace image::hmpp;

namespace {

constexpr long wordsPerDimension = 4;

std::string_view argumentOf(std::string_view slot) { return slot.substr(slot.rfind(':') + 1); }

bool isInGroup(std::string_view slot, std::string_view group) {
  return slot.starts_with(group) && slot.substr(group.size()).starts_with('/');
}

/// Visits the contiguous pieces, as offsets.
void forEachPiece(const long *dimension, long rank, long stride, long offset,
                  const std::function<void(long, long)> &visit) {
  auto [first, last, step] = std::tuple(dimension[0], dimension[1], dimension[2]);
  if (step <= 0)
    throw Error("the step of a section must be positive");
  if (rank == 1 && step == 1)
    return last >= first ? visit(offset + first * stride, (last - first + 1) * stride) : void();
  const long *inner = dimension + wordsPerDimension;
  for (long i = first; i <= last; i += step)
    if (rank == 1)
      visit(offset + i * stride, stride);
    else
      forEachPiece(inner, rank - 1, stride / std::max(inner[3], 1L), offset + i * stride, visit);
}

} // namespace

Slots::Slot &Slots::slotFor(const Request &request) {
  auto found = slots.find(request.name);
  if (found == slots.end())
    found = slots.emplace(request.name, Slot{std::string(argumentOf(request.name))}).first;
  if (request.has(Sized) && request.bytes < 0)
    throw Error(concat("the size of '", found->second.name, "' is negative"));
  return found->second;
}

void Slots::warnIfLost(const Slot &slot, const Site &site) {
  if (slot.isAhead)
    runtime.warnOnce(site, concat("line ", site.line, " replaces the device's copy of '", slot.name,
                                  "' under another name; if a codelet has changed it, add a "
                                  "'delegatedstore' first"));
}

void Slots::unbind(Slot &slot) {
  if (slot.range.size > 0)
    slot.device->data().exit(std::array{DataItem{.range = slot.range, .name = slot.name}}, {}, {});
  slot.range = {};
  slot.hasContents = slot.isAhead = false;
}

void Slots::bind(Slot &slot, Device &device, HostRange range, const Site &site) {
  if (slot.device == &device && slot.range.begin == range.begin && slot.range.size == range.size)
    return;
  unbind(slot);
  // The host may have freed an array and made another, with no `release` between.
  for (auto &[name, other] : slots)
    if (other.range.overlaps(range) && !other.range.contains(range)) {
      warnIfLost(other, site);
      unbind(other);
    }
  slot.device = &device;
  slot.range = range;
  if (range.size == 0)
    return;
  slot.hasContents = device.data().overlaps(range) && std::ranges::none_of(slots, [&](auto &each) {
                       return &each.second != &slot && each.second.range.overlaps(range) &&
                              !each.second.hasContents;
                     });
  device.data().enter(std::array{DataItem{.range = range, .base = range.begin, .name = slot.name}},
                      {}, {site});
}

void Slots::transfer(Slot &slot, uintptr_t host, const long *section, bool toDevice,
                     const Site &site) {
  Device &device = *slot.device;
  auto move = [&](long offset, long bytes) {
    HostRange own{slot.range.begin + offset, static_cast<uint64_t>(bytes)};
    if (offset < 0 || !slot.range.contains(own))
      throw Error(concat("the section lies outside '", slot.name, "'"));
    if (host == slot.range.begin)
      return device.data().update(std::array{DataItem{own, host, slot.name, toDevice, !toDevice}},
                                  {site});
    DevicePointer there = device.data().find(own.begin).value_or(DevicePointer{});
    void *here = std::bit_cast<void *>(host + offset);
    if (there.allocation.size == 0)
      throw Error(
          concat("'", slot.name, "' stands for two arrays, which needs ACLANG_MEMORY=separate"));
    device.handOut(there.address);
    Profile::Transfer noted =
        runtime.profile().noteTransfer(site, slot.name, host + offset, own.size, toDevice);
    if (toDevice)
      device.lanes().write({site}, there.allocation.buffer, there.address, here, own.size);
    else
      device.lanes().read({site}, there.allocation.buffer, there.address, here, own.size);
  };
  if (section == nullptr) {
    move(0, static_cast<long>(slot.range.size));
  } else {
    long stride = section[1];
    for (long inner = 1; inner < section[0]; ++inner)
      stride *= section[2 + inner * wordsPerDimension + 3];
    forEachPiece(section + 2, section[0], stride, 0, move);
  }
  for (auto &[name, other] : slots)
    if (other.range.size > 0 && slot.range.contains(other.range)) {
      if (toDevice && section == nullptr && &other != &slot)
        warnIfLost(other, site);
      other.hasContents = true;
      other.isAhead &= section != nullptr;
    }
}

void Slots::allocate(Device &device, const Request &request) {
  Slot &slot = slotFor(request);
  if (request.has(Sized))
    slot.bytes = request.bytes;
  long bytes = slot.bytes >= 0 ? slot.bytes : request.bytes;
  if (request.host == 0)
    return;
  if (bytes < 0)
    throw Error(
        concat("the size of '", slot.name, "' is not known; add args[", slot.name, "].size={...}"));
  bind(slot, device, {request.host, static_cast<uint64_t>(bytes)}, request.site);
  slot.host = request.host;
}

void Slots::free(std::string_view name) {
  if (auto found = slots.find(name); found != slots.end()) {
    unbind(found->second);
    slots.erase(found);
  }
}

void Slots::release(std::string_view group) {
  for (auto &[name, slot] : slots)
    if (isInGroup(name, group))
      unbind(slot);
  std::erase_if(slots, [&](const auto &each) { return isInGroup(each.first, group); });
}

void Slots::load(Device &device, const Request &request) {
  Slot &slot = slotFor(request);
  if (request.section == nullptr || slot.range.size == 0)
    allocate(device, request);
  if (slot.device == nullptr)
    throw Error(concat("it is not known where '", slot.name, "' is on the host; add args[",
                       slot.name, "].hostdata=\"...\""));
  if (slot.range.size > 0)
    transfer(slot, request.host != 0 ? request.host : slot.host, request.section, true,
             request.site);
}

/// If the slot has nothing, neither has the device anything that the host lacks.
void Slots::store(const Request &request) {
  Slot &slot = slotFor(request);
  slot.pendingSection.reset();
  if (slot.range.size > 0 && slot.hasContents)
    transfer(slot, request.host != 0 ? request.host : slot.host, request.section, false,
             request.site);
}

/// The call's own clause moves only what is absent.
void Slots::refresh(Device &device, const Request &request, bool toDevice) {
  HostRange range{request.host, static_cast<uint64_t>(std::max(request.bytes, 0L))};
  for (auto &[name, other] : slots)
    if (toDevice && other.range.overlaps({range.begin, std::max<uint64_t>(range.size, 1)})) {
      warnIfLost(other, request.site);
      if (!other.range.contains(range))
        unbind(other);
    }
  std::optional<Presence> part = device.data().presenceOf(range);
  if (part && request.bytes != 0)
    device.data().update(std::array{DataItem{request.bytes < 0 ? part->range : range, request.host,
                                             argumentOf(request.name), toDevice, !toDevice}},
                         {request.site});
}

std::pair<uintptr_t, long> Slots::begin(Device &device, const Request &request) {
  Slot &slot = slotFor(request);
  finishStore(request.name, slot, request.site);
  Request sized = request;
  sized.bytes = request.has(Sized) || slot.bytes < 0 ? request.bytes : slot.bytes;
  if (request.host == 0)
    return {0, 0};
  // The whole buffer will come back, though this call sets only its start.
  bool keepsRest = request.has(Stores) && !request.has(In) && request.section == nullptr &&
                   request.bytes >= 0 && request.bytes < sized.bytes;
  slot.lastsOneCall = !request.has(Kept) && slot.range.size == 0;
  if ((slot.lastsOneCall && !keepsRest) || (sized.bytes < 0 && slot.range.size == 0)) {
    if (request.has(Loads) || sized.bytes < 0)
      refresh(device, sized, true);
    return {request.host, sized.bytes};
  }

  HostRange given{request.host,
                  sized.bytes < 0 ? slot.range.size : static_cast<uint64_t>(sized.bytes)};
  bool keepsContents =
      slot.hasContents && request.has(In) && (!request.has(Loads) || request.section != nullptr);
  // Programs swap their pointers between calls, and expect the arrays to follow.
  bool isSwapped = given.begin != slot.range.begin && device.data().overlaps(given);
  if (keepsContents && isSwapped)
    return {given.begin, static_cast<long>(given.size)};
  if (!keepsContents || (request.has(Fixed) && given.begin != slot.range.begin))
    bind(slot, device, given, request.site);
  slot.host = request.host;
  if (slot.range.size > 0 &&
      (request.has(Loads) || keepsRest || (request.has(In) && !slot.hasContents)))
    transfer(slot, request.host, request.has(Loads) ? request.section : nullptr, true,
             request.site);
  return {slot.range.begin, static_cast<long>(slot.range.size)};
}

void Slots::end(Device &device, const Request &request) {
  Slot &slot = slotFor(request);
  if (request.host == 0)
    return;
  if (slot.range.size == 0 || slot.host != request.host) {
    if (request.has(Stores))
      refresh(device, request, false);
    return;
  }
  slot.hasContents = true;
  slot.isAhead |= request.has(Out);
  if (request.has(Stores) && !request.has(Later))
    store(request);
  else if (const long *section = request.section; request.has(Stores))
    slot.pendingSection.emplace(
        section, section != nullptr ? section + 2 + section[0] * wordsPerDimension : nullptr);
  if (slot.lastsOneCall)
    unbind(slot);
}

void Slots::finishStore(std::string_view name, Slot &slot, const Site &site) {
  if (std::optional<std::vector<long>> section = std::exchange(slot.pendingSection, std::nullopt))
    store({.site = site, .name = name, .section = section->empty() ? nullptr : section->data()});
}

void Slots::finishStores(std::string_view group, const Site &site) {
  for (auto &[name, slot] : slots)
    if (isInGroup(name, group))
      finishStore(name, slot, site);
}

} // namespace aclang::oclrt::hmpp
