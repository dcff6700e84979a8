#include "oclrt/check/Checker.h"

#include "oclrt/check/Findings.h"

#include <algorithm>

namespace aclang::oclrt::check {
using namespace image::checks;

namespace {

std::mutex everyChecker;
thread_local int lockDepth = 0;

std::vector<std::unique_ptr<Checker>> &allCheckers() {
  static auto *all = new std::vector<std::unique_ptr<Checker>>;
  return *all;
}

/// A further line for a message. A global has no such place.
std::string whereMapped(const std::string &site, const std::string &name) {
  return site == Site().str() ? "" : concat("\n", site, ": note: '", name, "' was mapped here");
}

} // namespace

Lock::Lock() {
  if (lockDepth++ == 0)
    everyChecker.lock();
}

Lock::~Lock() {
  if (--lockDepth == 0)
    everyChecker.unlock();
}

bool Lock::isHeld() { return lockDepth > 0; }

Checker &Checker::make(Backend &backend, DeviceMemory &memory, const CheckSettings &settings) {
  Lock lock;
  return *allCheckers().emplace_back(new Checker(backend, memory, settings));
}

Checker::Checker(Backend &backend, DeviceMemory &memory, const CheckSettings &settings)
    : backend(backend), memory(memory), settings(settings) {
  memory.keepApart();
  std::array<char, findingSlots * sizeof(Finding) + spareBytes> zeros{};
  findings = memory.allocate(zeros.size());
  backend.write(findings.buffer, findings.address, zeros.data(), zeros.size());
}

Mirror *Checker::mirrorOf(uintptr_t host, DeviceAddress device) {
  auto found = mirrors.find(host);
  return found != mirrors.end() && found->second.states && found->second.device == device
             ? &found->second
             : nullptr;
}

std::vector<Mirror *> Checker::mirrorsIn(HostRange range) {
  std::vector<Mirror *> found;
  auto each = mirrors.upper_bound(range.begin);
  if (each != mirrors.begin())
    --each;
  for (; each != mirrors.end() && each->first < range.end(); ++each)
    if (each->second.host.overlaps(range))
      found.push_back(&each->second);
  return found;
}

void Checker::hasMapped(std::span<Mapping *const> sections) {
  Lock lock;
  auto onDevice = [](const Mapping *each) { return HostRange{each->device, each->host.size}; };
  Watched &data = watched[sections.front()->allocation.address];
  data.states = std::make_shared<ByteStates>(
      backend, memory, hull(onDevice(sections.front()), onDevice(sections.back())));
  for (const Mapping *section : sections) {
    data.sections.push_back({onDevice(section), section->host.begin,
                             section->device + (section->hostBase - section->host.begin),
                             section->name, section->site});
    data.states->set(onDevice(section), Unsent);
    for (const Mirror *old : mirrorsIn(section->host))
      mirrors.erase(uintptr_t{old->host.begin});
    mirrors.try_emplace(section->host.begin, backend, *section, data.states);
  }
}

void Checker::willCopy(const Mapping &mapping, HostRange range) {
  Lock lock;
  if (Mirror *mirror = mirrorOf(mapping.host.begin, mapping.device))
    mirror->willCopy(range);
}

void Checker::hasCopied(const Mapping &mapping, HostRange range, bool toDevice) {
  Lock lock;
  if (Mirror *mirror = mirrorOf(mapping.host.begin, mapping.device)) {
    mirror->hasCopied(range, toDevice);
    for (auto each = mapping.attachments.lower_bound(range.begin);
         each != mapping.attachments.end() && each->first < range.end(); ++each)
      mirror->hasSet({each->first, sizeof(void *)});
  }
  for (const std::unique_ptr<Checker> &other : allCheckers())
    if (other.get() != this && !toDevice)
      for (Mirror *mirror : other->mirrorsIn(range))
        mirror->suspectAll(true);
}

void Checker::hasSet(const Mapping &mapping, HostRange range) {
  Lock lock;
  if (Mirror *mirror = mirrorOf(mapping.host.begin, mapping.device))
    mirror->hasSet(range);
}

void Checker::hasInitialized(const Mapping &mapping) {
  Lock lock;
  if (Mirror *mirror = mirrorOf(mapping.host.begin, mapping.device)) {
    mirror->hasCopied(mapping.host, true);
    mirror->suspectAll(false);
  }
}

void Checker::willUnmap(const Mapping &mapping) {
  Lock lock;
  if (Mirror *mirror = mirrorOf(mapping.host.begin, mapping.device);
      mirror != nullptr && !(settings.unfetched && mirror->outliveCopy()))
    mirrors.erase(mapping.host.begin);
  auto found = watched.find(mapping.allocation.address);
  if (found == watched.end())
    return;
  Watched &data = found->second;
  std::erase_if(data.sections,
                [&](const Section &each) { return each.host == mapping.host.begin; });
  tableVersion.reset();
  if (data.sections.empty())
    watched.erase(found);
  else
    data.states->set({mapping.device, mapping.host.size}, Unmapped);
}

void Checker::stopWatching(DeviceAddress address) {
  Lock lock;
  auto found = watched.find(memory.find(address).value_or(Allocation{}).address);
  if (found == watched.end())
    return;
  found->second.states->trustMapped();
  for (const Section &section : found->second.sections)
    if (mirrorOf(section.host, section.onDevice.begin) != nullptr)
      mirrors.erase(section.host);
}

void Checker::prepare(Watched &data, const Site &site, bool mayWrite, bool isChecked) {
  for (const Section &section : data.sections)
    if (Mirror *mirror = mirrorOf(section.host, section.onDevice.begin);
        mirror != nullptr && mayWrite && !isChecked)
      mirrors.erase(section.host);
    else if (mirror != nullptr)
      mirror->prepareRun(site, mayWrite);
  mayWrite && !isChecked ? data.states->trustMapped() : data.states->tidy();
}

void Checker::prepareRun(const RegionRef &region, const image::Plan &plan,
                         std::span<const DevicePointer> arguments, bool followsPointers) {
  if (followsPointers) {
    for (auto &[address, data] : watched)
      prepare(data, region.site(), true, plan.isChecked);
    return;
  }
  for (size_t i = 0; i < arguments.size(); ++i)
    if (auto found = watched.find(arguments[i].allocation.address); found != watched.end())
      prepare(found->second, region.site(), region.region().parameters[i].writes, plan.isChecked);
}

void Checker::updateTable() {
  for (auto &[address, data] : watched)
    data.states->forKernel();
  if (tableVersion == memory.changes())
    return;
  std::vector<TableEntry> entries = {{}};
  for (const Allocation &allocation : memory.all())
    if (auto found = watched.find(allocation.address); found == watched.end()) {
      entries.push_back({allocation.address, allocation.address + allocation.size, 0});
    } else {
      ByteStates &states = *found->second.states;
      entries.push_back({states.span().begin, states.span().end(), states.forKernel()});
    }
  uint64_t bytes = entries.size() * sizeof(TableEntry);
  if (table.size < bytes) {
    memory.free(table.address);
    table = memory.allocate(2 * bytes);
  }
  backend.finish();
  backend.write(table.buffer, table.address, entries.data(), bytes);
  tableSize = std::ssize(entries);
  tableVersion = memory.changes();
}

uint64_t Checker::answer(Field field, const DevicePointer &pointer, bool usesHostMemory) {
  if (field == Field::Report)
    return findings.address;
  if (field == Field::Table || field == Field::TableSize) {
    if (usesHostMemory || !backend.info().followsPointers)
      return field == Field::Table ? 0 : -1;
    updateTable();
    return field == Field::Table ? table.address : tableSize;
  }
  HostRange window{pointer.allocation.address, pointer.allocation.size};
  auto found = watched.find(window.begin);
  if (field == Field::States)
    return found != watched.end() ? found->second.states->forLaunch() : 0;
  constexpr uint64_t anywhere = uint64_t{1} << 60;
  if (found != watched.end())
    window = found->second.states->span();
  else if (window.size == 0)
    window = usesHostMemory && pointer.address != 0
                 ? HostRange{pointer.address - anywhere, 2 * anywhere}
                 : HostRange{pointer.address, 0};
  return (field == Field::First ? window.begin : window.end()) - pointer.address;
}

const Checker::Section *Checker::sectionNear(DeviceAddress address) {
  const Section *nearest = nullptr;
  uint64_t least = pageBytes;
  for (const auto &[start, data] : watched)
    for (const Section &section : data.sections) {
      DeviceAddress inside =
          std::clamp(address, section.onDevice.begin, section.onDevice.end() - 1);
      if (uint64_t distance = std::max(inside, address) - std::min(inside, address);
          distance < least) {
        least = distance;
        nearest = &section;
      }
    }
  return nearest;
}

std::string Checker::describeStray(const Access &access, const Finding &finding) {
  std::string start = concat("the device ", access.writes ? "writes " : "reads ");
  if (finding.origin == 0)
    return concat(start, "through '", access.name, "', which is a null pointer there");
  // The host's memory may lie right beside the device's, and an index may lead anywhere.
  const Section *section = memory.find(finding.origin) ? sectionNear(finding.origin) : nullptr;
  for (const auto &[start, data] : watched)
    for (const Section &each : data.sections)
      if (each.base == finding.origin || each.onDevice.end() == finding.origin)
        section = section != nullptr && section->base == finding.origin ? section : &each;
  std::string element = describeElement(access.name, finding.offset, access.elementBytes);
  if (section == nullptr && memory.find(finding.origin))
    return concat(start, element, ", which is outside its allocation");
  if (section == nullptr)
    return concat(start, "through '", access.name,
                  "', which is a host pointer; map what it points to");
  std::string extent;
  if (auto unit = static_cast<int64_t>(access.elementBytes); unit > 0)
    extent = concat(", elements [",
                    static_cast<int64_t>(section->onDevice.begin - finding.origin) / unit, ":",
                    section->onDevice.size / unit, "]");
  return concat(start, element, ", which is outside the mapped range", extent,
                whereMapped(section->site, section->name));
}

void Checker::reportFindings(std::span<const Access> accesses) {
  std::array<Finding, findingSlots> found{};
  backend.read(findings.buffer, findings.address, found.data(), sizeof found);
  if (std::ranges::all_of(found, [](const Finding &each) { return each.access == 0; }))
    return;
  std::array<Finding, findingSlots> none{};
  backend.write(findings.buffer, findings.address, none.data(), sizeof none);
  // The first slot ends the program.
  std::ranges::rotate(found, found.begin() + 1);
  for (const Finding &finding : found) {
    if (finding.access - 1 >= accesses.size())
      continue;
    const Access &access = accesses[finding.access - 1];
    Site site{access.file, access.line};
    if ((finding.state & Unmapped) != 0)
      fail(site, describeStray(access, finding).c_str());
    bool isUnsent = (finding.state & Unsent) != 0;
    const Section *section = sectionNear(finding.origin + finding.offset);
    if (section != nullptr && (isUnsent ? settings.unsent : settings.stale))
      report(site, access.name,
             concat("the device reads ",
                    describeElement(access.name, finding.offset, access.elementBytes),
                    isUnsent ? ", which was never sent or written; copy it to the device"
                             : ", which has changed on the host since it was sent; update the "
                               "device's copy",
                    whereMapped(section->site, section->name)));
  }
}

void Checker::checkRead(Mirror &mirror, HostRange range, const Site &site) const {
  Mirror::Mark mark = mirror.noteRead(range);
  if (mark == Mirror::Mark::None || !settings.unfetched)
    return;
  // A region has linked the device's copies by hand.
  if (mirror.holdsDevicePointer(range, memory))
    return mirror.hasSet(range);
  std::string_view name = withoutSection(mirror.name);
  std::string mapped = whereMapped(mirror.site, mirror.name);
  if (mark == Mirror::Mark::Undefined)
    return report(site, name,
                  concat("the host reads a part of '", name, "' that came from the device, which ",
                         "never wrote it; send it first, or fetch less", mapped));
  report(site, name,
         concat("the host reads '", name, "', but the device's newer value ",
                mirror.states ? "has not been fetched; update the host's copy"
                              : "was never fetched; copy it back when it is unmapped",
                "\n", mirror.writer, ": note: this region was the last that could write it",
                mapped));
}

void Checker::noteAccess(HostRange range, std::optional<Site> reader) {
  for (uintptr_t start = range.begin / pageBytes * pageBytes; start < range.end();
       start += pageBytes) {
    if (std::atomic_ref(__oclrt_check_pages[start / pageBytes % pageSlots]) == 0)
      continue;
    HostRange part = intersection(range, {start, pageBytes});
    uint8_t interest = 0;
    Lock lock;
    for (const std::unique_ptr<Checker> &checker : allCheckers())
      for (Mirror *mirror : checker->mirrorsIn({start, pageBytes})) {
        if (reader)
          checker->checkRead(*mirror, part, *reader);
        else
          mirror->noteWrite(part);
        interest |= mirror->interestIn(start);
      }
    setInterest(start, interest);
  }
}

void Checker::noteUse(HostRange range, Use use) {
  Lock lock;
  for (const std::unique_ptr<Checker> &checker : allCheckers()) {
    std::vector<Mirror *> reached =
        checker->mirrorsIn({range.begin, std::max<uint64_t>(range.size, 1)});
    // A section may start past its array.
    if (auto next = checker->mirrors.upper_bound(range.begin);
        reached.empty() && next != checker->mirrors.end() && next->second.base == range.begin)
      reached.push_back(&next->second);
    std::vector<uintptr_t> freed;
    for (Mirror *mirror : reached)
      use == Use::Frees ? freed.push_back(mirror->host.begin)
                        : mirror->suspectAll(use == Use::Overwrites);
    for (uintptr_t host : freed) {
      if (auto found = checker->mirrors.find(host);
          found != checker->mirrors.end() && found->second.states)
        checker->stopWatching(found->second.device);
      checker->mirrors.erase(host);
    }
  }
}

} // namespace aclang::oclrt::check
