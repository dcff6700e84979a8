#include "oclrt/openmp/MapList.h"

namespace aclang::oclrt::openmp {
namespace {

uintptr_t addressOf(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }

} // namespace

std::string_view fieldOf(const char *text, size_t number) {
  std::string_view rest = text != nullptr ? text : "";
  for (size_t skipped = 0; skipped <= number; ++skipped)
    rest.remove_prefix(rest.find(';') + 1);
  return rest.substr(0, rest.find(';'));
}

MapList::MapList(const MapArrays &arrays, size_t count) : itemOfEntry(count) {
  for (size_t i = 0; i < count; ++i) {
    MapEntry entry = arrays[i];
    if (constexpr uint64_t capture = PointerAndObject | Literal | Implicit;
        (entry.flags & capture) == capture)
      captures.push_back(entry);
    if ((entry.flags & (Literal | Private)) != 0)
      continue;
    if ((entry.flags & Attach) == 0)
      itemOfEntry[i] = items.size();
    if (arrays.mappers == nullptr || arrays.mappers[i] == nullptr) {
      add(entry);
      continue;
    }
    // The mapper says what moves. An empty item then finds where the object went.
    add({entry.base, entry.begin, 0, entry.flags & PointerAndObject, entry.name});
    std::vector<MapEntry> components;
    arrays.mappers[i](&components, entry.base, entry.begin, entry.size,
                      static_cast<int64_t>(entry.flags), entry.name);
    for (const MapEntry &component : components)
      add(component);
  }
}

void MapList::add(const MapEntry &entry) {
  auto has = [&](uint64_t flag) { return (entry.flags & flag) != 0; };
  if (has(Attach | PointerAndObject))
    attachments.push_back({addressOf(entry.base), addressOf(entry.begin), has(Always)});
  if (has(Attach))
    return;
  std::string_view name = fieldOf(entry.name, 0);
  if (has(NonContiguous))
    throw Error(concat("'", name, "' is not contiguous, which this version does not support"));
  if (entry.size < 0)
    throw Error(concat("the section '", name, "' has a negative length"));
  if (entry.size > 0 && entry.begin == nullptr)
    throw Error(concat("'", name, "' is a section of a null pointer"));
  void *base = has(PointerAndObject) ? *static_cast<void **>(entry.base) : entry.base;
  items.push_back({.range = {addressOf(entry.begin), static_cast<uint64_t>(entry.size)},
                   .base = addressOf(base),
                   .name = name,
                   .copyIn = has(To),
                   .copyOut = has(From),
                   .always = has(Always),
                   .mustBePresent = has(Present),
                   .finalize = has(Delete),
                   .structured = has(Hold),
                   .implicit = has(Implicit)});
}

} // namespace aclang::oclrt::openmp
