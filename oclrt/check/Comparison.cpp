#include "oclrt/check/Comparison.h"

#include "oclrt/HostMemory.h"
#include "oclrt/check/Findings.h"

#include <algorithm>
#include <bit>
#include <unistd.h>

extern "C" int omp_in_parallel();
extern "C" int omp_get_max_active_levels();
extern "C" void omp_set_max_active_levels(int levels);

namespace aclang::oclrt::check {

namespace {

std::atomic<int> running = 0;
std::atomic<bool> hasOwnThreads = false;

/// libomp runs a `nowait` construct on a thread of its own.
bool mayHaveCompany() { return hasOwnThreads || gettid() != getpid() || omp_in_parallel() != 0; }

char *bytesOf(HostRange range) { return std::bit_cast<char *>(range.begin); }

const char *obstacleTo(Device &device, const RegionRef &region, const RegionCall &call) {
  const std::vector<image::Parameter> &parameters = region.region().parameters;
  if (!region.region().isQuiet)
    return "it would print twice";
  if (std::ranges::any_of(parameters, isHeap))
    return "it allocates memory, or has a 'static' variable";
  if (mayHaveCompany())
    return "other threads may use its data meanwhile";
  if (call.usesHostMemory())
    return "it works on the host's own memory";
  for (size_t i = 0; i < parameters.size(); ++i)
    if (parameters[i].type.isPointer && call.hostAddresses()[i] == 0 &&
        device.memory().find(call.arguments()[i].address) && !call.isPrivateCopy(i))
      return "it uses a device pointer";
  return nullptr;
}

} // namespace

void Comparison::noteThread() { hasOwnThreads = true; }

bool Comparison::isAnyRunning() { return running > 0; }

bool Comparison::isWanted(const Runtime &runtime, const RegionRef &region) {
  image::checks::Mode mode = region.object->image.checks;
  return mode != image::checks::Mode::Off &&
         runtime.settings().checks.compares.value_or(mode == image::checks::Mode::Compare);
}

std::unique_ptr<Comparison> Comparison::start(Runtime &runtime, Device &device,
                                              const RegionRef &region, const RegionCall &call,
                                              std::vector<uintptr_t> used) {
  if (!isWanted(runtime, region))
    return nullptr;
  if (const char *obstacle = obstacleTo(device, region, call)) {
    runtime.warnOnce(region.site(), concat("the region at line ", region.site().line,
                                           " is not compared with the host, because ", obstacle));
    return nullptr;
  }
  std::span<const uintptr_t> hosts = call.hostAddresses();
  used.insert(used.end(), hosts.begin(), hosts.end());
  for (const Attachment &attachment : call.impliedAttachments())
    used.push_back(attachment.target);
  std::unique_ptr<Comparison> comparison(new Comparison(runtime, device, region));
  std::vector<HostRange> ranges = device.data().reachableFrom(std::move(used));
  std::ranges::sort(ranges, {}, &HostRange::begin);
  for (HostRange range : ranges) {
    if (isConstantData(range.begin) || isReadOnly(range.begin))
      continue;
    Piece &piece =
        comparison->pieces.emplace_back(Piece{range, device.data().arrayAt(range.begin).second});
    device.data().exchange(range);
    piece.before.assign(bytesOf(range), range.size);
    device.data().exchange(range);
  }
  comparison->findTypes(hosts);
  return comparison;
}

/// On one thread, the host's version has none of the region's races.
void Comparison::prepareHost() {
  ++running;
  for (Piece &piece : pieces) {
    device.data().exchange(piece.range);
    piece.fromDevice.assign(bytesOf(piece.range), piece.range.size);
    std::ranges::copy(piece.before, bytesOf(piece.range));
  }
  activeLevels = omp_get_max_active_levels();
  omp_set_max_active_levels(0);
}

void Comparison::finish() {
  omp_set_max_active_levels(activeLevels);
  for (const Piece &piece : pieces) {
    if (std::string_view(bytesOf(piece.range), piece.range.size) != piece.fromDevice)
      compare(piece);
    std::ranges::copy(piece.fromDevice, bytesOf(piece.range));
    device.data().exchange(piece.range);
  }
  --running;
}

/// Pointers lead from the parameters' data to the rest, and say what that is.
void Comparison::findTypes(std::span<const uintptr_t> hosts) {
  const image::Region &code = region.region();
  layouts = code.layouts;
  std::vector<std::pair<uintptr_t, uint64_t>> pointers;
  if (layouts.empty())
    layouts.push_back({.bytes = sizeof(uint64_t)});
  for (size_t i = 0; i < hosts.size(); ++i) {
    const image::Parameter &parameter = code.parameters[i];
    // An older image has only the types of numbers.
    bool isOlder = code.layouts.empty() && parameter.element != image::Element::Other;
    if (isOlder)
      layouts.push_back({parameter.elementBytes, parameter.element});
    pointers.emplace_back(hosts[i], isOlder ? layouts.size() - 1 : parameter.layout);
  }

  std::multimap<uintptr_t, Piece *> byBase;
  for (Piece &piece : pieces) {
    piece.data = {layouts, piece.range, 0, piece.range.begin};
    byBase.emplace(piece.base, &piece);
  }
  auto reach = [&](Piece &piece, uintptr_t pointer, uint64_t layout) {
    // A pointer to a struct tells more than one to a member of it.
    auto rank = [&](uintptr_t origin, uint64_t number) {
      return std::tuple(number != 0, !layouts[number].members.empty(), origin == piece.base,
                        layouts[number].bytes);
    };
    if (layout == 0 || rank(pointer, layout) <= rank(piece.data.origin, piece.data.layout))
      return;
    piece.data = {layouts, piece.range, layout, pointer};
    if (layouts[layout].element == image::Element::Other)
      piece.data.forEachValue([&](HostRange value, const image::Layout &type) {
        if (type.pointee != 0)
          pointers.emplace_back(pointerAt(value.begin), type.pointee);
      });
  };
  while (!pointers.empty()) {
    auto [pointer, layout] = pointers.back();
    pointers.pop_back();
    for (auto [each, end] = byBase.equal_range(pointer); each != end; ++each)
      reach(*each->second, pointer, layout);
    auto next = std::ranges::upper_bound(pieces, pointer, {},
                                         [](const Piece &piece) { return piece.range.begin; });
    if (next != pieces.begin() && std::prev(next)->range.contains({pointer, 1}))
      reach(*std::prev(next), pointer, layout);
  }
}

void Comparison::compare(const Piece &piece) const {
  std::optional<Difference> found = piece.data.firstDifference(
      {piece.before, piece.fromDevice, runtime.settings().checks.tolerance,
       [&](uint64_t value) { return device.memory().find(value).has_value(); },
       [&](uint64_t value) {
         std::optional<DevicePointer> pointer = device.data().follow(value);
         return pointer ? std::optional<uint64_t>(pointer->address) : std::nullopt;
       }});
  if (!found)
    return;
  std::string mapped = device.data().arrayAt(piece.range.begin).first;
  std::string_view name = withoutSection(mapped);
  report(region.site(), name,
         concat("after this region, ", piece.data.describe(found->address, name, piece.base),
                " is ", found->onDevice, " on the device, but ", found->onHost, " on the host"));
}

} // namespace aclang::oclrt::check
