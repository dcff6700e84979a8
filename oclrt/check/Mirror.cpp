#include "oclrt/check/Mirror.h"

#include "image/Digest.h"
#include "oclrt/HostMemory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace aclang::oclrt::check {
using namespace image::checks;

namespace {

std::atomic_ref<uint8_t> slotOf(uintptr_t address) {
  return std::atomic_ref(__oclrt_check_pages[address / pageBytes % pageSlots]);
}

/// Other mappings may share the page.
void addInterest(uintptr_t address, uint8_t interest) {
  setInterest(address, slotOf(address).load(std::memory_order_relaxed) | interest);
}

bool hasAny(const std::vector<Mirror::Mark> &marks) {
  uint8_t all = 0;
  for (Mirror::Mark mark : marks)
    all |= static_cast<uint8_t>(mark);
  return all != 0;
}

const uint8_t *bytesAt(uintptr_t address) { return std::bit_cast<const uint8_t *>(address); }

} // namespace

void setInterest(uintptr_t address, uint8_t interest) {
  slotOf(address).store(interest, std::memory_order_relaxed);
}

struct Mirror::Contents {
  std::array<uint8_t, pageBytes> device;
  std::array<uint8_t, pageBytes> states;
};

Mirror::Mirror(Backend &backend, const Mapping &mapping, std::shared_ptr<ByteStates> states)
    : host(mapping.host), base(mapping.hostBase), device(mapping.device), name(mapping.name),
      site(mapping.site), states(std::move(states)), backend(backend),
      buffer(mapping.allocation.buffer), pages(pageOf(host.end() - 1) + 1) {
  __oclrt_check_watching = 1;
  for (size_t page = 0; page < pages.size(); ++page)
    addInterest(rangeOf(page).begin, InWrites);
}

size_t Mirror::pageOf(uintptr_t address) const {
  return address / pageBytes - host.begin / pageBytes;
}

HostRange Mirror::rangeOf(size_t page) const {
  return intersection(host, {(host.begin / pageBytes + page) * pageBytes, pageBytes});
}

uint64_t Mirror::checksumOf(size_t page) const {
  HostRange range = rangeOf(page);
  return image::checksum({std::bit_cast<const char *>(range.begin), range.size});
}

Mirror::Contents Mirror::contentsOf(size_t page) const {
  Contents contents;
  HostRange range = onDevice(rangeOf(page));
  backend.read(buffer, range.begin, contents.device.data(), range.size);
  states->read(range, contents.states.data());
  return contents;
}

bool Mirror::isAhead(const Page &page) {
  return !page.isGivenUp && (page.deviceHasRun || !page.marks.empty());
}

void Mirror::mark(size_t page, HostRange range, Mark value) {
  std::vector<Mark> &marks = pages[page].marks;
  HostRange all = rangeOf(page);
  range = intersection(range, all);
  if (range.size == 0 || (marks.empty() && value == Mark::None))
    return;
  marks.resize(all.size);
  auto first = marks.begin() + static_cast<ptrdiff_t>(range.begin - all.begin);
  std::fill_n(first, range.size, value);
  // A loop that overwrites the page gets here once.
  if (range.end() == all.end() && !hasAny(marks))
    marks = {};
}

/// Brings the marks up to date, or gives the page up if they cannot be trusted.
void Mirror::findUnfetched(size_t number) {
  Page &page = pages[number];
  if (isAhead(page) && !page.wasStored && page.checksum != checksumOf(number))
    page.isGivenUp = true;
  hasAllRun = false;
  if (!std::exchange(page.deviceHasRun, false) || page.isGivenUp)
    return;
  HostRange range = rangeOf(number);
  Contents contents = contentsOf(number);
  const uint8_t *own = bytesAt(range.begin);
  if (page.marks.empty() && std::memcmp(own, contents.device.data(), range.size) == 0)
    return;
  page.marks.resize(range.size);
  Mark *marks = page.marks.data();
  for (size_t i = 0; i < range.size; ++i) {
    Mark found = own[i] != contents.device[i] ? Mark::Unfetched : Mark::None;
    Mark old = marks[i];
    marks[i] = contents.states[i] == Current && old != Mark::Apart ? found : old;
  }
  mark(number, {range.end() - 1, 1}, page.marks.back());
}

void Mirror::findStale(size_t number) {
  Page &page = pages[number];
  page.isSuspect = false;
  addInterest(rangeOf(number).begin, InWrites);
  if (isAhead(page) && !page.wasStored) {
    page.isGivenUp = page.checksum != checksumOf(number);
    return;
  }
  if (page.isGivenUp)
    return;
  HostRange range = rangeOf(number);
  Contents contents = contentsOf(number);
  const uint8_t *own = bytesAt(range.begin);
  if (!states->isKnownCurrent() || std::memcmp(own, contents.device.data(), range.size) != 0) {
    bool hasChanged = false;
    for (size_t i = 0; i < range.size; ++i)
      if (uint8_t &state = contents.states[i];
          state != Unsent && (page.marks.empty() || page.marks[i] == Mark::None)) {
        uint8_t found = own[i] != contents.device[i] ? Stale : Current;
        hasChanged |= std::exchange(state, found) != found;
      }
    if (hasChanged)
      states->write(onDevice(range).begin, std::span(contents.states).first(range.size));
  }
  if (std::exchange(page.wasStored, false))
    page.checksum = checksumOf(number);
}

void Mirror::suspect(size_t page) {
  if (!std::exchange(pages[page].isSuspect, true))
    suspects.push_back(page);
}

void Mirror::suspectAll(bool isOverwritten) {
  if (std::exchange(isAllSuspect, true) && !isOverwritten)
    return;
  for (size_t number = 0; number < pages.size(); ++number) {
    Page &page = pages[number];
    page.isGivenUp |= isAhead(page) && (isOverwritten || page.wasStored);
    suspect(number);
  }
}

