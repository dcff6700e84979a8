#pragma once

#include "polyhedral/model/Guards.h"
#include "polyhedral/model/Model.h"

namespace aclang::polyhedral {

/// Frees the pieces of a block from waiting for each other's reads. A row or column that a step
/// only reads is copied when it is first needed, so later steps may overwrite it at once.
///
///   for (k in block) for (i, j outside) d[i][j] = min(d[i][j], d[i][k] + d[k][j]);
///     =>   ... column[k][i] = d[i][k]; ... row[k][j] = d[k][j]; ... column[k][i] + row[k][j]
class OperandSaver {
public:
  /// `pieces` are the steps [begin, begin + size) of `whole`. Plan code goes to `setup`.
  OperandSaver(const IslContext &context, const Scop &whole, Scop &pieces, Polynomial begin,
               int64_t size, ir::Block &setup);

  /// Puts the copies before the piece, whose step is the loop at `step`. Returns their number.
  size_t save(size_t piece, size_t step);

private:
  bool isSteady(size_t piece, const Access &read, size_t free) const;
  Statement copyOf(Statement &piece, const Access &read, size_t step, size_t free);

  Scop &scop;
  Model model;
  Polynomial begin;
  int64_t size;
  ir::Block &setup;
  Ranges ranges;
};

} // namespace aclang::polyhedral
