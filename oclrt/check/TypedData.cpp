#include "oclrt/check/TypedData.h"

#include "oclrt/check/Findings.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>

namespace aclang::oclrt::check {
using image::Element;
using image::Layout;

namespace {

using Visitor = std::function<void(HostRange, const Layout &)>;
using Word = std::array<char, sizeof(uint64_t)>;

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

/// For a word with no type. Small integers look like subnormal numbers.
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

bool hasNoType(const Layout &layout) {
  return layout.element == Element::Other && !layout.isPointer && layout.members.empty();
}

/// An integer may hold an address too, but more likely does not.
bool mayBeOnePlace(const Layout &type, uint64_t onHost, uint64_t onDevice, const Outcome &outcome) {
  return type.element == Element::Other
             ? outcome.isDeviceAddress(onDevice)
             : type.element != Element::Float && outcome.translate(onHost) == onDevice;
}

void visitObject(const TypedData &data, const Layout &layout, uintptr_t address,
                 const Visitor &visit) {
  HostRange object{address, layout.bytes};
  if (!data.range.overlaps(object))
    return;
  for (const Layout::Member &member : layout.members) {
    const Layout &inner = data.layouts[member.layout];
    for (uint64_t i = 0; i < member.count; ++i)
      visitObject(data, inner, address + member.offset + i * inner.bytes, visit);
  }
  if (!layout.members.empty())
    return;
  // Of a number that is mapped only in part, the bytes are compared.
  const Layout &seen = data.range.contains(object) ? layout : data.layouts.front();
  uintptr_t end = std::min(object.end(), data.range.end());
  for (uintptr_t at = std::max(address, data.range.begin); at < end; at += sizeof(Word))
    visit({at, std::min<uint64_t>(sizeof(Word), end - at)}, seen);
}

uint64_t offsetInElement(const TypedData &data, uintptr_t address) {
  auto size = static_cast<int64_t>(data.layouts[data.layout].bytes);
  return (static_cast<int64_t>(address - data.origin) % size + size) % size;
}

} // namespace

void TypedData::forEachValue(const Visitor &visit) const {
  const Layout &element = layouts[layout];
  for (uintptr_t at = range.begin - offsetInElement(*this, range.begin); at < range.end();
       at += element.bytes)
    visitObject(*this, element, at, visit);
}

std::optional<Difference> TypedData::firstDifference(const Outcome &outcome) const {
  std::string_view onHost(std::bit_cast<const char *>(range.begin), range.size);
  auto wordOf = [&](std::string_view bytes, HostRange value) {
    Word word{};
    bytes.copy(word.data(), value.size, value.begin - range.begin);
    return word;
  };
  // By layout, so that each member of a struct has a scale of its own.
  std::vector<double> largest(layouts.size());
  forEachValue([&](HostRange value, const Layout &type) {
    Word host = wordOf(onHost, value);
    if (type.element != Element::Float || host == wordOf(outcome.before, value))
      return;
    double &scale = largest[&type - layouts.data()];
    if (double size = std::abs(realAt(host.data(), value.size)); std::isfinite(size))
      scale = std::max(scale, size);
  });

  std::optional<Difference> first;
  forEachValue([&](HostRange value, const Layout &type) {
    Word host = wordOf(onHost, value);
    Word own = wordOf(outcome.onDevice, value);
    if (first || host == own)
      return;
    constexpr double cancelled = 1e-2;
    if ((type.element == Element::Float &&
         areClose(host.data(), own.data(), value.size, outcome.tolerance,
                  cancelled * largest[&type - layouts.data()])) ||
        (hasNoType(type) && mayBeRounding(host.data(), own.data(), outcome.tolerance)) ||
        mayBeOnePlace(type, numberAt<uint64_t>(host.data()), numberAt<uint64_t>(own.data()),
                      outcome))
      return;
    first = {value.begin, spell(host.data(), type.element, value.size),
             spell(own.data(), type.element, value.size)};
  });
  return first;
}

std::string TypedData::describe(uintptr_t address, std::string_view name, uintptr_t base) const {
  auto fromBase = static_cast<int64_t>(address - base);
  const Layout *part = &layouts[layout];
  bool isArray = layout != 0 && (range.size > part->bytes || address - base >= part->bytes);
  std::string text = describeElement(name, fromBase, isArray ? part->bytes : 0);
  uint64_t inElement = offsetInElement(*this, address);
  std::string path;
  for (uint64_t offset = inElement; !part->members.empty();) {
    const Layout::Member *member = &part->members.front();
    for (const Layout::Member &each : part->members)
      member = each.offset <= offset ? &each : member;
    part = &layouts[member->layout];
    offset -= member->offset;
    path += path.empty() || member->name.empty() ? member->name : "." + member->name;
    if (member->count > 1)
      path += concat("[", offset / part->bytes, "]");
    offset %= part->bytes;
  }
  if (hasNoType(*part))
    return concat("the word at byte ", layout == 0 ? fromBase : static_cast<int64_t>(inElement),
                  " of ", text);
  return path.empty() ? text : concat("member '", path, "' of ", text);
}

} // namespace aclang::oclrt::check
