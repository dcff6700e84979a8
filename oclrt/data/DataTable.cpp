#include "oclrt/data/DataTable.h"

namespace aclang::oclrt {

std::vector<uintptr_t> slotsIn(HostRange range, const image::PointerUse &use, uintptr_t object) {
  uintptr_t first = object + use.offset;
  uint64_t stride = std::max<uint64_t>(use.stride, sizeof(void *));
  uintptr_t end =
      use.count == 0 ? range.end()
                     : std::min(range.end(), first + (use.count - 1) * use.stride + sizeof(void *));
  if (first < range.begin)
    first += (range.begin - first + stride - 1) / stride * stride;
  else if (use.count == 0)
    first -= (first - range.begin) / stride * stride;
  std::vector<uintptr_t> slots;
  for (uintptr_t slot = first; slot + sizeof(void *) <= end; slot += stride)
    slots.push_back(slot);
  return slots;
}

Mapping *DataTable::overlapping(HostRange range) {
  auto after = mappings.upper_bound(range.begin);
  if (after != mappings.begin() && std::prev(after)->second.host.end() > range.begin)
    return &std::prev(after)->second;
  return after != mappings.end() && after->first < range.end() ? &after->second : nullptr;
}

Mapping *DataTable::containing(HostRange range) {
  Mapping *mapping = overlapping({range.begin, 1});
  return mapping != nullptr && mapping->host.contains(range) ? mapping : nullptr;
}

Mapping *DataTable::pointedTo(uintptr_t pointer) {
  if (pointer == 0)
    return nullptr;
  Mapping *mapping = reachedBy(pointer);
  return mapping != nullptr ? mapping : overlapping({pointer - 1, 1});
}

Mapping *DataTable::reachedBy(uintptr_t pointer) {
  if (Mapping *mapping = overlapping({pointer, 1}))
    return mapping;
  auto section = byBase.find(pointer);
  return section != byBase.end() ? section->second : nullptr;
}

std::vector<Mapping *> DataTable::all() {
  std::vector<Mapping *> list;
  list.reserve(mappings.size());
  for (auto &[begin, mapping] : mappings)
    list.push_back(&mapping);
  return list;
}

const Mapping *DataTable::strayPartOf(const Mapping &mapping) {
  uintptr_t base = mapping.hostBase;
  for (auto part = byBase.lower_bound(base); part != byBase.end() && part->first == base; ++part)
    if (part->second->translate(base) != mapping.translate(base))
      return part->second;
  return nullptr;
}

Mapping &DataTable::insert(Mapping mapping) {
  uintptr_t begin = mapping.host.begin;
  Mapping &stored = mappings.emplace(begin, std::move(mapping)).first->second;
  if (stored.hostBase != begin)
    byBase.emplace(stored.hostBase, &stored);
  return stored;
}

void DataTable::erase(const Mapping &mapping) {
  for (auto [entry, last] = byBase.equal_range(mapping.hostBase); entry != last; ++entry)
    if (entry->second == &mapping) {
      byBase.erase(entry);
      break;
    }
  mappings.erase(uintptr_t{mapping.host.begin});
}

} // namespace aclang::oclrt