void Mirror::prepareRun(const Site &region, bool mayWrite) {
  if (mayWrite)
    writer = region.str();
  // A small mapping is cheap to compare, whoever may have written it.
  constexpr size_t fewPages = 4;
  for (size_t page = 0; pages.size() <= fewPages && page < pages.size(); ++page)
    suspect(page);
  bool marksPages = mayWrite && !hasAllRun;
  // A program may map memory that the host does not have.
  if ((!suspects.empty() || marksPages) && !isReadable(host.begin, host.size))
    for (Page &page : pages)
      page.isGivenUp = true;
  for (size_t page : std::exchange(suspects, {}))
    findStale(page);
  isAllSuspect = false;
  for (size_t number = 0; marksPages && number < pages.size(); ++number) {
    Page &page = pages[number];
    if (page.isGivenUp)
      continue;
    if (!isAhead(page))
      page.checksum = checksumOf(number);
    page.deviceHasRun = true;
    addInterest(rangeOf(number).begin, InReads | InWrites);
  }
  hasAllRun |= mayWrite;
}

void Mirror::willCopy(HostRange range) {
  for (size_t page : {pageOf(range.begin), pageOf(range.end() - 1)})
    if (!range.contains(rangeOf(page)))
      findUnfetched(page);
}

void Mirror::hasCopied(HostRange range, bool toDevice) {
  hasAllRun = false;
  if (toDevice)
    states->set(onDevice(range), Current);
  bool isCurrent = toDevice || states->isKnownCurrent();
  for (size_t number = pageOf(range.begin); number <= pageOf(range.end() - 1); ++number) {
    Page &page = pages[number];
    HostRange part = intersection(range, rangeOf(number));
    if (part.size == rangeOf(number).size)
      page = {.isSuspect = page.isSuspect};
    mark(number, part, Mark::None);
    std::array<uint8_t, pageBytes> own;
    if (!isCurrent)
      states->read(onDevice(part), own.data());
    if (std::span found = std::span(own).first(isCurrent ? 0 : part.size);
        std::ranges::count(found, Current) < std::ssize(found)) {
      page.marks.resize(rangeOf(number).size);
      for (size_t i = 0; i < part.size; ++i)
        if (found[i] == Unsent)
          page.marks[part.begin - rangeOf(number).begin + i] = Mark::Undefined;
      std::ranges::replace(found, Stale, Current);
      states->write(onDevice(part).begin, found);
    }
    if (!page.marks.empty())
      page.checksum = checksumOf(number);
    addInterest(part.begin, page.marks.empty() ? InWrites : InReads | InWrites);
  }
}

void Mirror::hasSet(HostRange range) {
  states->set(onDevice(range), Current);
  bool canRead = isReadable(range.begin, range.size);
  for (size_t number = pageOf(range.begin); number <= pageOf(range.end() - 1); ++number) {
    Page &page = pages[number];
    page.isGivenUp |= !canRead;
    if (!isAhead(page) && canRead) {
      page.checksum = checksumOf(number);
      page.wasStored = page.isSuspect;
    }
    mark(number, range, Mark::Apart);
  }
}

bool Mirror::outliveCopy() {
  bool isWanted = std::ranges::any_of(pages, isAhead) && isReadable(host.begin, host.size);
  bool hasMarks = false;
  for (size_t number = 0; isWanted && number < pages.size(); ++number) {
    findUnfetched(number);
    Page &page = pages[number];
    for (Mark &each : page.marks)
      each = each == Mark::Apart ? Mark::None : each;
    if (page.isGivenUp || !hasAny(page.marks))
      page.marks = {};
    hasMarks |= !page.marks.empty();
  }
  states = nullptr;
  return hasMarks;
}

Mirror::Mark Mirror::noteRead(HostRange range) {
  size_t number = pageOf(range.begin);
  Page &page = pages[number];
  if (page.deviceHasRun)
    findUnfetched(number);
  range = intersection(range, host);
  if (!isAhead(page) || range.size == 0)
    return Mark::None;
  std::span marks = std::span(page.marks).subspan(range.begin - rangeOf(number).begin, range.size);
  // The padding of a struct is undefined too.
  Mark found = std::ranges::count(marks, Mark::Undefined) == std::ssize(marks) ? Mark::Undefined
               : std::ranges::count(marks, Mark::Unfetched) > 0                ? Mark::Unfetched
                                                                               : Mark::None;
  if (found != Mark::None)
    findUnfetched(number);
  return page.isGivenUp ? Mark::None : found;
}

void Mirror::noteWrite(HostRange range) {
  size_t number = pageOf(range.begin);
  Page &page = pages[number];
  if (!page.wasStored)
    findUnfetched(number);
  suspect(number);
  isAllSuspect = false;
  page.wasStored = true;
  range = intersection(range, host);
  if (range.size > 0 && !page.marks.empty() &&
      page.marks[range.begin - rangeOf(number).begin] != Mark::Apart)
    mark(number, range, Mark::None);
}

bool Mirror::holdsDevicePointer(HostRange range, DeviceMemory &memory) const {
  DeviceAddress stored = 0;
  if (!states || range.size != sizeof stored || !host.contains(range))
    return false;
  backend.read(buffer, onDevice(range).begin, &stored, sizeof stored);
  return memory.find(stored).has_value();
}

uint8_t Mirror::interestIn(uintptr_t address) const {
  const Page &page = pages[pageOf(address)];
  if (isAhead(page))
    return InReads | InWrites;
  return states && !page.isSuspect ? InWrites : 0;
}

} // namespace aclang::oclrt::check
