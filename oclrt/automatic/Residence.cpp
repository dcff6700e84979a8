#include "oclrt/automatic/Residence.h"

#include "oclrt/HostMemory.h"

#include <bit>

extern "C" int omp_get_level();

namespace aclang::oclrt::automatic {
namespace {

/// A host that picks at an array would wait for the device each time, so it gets ever larger parts.
HostRange widened(HostRange range, unsigned misses) {
  constexpr unsigned exactMisses = 16;
  constexpr unsigned mostDoublings = 30;
  constexpr uint64_t line = 64;
  if (misses < exactMisses)
    return range;
  uint64_t window = line << std::min(misses - exactMisses, mostDoublings);
  return hull(range, {range.begin - range.begin % window, window});
}

} // namespace

Residence &Residence::get() {
  static auto *residence = new Residence;
  return *residence;
}

bool Residence::isStranger() const {
  return launcher.load() != std::this_thread::get_id() && omp_get_level() == 0;
}

std::unique_lock<std::recursive_mutex> Residence::lockForHost() {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock && !isStranger())
    lock.lock();
  return lock;
}

Residence::Residents::iterator Residence::firstEndingAfter(uintptr_t address) {
  auto next = residents.upper_bound(address);
  return next != residents.begin() && std::prev(next)->second.block.range.end() > address
             ? std::prev(next)
             : next;
}

/// Returns whether anything changed.
bool Residence::giveBack(Resident &resident, HostRange range, Touch touch) {
  std::vector<HostRange> stale = resident.onlyOnDevice.within(range);
  for (HostRange part : touch == Touch::Overwrite ? std::vector<HostRange>() : stale) {
    Profile::Transfer transfer =
        Runtime::get().profile().noteTransfer(resident.site, resident.name, 0, part.size, false);
    if (resident.copy.size > 0)
      device->backend().read(resident.copy.buffer,
                             resident.start + (part.begin - resident.block.range.begin),
                             std::bit_cast<void *>(part.begin), part.size);
  }
  resident.onlyOnDevice.remove(range);
  if (touch == Touch::Read)
    return !stale.empty();
  bool wasOnDevice = !resident.onDevice.within(range).empty();
  resident.onDevice.remove(range);
  return wasOnDevice;
}

void Residence::touch(HostRange range, Touch touch) {
  constexpr uint64_t fewElements = 4096;
  if (!shadow.mayHave(range, touch == Touch::Read ? Shadow::OnlyOnDevice : Shadow::OnDevice))
    return;
  auto lock = lockForHost();
  if (!lock)
    return;
  for (auto next = firstEndingAfter(range.begin);
       next != residents.end() && next->first < range.end(); ++next) {
    Resident &resident = next->second;
    if (!giveBack(resident, range, touch))
      continue;
    HostRange changed = range;
    if (range.size < fewElements && touch != Touch::Overwrite)
      giveBack(resident, changed = widened(range, resident.misses++), touch);
    redraw(intersection(changed, resident.block.range));
  }
}

void Residence::touchWhole(Resident &resident, Touch touch) {
  if (giveBack(resident, resident.block.range, touch))
    redraw(resident.block.range);
}

void Residence::touchBlock(uintptr_t address, Touch touch) {
  auto lock = lockForHost();
  if (!lock)
    return;
  auto found = firstEndingAfter(address - 1);
  if (found == residents.end() || found->first > address)
    return;
  touchWhole(found->second, touch);
  if (touch != Touch::Read)
    release(found);
}

void Residence::touchAround(uintptr_t address, Touch touch) {
  thread_local const std::pair<uintptr_t, uint64_t> stack = stackOfThisThread();
  auto lock = lockForHost();
  if (!lock)
    return;
  for (const Block &owner : Blocks::get().findOwners(address))
    touchBlock(owner.range.begin, touch);
  auto next = firstEndingAfter(address);
  if (next != residents.end() && next->first <= address)
    return touchWhole(next->second, touch);
  if (std::optional<Block> holder = Blocks::get().find(address);
      holder && address < holder->range.end())
    return;
  // Other code may have made the pointer.
  bool isOnStack = HostRange{stack.first, stack.second}.contains({address, 0});
  if (next != residents.begin() &&
      (!isOnStack || std::prev(next)->second.block.range.end() == address))
    touchWhole(std::prev(next)->second, touch);
  if (next != residents.end() && !isOnStack)
    touchWhole(next->second, touch);
}

