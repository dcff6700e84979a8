#pragma once

#include "polyhedral/model/Model.h"

namespace aclang::polyhedral {

/// Some instances of a nest, with the dependences among them alone.
struct Part {
  /// The accesses must have their subscripts. Loops and locals that no statement uses are dropped.
  Part(const IslContext &context, Scop given);
  Part(const Part &) = delete;
  Part &operator=(const Part &) = delete;

  const IslContext &context;
  Scop scop;
  Model model;

  size_t size() const { return scop.statements.size(); }
  std::vector<size_t> all() const;
  /// The number of the first statement with the most loops.
  size_t deepest() const;
  /// How many loops enclose all the statements.
  size_t commonDepth() const;
};

using PartRef = std::shared_ptr<const Part>;

PartRef makePart(const IslContext &context, Scop scop);

/// These statements, which are in program order.
PartRef partOf(const PartRef &whole, const std::vector<size_t> &statements);

/// One iteration of the loop around all the statements. Its counter becomes a parameter.
Scop oneIterationOf(Scop scop);

/// Gives the statement loops of its own, whose bounds can then be narrowed.
void unshareLoops(Scop &scop, Statement &statement);

} // namespace aclang::polyhedral
