#pragma once

#include "polyhedral/model/Scop.h"

namespace aclang::polyhedral {

/// A flat array, seen as one of several dimensions.
///
///   a[i * n + j]   =>   a[i][j], with strides n and 1
///
/// Two accesses touch the same element exactly when their subscripts agree, provided that no inner
/// subscript runs over into the next row. A guard checks that.
struct Shape {
  ir::Var base;
  /// Outermost first. The last is 1.
  std::vector<Polynomial> strides;
  /// For each access to the array, its affine subscripts.
  std::vector<std::pair<const Access *, std::vector<Polynomial>>> subscripts;
};

/// A shape for each array that the nest writes. The others take no part in dependences.
/// Without `splitsAtConstants`, only strides that hold a parameter make a dimension.
/// Throws NotModelled.
std::vector<Shape> recoverShapes(const Scop &scop, bool splitsAtConstants);

} // namespace aclang::polyhedral
