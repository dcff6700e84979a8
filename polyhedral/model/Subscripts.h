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
  /// A dimension whose place in that order is not known.
  std::optional<size_t> unordered;
};

/// The shape of one array, as these accesses to it show it. Those at different offsets must share
/// no byte. Without `splitsAtConstants`, only strides that hold a parameter make a dimension.
/// `moreStrides` are in bytes, for rows that no counter steps over. Throws NotModelled.
Shape recoverShape(const Scop &scop, const std::vector<const Access *> &accesses,
                   bool splitsAtConstants, const std::vector<Polynomial> &moreStrides = {});

/// The stride in bytes, if there seems to be one, between planes that only constants choose:
/// `n` in `f[i]`, `f[n + i]` and `f[2 * n + i]`.
std::vector<Polynomial> planeStrides(const Scop &scop, const std::vector<const Access *> &accesses);

/// Whether the place may share bytes with one at another offset from the same pointer.
bool mayOverlapOthers(ir::Expr place);

/// A shape for each array that the nest writes. The others take no part in dependences.
std::vector<Shape> recoverShapes(const Scop &scop, bool splitsAtConstants,
                                 bool guessesPlanes = false);

/// A copy in which each access to one of these arrays knows its element.
Scop withSubscripts(const Scop &scop, const std::vector<Shape> &shapes);

} // namespace aclang::polyhedral
