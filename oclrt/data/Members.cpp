#include "oclrt/data/Members.h"

#include <algorithm>

namespace aclang::oclrt {
namespace {

/// In order. With several members, the passed item only spans them.
std::vector<HostRange> namedMembers(const std::vector<DataItem> &items, size_t passed) {
  HostRange span = items[passed].range;
  std::vector<HostRange> named;
  for (size_t i = 0; i < items.size(); ++i)
    if (i != passed && items[i].range.size > 0 && span.contains(items[i].range))
      named.push_back(items[i].range);
  if (named.empty() || items[passed].copyIn || items[passed].copyOut)
    named.push_back(span);
  std::ranges::sort(named, {}, &HostRange::begin);
  return named;
}

} // namespace

bool addOtherMembers(const image::Parameter &object, std::span<const image::MemberUse> members,
                     size_t passed, std::vector<DataItem> &items, DataEnvironment &data) {
  HostRange span = items[passed].range;
  uintptr_t base = items[passed].base;
  auto rangeOf = [&](const image::MemberUse &member) {
    return HostRange{base + member.offset, member.size};
  };
  if (members.empty() || span.size == 0)
    return true;
  // A section of an array of structs is not a part of the first one.
  if (members.front().isWhole && !rangeOf(members.front()).contains(span))
    return true;
  if (data.overlaps(hull(span, hull(rangeOf(members.front()), rangeOf(members.back())))))
    return std::ranges::all_of(members, [&](const image::MemberUse &member) {
      return member.size == 0 || span.contains(rangeOf(member)) || data.overlaps(rangeOf(member));
    });

  std::vector<HostRange> named = namedMembers(items, passed);
  size_t before = items.size();
  for (const image::MemberUse &member : members) {
    HostRange used = rangeOf(member);
    // An array of which a section is named must not be sent whole.
    if (!member.isWhole &&
        std::ranges::any_of(named, [&](HostRange part) { return used.contains(part); }))
      continue;
    uintptr_t next = used.begin;
    auto addUpTo = [&](uintptr_t stop) {
      if (next >= stop)
        return;
      items.push_back({.range = {next, stop - next},
                       .base = base,
                       .name = object.name,
                       .copyIn = true,
                       .copyOut = member.writes});
      span = hull(span, items.back().range);
    };
    for (HostRange part : named) {
      addUpTo(std::min(part.begin, used.end()));
      next = std::max(next, part.end());
    }
    addUpTo(used.end());
  }
  if (items.size() > before)
    items.push_back({.range = span, .base = base, .name = object.name});
  return true;
}

bool addHolderOfPointers(const image::Parameter &parameter, uintptr_t base,
                         std::vector<DataItem> &items, std::span<const Attachment> attachments,
                         DataEnvironment &data) {
  HostRange holder{base, parameter.holderBytes};
  if (holder.size == 0 || base == 0 || data.sharesMemory())
    return false;
  std::vector<uintptr_t> pointers = data.waitingPointersIn(holder);
  for (const Attachment &attachment : attachments)
    pointers.push_back(attachment.pointer);
  bool isNeeded = std::ranges::any_of(pointers, [&](uintptr_t pointer) {
    HostRange member{pointer, sizeof(void *)};
    return holder.contains(member) && !data.overlaps(member) &&
           std::ranges::none_of(items,
                                [&](const DataItem &item) { return item.range.contains(member); });
  });
  if (isNeeded && data.overlaps(holder))
    throw Error(concat("part of '", parameter.name,
                       "' is on the device, but not a pointer member whose data is; "
                       "map the whole struct, or that member too"));
  if (isNeeded)
    items.push_back({.range = holder, .base = base, .name = parameter.name, .copyIn = true});
  return isNeeded;
}

} // namespace aclang::oclrt
