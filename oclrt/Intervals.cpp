#include "oclrt/Intervals.h"

#include <utility>

namespace aclang::oclrt {

void Intervals::add(HostRange range) {
  if (range.size == 0)
    return;
  auto next = ends.upper_bound(range.begin);
  if (next != ends.begin() && std::prev(next)->second >= range.begin)
    --next;
  for (; next != ends.end() && next->first <= range.end(); next = ends.erase(next))
    range = hull(range, {next->first, next->second - next->first});
  ends.emplace_hint(next, range.begin, range.end());
}

void Intervals::remove(HostRange range) {
  for (HostRange part : within(range)) {
    auto holder = std::prev(ends.upper_bound(part.begin));
    uintptr_t end = std::exchange(holder->second, part.begin);
    if (holder->first == part.begin)
      ends.erase(holder);
    if (part.end() < end)
      ends.emplace(part.end(), end);
  }
}

std::vector<HostRange> Intervals::within(HostRange range) const {
  std::vector<HostRange> parts;
  auto next = ends.upper_bound(range.begin);
  if (next != ends.begin())
    --next;
  for (; next != ends.end() && next->first < range.end(); ++next)
    if (HostRange part = intersection(range, {next->first, next->second - next->first});
        part.size > 0)
      parts.push_back(part);
  return parts;
}

std::vector<HostRange> Intervals::gapsIn(HostRange range) const {
  std::vector<HostRange> gaps;
  uintptr_t from = range.begin;
  for (HostRange part : within(range)) {
    if (from < part.begin)
      gaps.push_back({from, part.begin - from});
    from = part.end();
  }
  if (from < range.end())
    gaps.push_back({from, range.end() - from});
  return gaps;
}

} // namespace aclang::oclrt