Residence::Residents::iterator Residence::release(Residents::iterator resident) {
  HostRange range = resident->second.block.range;
  if (resident->second.copy.size > 0)
    device->memory().free(resident->second.copy.address);
  auto next = residents.erase(resident);
  redraw(range);
  __oclrt_auto_watching = residents.empty() ? 0 : 1;
  return next;
}

void Residence::drop(uintptr_t begin, Origin origin) {
  if (!shadow.mayHave({begin, 1}, Shadow::StartsBlock))
    return;
  auto lock = lockForHost();
  if (!lock)
    return;
  auto found = residents.find(begin);
  if (found == residents.end())
    return;
  // A pool's first piece starts where the pool does.
  if (found->second.block.origin != origin)
    touchWhole(found->second, Touch::Update);
  release(found);
}

void Residence::returnAll() {
  std::scoped_lock lock(mutex);
  for (auto next = residents.begin(); next != residents.end(); next = release(next))
    giveBack(next->second, next->second.block.range, Touch::Update);
}

void Residence::expose(HostRange range) {
  std::scoped_lock lock(mutex);
  exposed.add(range);
  touch(range, Touch::Update);
}

void Residence::redraw(HostRange range) {
  std::vector<Shadow::Marked> all;
  for (const auto &[begin, resident] : residents) {
    all.push_back({{begin, 1}, Shadow::StartsBlock});
    for (HostRange part : resident.onDevice.within(resident.block.range))
      all.push_back({part, Shadow::OnDevice});
    for (HostRange part : resident.onlyOnDevice.within(resident.block.range))
      all.push_back({part, Shadow::OnlyOnDevice});
  }
  shadow.redraw(range, all);
}

const Resident *Residence::find(const Device &on, const Block &block) const {
  auto found = residents.find(block.range.begin);
  return device == &on && found != residents.end() &&
                 found->second.block.range.size == block.range.size
             ? &found->second
             : nullptr;
}

Resident *Residence::admit(Device &to, const Block &block) {
  if (find(to, block) != nullptr)
    return &residents.at(block.range.begin);
  if (device != &to)
    returnAll();
  device = &to;
  launcher = std::this_thread::get_id();
  for (auto next = firstEndingAfter(block.range.begin);
       next != residents.end() && next->first < block.range.end(); next = release(next))
    giveBack(next->second, next->second.block.range, Touch::Update);
  Resident resident{block};
  if (!to.info().reachesHostMemory) {
    // The copy is aligned as the block is.
    uint64_t skew = block.range.begin % DeviceMemory::alignment;
    try {
      resident.copy = to.memory().allocate(skew + block.range.size);
    } catch (const Error &) {
      return nullptr;
    }
    resident.start = resident.copy.address + skew;
  }
  shadow.mark({block.range.begin, 1}, Shadow::StartsBlock);
  __oclrt_auto_watching = 1;
  return &(residents[block.range.begin] = std::move(resident));
}

void Residence::write(const Resident &resident, const Batch &batch) {
  Profile::Transfer transfer = Runtime::get().profile().noteTransfer(
      resident.site, resident.name, 0, batch.rows.count * batch.rows.bytes, true);
  if (resident.copy.size == 0)
    return;
  DeviceAddress to = resident.start + (batch.begin - resident.block.range.begin);
  const auto *from = std::bit_cast<const void *>(batch.begin);
  if (batch.rows.count == 1)
    device->backend().write(resident.copy.buffer, to, from, batch.rows.bytes);
  else
    device->backend().writeRows(resident.copy.buffer, to, from, batch.rows);
}

void Residence::send(Resident &resident, HostRange range) {
  for (HostRange gap : resident.onDevice.gapsIn(range)) {
    write(resident, {gap.begin, {gap.size}});
    resident.onDevice.add(gap);
    shadow.mark(gap, Shadow::OnDevice);
  }
}

void Residence::sendAround(const Resident &resident, HostRange range,
                           std::span<const HostRange> rows) {
  for (HostRange gap : resident.onDevice.gapsIn(range))
    for (const Batch &batch : batchesAround(rows, gap))
      write(resident, batch);
}

void Residence::noteWritten(Resident &resident, HostRange range) {
  for (HostRange gap : resident.onlyOnDevice.gapsIn(range)) {
    resident.onDevice.add(gap);
    resident.onlyOnDevice.add(gap);
    shadow.mark(gap, Shadow::OnDevice);
    shadow.mark(gap, Shadow::OnlyOnDevice);
  }
}

} // namespace aclang::oclrt::automatic
