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

  std::optional<int64_t> givenTileSize(size_t dimension) const {
    if (tileSizes.empty())
      return std::nullopt;
    return tileSizes[std::min(dimension, tileSizes.size() - 1)];
  }
};

struct Tuning {
  /// A faster form of the nest, behind the checks that make it right. Its `general` block is left
  /// for the caller to fill.
  std::optional<ir::Guard> guard;
  bool hasVectors = false;
  /// What was done.
  std::vector<std::string> remarks;
  /// If there is no guard, what stood in the way.
  std::string obstacle;
  bool wasTooCostly = false;
};

/// `stmt` is a Workshare, or a plan's For around workshares.
Tuning optimize(const ir::Stmt &stmt, const targets::Target &target, const Options &options);

/// The same, but with no guard and no obstacle unless the nest can be cut into blocks.
Tuning optimizeInBlocks(const ir::Stmt &stmt, const targets::Target &target,
                        const Options &options);

/// One kernel for consecutive workshares. There is no guard unless that is right and pays.
Tuning fuse(const ir::Block &loops, const targets::Target &target, const Options &options);

} // namespace aclang::polyhedral
