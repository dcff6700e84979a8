#pragma once

#include "polyhedral/model/Model.h"

namespace aclang::polyhedral {

/// Accesses whose offsets are `origin` plus the sum of stride times subscript. The strides and the
/// origin hold what is not affine, so that isl can work on the subscripts.
struct Family { // NOLINT(bugprone-exception-escape): moving an isl::set copies it.
  Polynomial origin;
  /// Outermost first. The last is a constant.
  std::vector<Polynomial> strides;
  int64_t size = 0;
  /// Of one access, for each stride.
  std::vector<Polynomial> subscripts;
  isl::set touched;
};

/// In `a[k - i][k]`, a step of `k` is a row and an element, and a step of `i` is a row.
enum class Reading : uint8_t { OneForEachStride, JoinedIfAlike };

/// Of a statement that is one access.
Family familyOf(const Model &model, size_t statement, Reading reading);

/// With the origin and the strides of another, if the access can be written with those.
std::optional<Family> familyLike(const Family &other, const Model &model, size_t statement);

isl::pw_aff least(const isl::set &set, size_t dimension);
isl::pw_aff greatest(const isl::set &set, size_t dimension);
isl::set boxAround(const isl::set &set);

} // namespace aclang::polyhedral
