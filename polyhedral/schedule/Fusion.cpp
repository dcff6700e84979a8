#include "polyhedral/schedule/Fusion.h"

#include "polyhedral/schedule/Contraction.h"
#include "polyhedral/schedule/PointOrder.h"
#include "polyhedral/schedule/Strides.h"

#include <algorithm>

namespace aclang::polyhedral {
namespace {

/// Whether each point has data of its own in the array, which the statement uses.
bool streams(const Scop &scop, const Group &group, size_t statement, const Access &access) {
  return std::ranges::all_of(group.axes, [&](const Axis &axis) {
    return strideOf(scop, access, axis.at(statement)) != Stride::Zero;
  });
}

bool reusesEarlierData(const Scop &scop, const Group &whole, const std::vector<size_t> &nest) {
  for (size_t later : nest)
    for (const Access &access : scop.statements[later].accesses)
      for (size_t earlier = 0; earlier < nest.front() && streams(scop, whole, later, access);
           ++earlier)
        for (const Access &other : scop.statements[earlier].accesses)
          if (other.base == access.base && streams(scop, whole, earlier, other))
            return true;
  return false;
}

} // namespace

bool gainsFromFusion(const Part &nests) {
  const Scop &scop = nests.scop;
  Group whole = groupTogether(nests.model, nests.all());
  if (whole.axes.empty() || std::ranges::any_of(scop.statements, mayBeContraction))
    return false;
  // What a later nest has read ahead of time may not yet be written.
  for (const Statement &statement : scop.statements)
    for (const Access &access : statement.accesses)
      if (access.writes && std::ranges::count(scop.setupReads, access.base, &Access::base) > 0)
        return false;
  // With the axis innermost, a whole tile's columns would lie between one use and the next.
  PointOrder order = choosePointOrder(nests.model, whole);
  if (order.kind == PointOrder::Kind::AxisInnermost)
    return false;

  std::map<size_t, std::vector<size_t>> byNest;
  for (size_t statement : nests.all())
    byNest[scop.statements[statement].position.front()].push_back(statement);
  return std::ranges::all_of(byNest, [&](const auto &entry) {
    const std::vector<size_t> &nest = entry.second;
    Group alone = groupTogether(nests.model, nest);
    if (alone.axes.size() != whole.axes.size())
      return false;
    PointOrder own = choosePointOrder(nests.model, alone);
    return own.kind == order.kind &&
           alone.axes[own.fastAxis].at(nest.front()) ==
               whole.axes[order.fastAxis].at(nest.front()) &&
           (nest.front() == 0 || reusesEarlierData(scop, whole, nest));
  });
}

} // namespace aclang::polyhedral
