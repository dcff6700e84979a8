#include "oclrt/openmp/MapList.h"

#include "oclrt/data/StridedSection.h"

#include <bit>

namespace aclang::oclrt::openmp {
namespace {

/// Whether the text has a dimension such as `[1::2]`.
bool omitsLengthBeforeStride(std::string_view section) {
  for (size_t at = section.find("::"); at != std::string_view::npos && at + 2 < section.size();
       at = section.find("::", at + 1))
    if (std::isdigit(static_cast<unsigned char>(section[at + 2])) != 0)
      return true;
  return false;
}

} // namespace

std::string_view fieldOf(const char *text, size_t number) {
  std::string_view rest = text != nullptr ? text : "";
  for (size_t skipped = 0; skipped <= number; ++skipped)
    rest.remove_prefix(rest.find(';') + 1);
  return rest.substr(0, rest.find(';'));
}

MapList::MapList(const MapArrays &arrays, size_t count, bool isEnd) : itemOfEntry(count) {
  items.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    MapEntry entry = arrays[i];
    if (constexpr uint64_t capture = PointerAndObject | Literal | Implicit;
        (entry.flags & capture) == capture) {
      // For a captured `this`, Clang passes the member's address in place of its value.
      if (entry.begin == entry.base)
        entry = {entry.base, *static_cast<void **>(entry.base), 0, entry.flags, entry.name};
      captures.push_back({addressOf(entry.base), addressOf(entry.begin),
                          static_cast<uint64_t>(entry.size), fieldOf(entry.name, 0)});
    }
    if ((entry.flags & (Literal | Private)) != 0)
      continue;
    if ((entry.flags & Attach) == 0)
      itemOfEntry[i] = items.size();
    if (isEnd && (entry.flags & ReturnAddress) != 0)
      entry.flags &= ~PointerAndObject;
    Mapper mapper = arrays.mappers != nullptr ? arrays.mappers[i] : nullptr;
    if ((entry.flags & NonContiguous) != 0)
      addPieces(mapper, entry);
    else
      addThrough(mapper, entry);
  }
}

void MapList::addPieces(Mapper mapper, const MapEntry &entry) {
  std::string_view name = fieldOf(entry.name, 0);
  std::unique_ptr<StridedSection> section = StridedSection::take(entry.begin);
  if (!section)
    throw Error(concat("'", name, "' is not contiguous; compile its file again with this aclang"));
  // Clang rounds that length down, and so loses an element.
  if (omitsLengthBeforeStride(name))
    throw Error(concat("the section '", name, "' has a stride but no length; give the length"));
  // Clang has no size for an element that is itself a variable-length array.
  if (section->dimensions.back().strideBytes == 0)
    throw Error(concat("the section '", name, "' must give every dimension of its array"));
  section->forEachPiece([&](HostRange piece) {
    addThrough(mapper, {entry.base, std::bit_cast<void *>(piece.begin),
                        static_cast<int64_t>(piece.size), entry.flags, entry.name});
  });
}

void MapList::addThrough(Mapper mapper, const MapEntry &entry) {
  if (mapper == nullptr || (entry.flags & Attach) != 0)
    return add(entry);
  // The mapper says what moves. An empty item then finds where the object went.
  add({entry.base, entry.begin, 0, entry.flags & (PointerAndObject | Hold), entry.name});
  if (entry.size < 0)
    return add(entry);
  std::vector<MapEntry> components;
  mapper(&components, entry.base, entry.begin, entry.size, static_cast<int64_t>(entry.flags),
         entry.name);
  for (MapEntry component : components) {
    // Clang's mappers hand down only the direction.
    component.flags |= entry.flags & (Always | Delete | Close | Hold);
    component.flags |= component.size > 0 ? entry.flags & Present : 0;
    component.name = component.name != nullptr ? component.name : entry.name;
    add(component);
  }
}

void MapList::add(const MapEntry &entry) {
  auto has = [&](uint64_t flag) { return (entry.flags & flag) != 0; };
  if (has(Attach | PointerAndObject))
    attachments.push_back({addressOf(entry.base), addressOf(entry.begin), has(Always)});
  if (has(Attach))
    return;
  std::string_view name = withoutGeneratedBounds(fieldOf(entry.name, 0));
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
                   .implicit = has(Implicit),
                   .close = has(Close),
                   .isQuery = has(ReturnAddress) && entry.size == 0});
}

} // namespace aclang::oclrt::openmp
