#include "oclrt/check/ByteStates.h"

#include <algorithm>
#include <bit>

namespace aclang::oclrt::check {
using namespace image::checks;

namespace {

constexpr uint64_t mostAtOnce = uint64_t{256} << 10;

} // namespace

ByteStates::ByteStates(Backend &backend, DeviceMemory &memory, HostRange span)
    : backend(backend), memory(memory), whole(span) {
  unmapped.add(span);
}

bool ByteStates::hasAnyPending() const {
  return !unmapped.within(whole).empty() || !unsent.within(whole).empty();
}

/// Kernels load a number's states as one number, so they are as aligned as the data.
DeviceAddress ByteStates::addressOf(DeviceAddress byte) const {
  return onDevice.address + whole.begin % DeviceMemory::alignment + (byte - whole.begin);
}

void ByteStates::release() {
  if (onDevice.size > 0)
    memory.free(onDevice.address);
  onDevice = {};
  reviews = 0;
  isSettled = false;
}

void ByteStates::set(HostRange range, State state) {
  state == Unmapped ? unmapped.add(range) : unmapped.remove(range);
  if (range.contains(whole))
    release();
  if (onDevice.size == 0)
    return state == Unsent ? unsent.add(range) : unsent.remove(range);
  std::vector<uint8_t> states(std::min(range.size, mostAtOnce), state);
  for (uint64_t done = 0; done < range.size; done += states.size())
    write(range.begin + done, std::span(states).first(std::min(states.size(), range.size - done)));
}

void ByteStates::moveToDevice() {
  onDevice = memory.allocateOrSpill(whole.size + DeviceMemory::alignment);
  std::vector<uint8_t> states;
  for (uint64_t done = 0; done < whole.size; done += states.size()) {
    HostRange part{whole.begin + done, std::min(mostAtOnce, whole.size - done)};
    states.assign(part.size, Current);
    for (auto [ranges, state] : {std::pair(&unmapped, Unmapped), {&unsent, Unsent}})
      for (HostRange each : ranges->within(part))
        std::fill_n(&states[each.begin - part.begin], each.size, state);
    write(part.begin, states);
  }
  unsent.remove(whole);
}

void ByteStates::read(HostRange range, uint8_t *states) {
  if (onDevice.size > 0)
    return backend.read(onDevice.buffer, addressOf(range.begin), states, range.size);
  std::fill_n(states, range.size, Current);
  for (HostRange each : unsent.within(range))
    std::fill_n(states + (each.begin - range.begin), each.size, Unsent);
}

void ByteStates::write(DeviceAddress first, std::span<const uint8_t> states) {
  if (onDevice.size == 0)
    moveToDevice();
  isSettled = false;
  backend.write(onDevice.buffer, addressOf(first), states.data(), states.size());
}

void ByteStates::trustMapped() {
  release();
  unsent.remove(whole);
}

DeviceAddress ByteStates::forKernel() {
  if (onDevice.size == 0 && hasAnyPending())
    moveToDevice();
  return onDevice.size > 0 ? addressOf(whole.begin) : 0;
}

DeviceAddress ByteStates::forLaunch() {
  review();
  return isSettled ? 0 : forKernel();
}

void ByteStates::review() {
  if (onDevice.size == 0 || isSettled || !std::has_single_bit(++reviews) ||
      !unmapped.within(whole).empty())
    return;
  std::vector<uint8_t> states;
  for (uint64_t done = 0; done < whole.size; done += states.size()) {
    states.resize(std::min(mostAtOnce, whole.size - done));
    read({whole.begin + done, states.size()}, states.data());
    if (std::ranges::count(states, Current) < std::ssize(states))
      return;
  }
  isSettled = true;
}

void ByteStates::tidy() {
  review();
  if (isSettled)
    release();
}

} // namespace aclang::oclrt::check
