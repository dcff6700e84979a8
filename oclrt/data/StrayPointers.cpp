#include "oclrt/data/StrayPointers.h"

#include "oclrt/HostMemory.h"

#include <algorithm>

namespace aclang::oclrt {
namespace {

std::string nameOf(const image::PointerUse &use, const std::string &holder) {
  return concat(holder, use.count == 0 || use.name.empty() ? "[]" : "", use.name.empty() ? "" : ".",
                use.name, use.count > 1 && !use.name.empty() ? "[]" : "");
}

} // namespace

void StrayPointers::search(const image::Parameter &parameter, uintptr_t object) {
  searchObject(parameter.pointers, object, parameter.name);
}

bool StrayPointers::searchObject(const std::vector<image::PointerUse> &uses, uintptr_t object,
                                 const std::string &name) {
  if (uses.empty() || object == 0)
    return true;
  if (!visited.insert({&uses, object}).second)
    return followed.empty() && compared.empty();
  bool isSound = true;
  for (const image::PointerUse &use : uses)
    isSound &= searchUse(use, object, name);
  return isSound;
}

std::optional<StoredPointers> StrayPointers::inspectCopy(const image::PointerUse &use,
                                                         uintptr_t object) const {
  auto copy =
      std::ranges::find_if(copied, [&](HostRange range) { return range.contains({object, 1}); });
  if (copy == copied.end())
    return std::nullopt;
  StoredPointers found;
  for (uintptr_t slot : slotsIn(*copy, use, object))
    if (pointerAt(slot) != 0 && !memory.find(pointerAt(slot)))
      found.strays.push_back(slot);
  return found;
}

bool StrayPointers::searchUse(const image::PointerUse &use, uintptr_t object,
                              const std::string &holder) {
  if (use.count == 1 && std::ranges::count(translated, object + use.offset) > 0)
    return searchObject(use.inner, pointerAt(object + use.offset), holder);
  std::optional<StoredPointers> found = inspectCopy(use, object);
  bool isCopy = found.has_value();
  if (!isCopy)
    found = data.inspect(use, object);
  if (!found)
    return true;
  std::string name = found->strays.empty() && use.inner.empty() ? "" : nameOf(use, holder);
  bool isSound = true;
  for (uintptr_t value : found->attachedValues)
    isSound &= searchObject(use.inner, value, name);
  bool reachesAny = !found->attachedValues.empty();
  for (uintptr_t slot : found->strays) {
    if (std::ranges::count(translated, slot) > 0) {
      reachesAny = true;
      isSound &= searchObject(use.inner, pointerAt(slot), name);
      continue;
    }
    // A pointer that is followed does not belong to the data that ends where its target starts.
    if (use.isFollowed ? !data.presenceOf({pointerAt(slot), 0}) : !data.follow(pointerAt(slot)))
      continue;
    reachesAny = true;
    if (!use.escapes) {
      isSound = false;
      (use.isFollowed ? followed : compared).insert(slot);
      searchObject(use.inner, pointerAt(slot), name);
    } else if (use.isFollowed) {
      messages.insert(concat("'", name, "', which is not attached; name its section in a clause"));
    }
  }
  // Of many pointers, a program may well use only those whose targets it has mapped.
  if (use.isFollowed && !reachesAny && !found->strays.empty())
    messages.insert(concat("'", name, "', but what that points to is not on the device; name its ",
                           "section in a clause"));
  if (isSound && !isCopy && (use.count != 1 || use.inner.empty()))
    data.settle(use, object);
  return isSound;
}

/// Pointers that are only compared, such as the end of a vector, must agree with the others.
std::set<uintptr_t> StrayPointers::toRedirect() const {
  std::set<uintptr_t> slots = followed;
  if (!slots.empty())
    slots.insert(compared.begin(), compared.end());
  return slots;
}

} // namespace aclang::oclrt
