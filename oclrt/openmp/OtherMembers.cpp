#include "oclrt/openmp/OtherMembers.h"

#include <algorithm>

namespace aclang::oclrt::openmp {
namespace {

/// In order. With several members, the passed item only spans them.
std::vector<HostRange> namedMembers(const MapList &list, size_t passed) {
  HostRange span = list.items[passed].range;
  std::vector<HostRange> named;
  for (size_t i = 0; i < list.items.size(); ++i)
    if (i != passed && list.items[i].range.size > 0 && span.contains(list.items[i].range))
      named.push_back(list.items[i].range);
  if (named.empty() || list.items[passed].copyIn || list.items[passed].copyOut)
    named.push_back(span);
  std::ranges::sort(named, {}, &HostRange::begin);
  return named;
}

HostRange hull(HostRange a, HostRange b) {
  uintptr_t begin = std::min(a.begin, b.begin);
  return {begin, std::max(a.end(), b.end()) - begin};
}

} // namespace

bool addOtherMembers(const image::Parameter &object, size_t passed, MapList &list,
                     DataEnvironment &data) {
  HostRange span = list.items[passed].range;
  uintptr_t base = list.items[passed].base;
  auto rangeOf = [&](const image::MemberUse &member) {
    return HostRange{base + member.offset, member.size};
  };
  if (object.members.empty() || span.size == 0)
    return true;
  // A section of an array of structs is not a part of the first one.
  if (object.members.front().isWhole && !rangeOf(object.members.front()).contains(span))
    return true;
  if (data.overlaps(
          hull(span, hull(rangeOf(object.members.front()), rangeOf(object.members.back())))))
    return std::ranges::all_of(object.members, [&](const image::MemberUse &member) {
      return member.size == 0 || span.contains(rangeOf(member)) || data.overlaps(rangeOf(member));
    });

  std::vector<HostRange> named = namedMembers(list, passed);
  size_t before = list.items.size();
  for (const image::MemberUse &member : object.members) {
    HostRange used = rangeOf(member);
    // An array of which a section is named must not be sent whole.
    if (!member.isWhole &&
        std::ranges::any_of(named, [&](HostRange part) { return used.contains(part); }))
      continue;
    uintptr_t next = used.begin;
    auto addUpTo = [&](uintptr_t stop) {
      if (next >= stop)
        return;
      list.items.push_back({.range = {next, stop - next},
                            .base = base,
                            .name = object.name,
                            .copyIn = true,
                            .copyOut = member.writes});
      span = hull(span, list.items.back().range);
    };
    for (HostRange part : named) {
      addUpTo(std::min(part.begin, used.end()));
      next = std::max(next, part.end());
    }
    addUpTo(used.end());
  }
  if (list.items.size() > before)
    list.items.push_back({.range = span, .base = base, .name = object.name});
  return true;
}

} // namespace aclang::oclrt::openmp
