#pragma once

#include "polyhedral/schedule/Group.h"

namespace aclang::polyhedral {

/// The order in which a tile runs its instances. One axis, the fast one, goes inside the others.
struct PointOrder {
  enum class Kind : uint8_t {
    /// `for i for k`, with lanes along k. For a point whose own loops walk along memory.
    InnerLanes,
    /// `for i for k`, with lanes along i. Each lane keeps its sums in order, and in a register.
    AxisLanes,
    /// `for k for i`, with lanes along i. For loops that would otherwise walk down columns.
    AxisInnermost,
  };

  Kind kind = Kind::AxisLanes;
  size_t fastAxis = 0;
  /// For InnerLanes: the loops that get them.
  std::vector<size_t> laneLoops;
  /// By axis: the most iterations in a tile that suit the caches, or zero for no limit.
  std::vector<int64_t> largestTile;
};

/// The heuristics: this looks at strides and reuse, and any answer would be correct.
PointOrder choosePointOrder(const Model &model, const Group &group);

} // namespace aclang::polyhedral
