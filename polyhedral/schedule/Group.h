#pragma once

#include "polyhedral/model/Model.h"

namespace aclang::polyhedral {

/// A parallel direction: for each statement of a group, the number of one of its loops.
using Axis = std::map<size_t, size_t>;

/// Statements that share a kernel.
///
/// The axes place each instance at a point, and no dependence joins two points. So the points can
/// be tiled, interleaved and vectorized at will, as long as each keeps its own instances in order.
struct Group {
  /// In program order.
  std::vector<size_t> statements;
  std::vector<Axis> axes;

  bool isAxis(size_t statement, size_t loop) const;
  /// The statement's loops that are not axes, outermost first.
  std::vector<size_t> innerLoops(const Scop &scop, size_t statement) const;
};

/// Finds as many axes as the statements have in common, which may be none.
Group groupTogether(const Model &model, std::vector<size_t> statements);

/// The smallest sets of statements that can each be a kernel, in an order in which they can run.
std::vector<std::vector<size_t>> indivisibleSets(const Model &model);

} // namespace aclang::polyhedral
