#pragma once

#include "polyhedral/model/Conflicts.h"
#include "polyhedral/model/Guards.h"
#include "polyhedral/parallel/Surroundings.h"

namespace aclang::polyhedral {

/// The dependences of one loop through memory, provided that its checks hold.
class LoopDependences {
public:
  /// `cells` are the places in memory that the loop used to keep a scalar in. Nothing that is left
  /// of the loop may touch them. Throws NotModelled.
  LoopDependences(const ir::For &loop, const std::vector<ir::Expr> &cells,
                  const Surroundings &surroundings);

  /// Why the loop with this counter, the outermost or one inside it, must run in order.
  std::optional<std::string> obstacle(const ir::Var &counter) const;
  /// Whether one statement of the loop's body must run, in some iteration, before another.
  bool mustPrecede(size_t first, size_t second) const;
  bool writesMemory() const { return !arrays.empty(); }

  /// Plan code for the checks.
  ir::Block setup;
  /// Subscripts neither wrap nor leave their rows.
  ir::Expr subscriptsHold;
  ir::Expr arraysAreApart;
  ir::Expr hasIterations;
  /// The pointers that `arraysAreApart` is about.
  ir::VarSet pointers;

private:
  struct Array {
    ir::Var base;
    std::vector<size_t> statements;
    /// Missing if its subscripts have no model.
    std::optional<Conflicts> conflicts;
  };

  void addArray(const ir::Var &base, const Ranges &ranges, const ir::VarSet &counters);
  std::optional<std::string> obstacleIn(const ir::Var &base, const Conflicts &conflicts,
                                        size_t loop) const;

  Accesses accesses;
  IslContext context;
  Model model;
  std::vector<Array> arrays;
};

} // namespace aclang::polyhedral
