#include "oclrt/check/Comparison.h"

#include "oclrt/HostMemory.h"
#include "oclrt/check/Findings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <unistd.h>

extern "C" int omp_in_parallel();
extern "C" int omp_get_max_active_levels();
extern "C" void omp_set_max_active_levels(int levels);

namespace aclang::oclrt::check {
using image::Element;

namespace {

std::atomic<int> running = 0;
std::atomic<bool> hasOwnThreads = false;

/// libomp runs a `nowait` construct on a thread of its own.
bool mayHaveCompany() { return hasOwnThreads || gettid() != getpid() || omp_in_parallel() != 0; }

char *bytesOf(HostRange range) { return std::bit_cast<char *>(range.begin); }

template <class Number> Number numberAt(const char *bytes, size_t size = sizeof(Number)) {
  Number number = 0;
  std::memcpy(&number, bytes, size);
  return number;
}

double realAt(const char *bytes, size_t size) {
  return size == sizeof(float) ? numberAt<float>(bytes) : numberAt<double>(bytes);
}

/// Cancellation leaves a small result with the error of a large one, hence `scale`.
bool areClose(const char *one, const char *other, size_t size, std::optional<double> tolerance,
              double scale) {
  double a = realAt(one, size);
  double b = realAt(other, size);
  double allowed = tolerance.value_or(size == sizeof(float) ? 1e-3 : 1e-8);
  return a == b || (std::isnan(a) && std::isnan(b)) ||
         (std::isfinite(a - b) &&
          std::abs(a - b) <= allowed * std::max({std::abs(a), std::abs(b), scale}));
}

/// The members of a struct have no types here. Small integers look like subnormal numbers.
bool mayBeRounding(const char *one, const char *other, std::optional<double> tolerance) {
  auto isFloat = [&](size_t at) {
    return std::memcmp(one + at, other + at, sizeof(float)) == 0 ||
           (std::isnormal(numberAt<float>(one + at)) &&
            areClose(one + at, other + at, sizeof(float), tolerance, 0));
  };
  return (std::isnormal(numberAt<double>(one)) &&
          areClose(one, other, sizeof(double), tolerance, 0)) ||
         (isFloat(0) && isFloat(sizeof(float)));
}

std::string spell(const char *bytes, Element kind, size_t size) {
  auto bits = numberAt<uint64_t>(bytes, size);
  unsigned unused = 64 - 8 * size;
  if (kind == Element::Float)
    return concat(std::setprecision(size == sizeof(float) ? 9 : 17), realAt(bytes, size));
  if (kind == Element::Signed)
    return concat(static_cast<int64_t>(bits << unused) >> unused);
  return kind == Element::Unsigned ? concat(bits) : concat("0x", std::hex, bits);
}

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
    Piece &piece = comparison->pieces.emplace_back(Piece{range});
    uintptr_t base = device.data().arrayAt(range.begin).second;
    for (size_t i = 0; i < hosts.size(); ++i)
      if (hosts[i] == base || (piece.parameter == nullptr && range.contains({hosts[i], 1})))
        piece.parameter = &region.region().parameters[i];
    device.data().exchange(range);
    piece.before.assign(bytesOf(range), range.size);
    device.data().exchange(range);
  }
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

void Comparison::compare(const Piece &piece) const {
  std::optional<double> tolerance = runtime.settings().checks.tolerance;
  Element kind = piece.parameter != nullptr ? piece.parameter->element : Element::Other;
  uint64_t elementBytes = piece.parameter != nullptr ? piece.parameter->elementBytes : 0;
  size_t step = kind == Element::Other ? sizeof(uint64_t) : elementBytes;
  size_t size = piece.range.size;
  // Zeros after the end make the last word whole.
  std::string onHost = std::string(bytesOf(piece.range), size).append(step, '\0');
  std::string onDevice = std::string(piece.fromDevice).append(step, '\0');
  double largest = 0;
  for (size_t at = 0; kind == Element::Float && at < size; at += step)
    if (double value = std::abs(realAt(&onHost[at], step));
        std::isfinite(value) && onHost.compare(at, step, piece.before, at, step) != 0)
      largest = std::max(largest, value);

  for (size_t at = 0; at < size; at += step) {
    const char *host = &onHost[at];
    const char *own = &onDevice[at];
    constexpr double cancelled = 1e-2;
    if (std::memcmp(host, own, step) == 0 ||
        (kind == Element::Float && areClose(host, own, step, tolerance, cancelled * largest)) ||
        (kind == Element::Other &&
         (mayBeRounding(host, own, tolerance) || device.memory().find(numberAt<uint64_t>(own)))))
      continue;
    auto [mapped, base] = device.data().arrayAt(piece.range.begin);
    std::string_view name = withoutSection(mapped);
    auto offset = static_cast<int64_t>(piece.range.begin + at - base);
    std::string element = describeElement(name, offset, size > elementBytes ? elementBytes : 0);
    if (kind == Element::Other)
      element = concat("the word at byte ",
                       elementBytes > 0 ? offset % static_cast<int64_t>(elementBytes) : offset,
                       " of ", element);
    return report(region.site(), name,
                  concat("after this region, ", element, " is ", spell(own, kind, step),
                         " on the device, but ", spell(host, kind, step), " on the host"));
  }
}

} // namespace aclang::oclrt::check
