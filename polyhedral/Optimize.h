#pragma once

#include "ir/Stmt.h"
#include "targets/Target.h"

namespace aclang::polyhedral {

/// Each level includes those before it.
enum class Level : uint8_t {
  None,
  Tile,      ///< Scheduling and tiling.
  Stripmine, ///< Inner loops are cut to the vector width.
  Vectorize, ///< Those loops use vector types.
  All,       ///< Register blocks and packing.
};

struct Options {
  Level level = Level::All;
  /// For a nest's parallel loops, outermost first, and then for a contraction's sum. The last
  /// stands for all that follow.
  std::vector<int64_t> tileSizes;
};

/// Returns a faster form of a loop nest, behind the checks that make it right. Its `general` block
/// is left for the caller to fill. If there is none, a remark says why.
/// `stmt` is a Workshare, or a plan's For around workshares.
std::optional<ir::Guard> optimize(const ir::Stmt &stmt, const targets::Target &target,
                                  const Options &options, ir::Diagnostics &diagnostics);

} // namespace aclang::polyhedral
