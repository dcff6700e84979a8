#pragma once

#include "ir/Stmt.h"

#include <functional>

namespace aclang::codegen::checks {

/// The accesses of an innermost loop that lie between where they are in its first and last
/// iterations.
struct LinearAccesses {
  struct Span {
    ir::Expr place;
    /// In terms of the loop's counter, and of what the loop does not change.
    ir::Expr address;
    /// Every iteration stores it, and none loads through its pointer.
    bool isFilled;
  };

  /// `isWatched` says which places matter.
  LinearAccesses(const ir::For &loop, const std::function<bool(const ir::Expr &)> &isWatched,
                 const std::function<bool(const ir::Var &)> &isAddressTaken);

  bool has(const ir::Expr &place) const;

  /// Each comes after those that must be loaded to find its addresses.
  std::vector<Span> spans;
};

} // namespace aclang::codegen::checks
