#pragma once

#include "ir/Stmt.h"

#include <functional>
#include <span>
#include <unordered_set>

namespace aclang::ir {

/// Keeps the order of insertion, so that output never depends on addresses.
class VarSet {
public:
  void insert(const Var &variable) {
    if (variable && members.insert(variable.get()).second)
      ordered.push_back(variable);
  }
  bool contains(const Var &variable) const { return members.contains(variable.get()); }
  bool empty() const { return ordered.empty(); }
  auto begin() const { return ordered.begin(); }
  auto end() const { return ordered.end(); }

private:
  std::vector<Var> ordered;
  std::unordered_set<const Variable *> members;
};

struct Effects {
  VarSet declared;
  VarSet mentioned;
  /// Wholly or in part, by name. A declaration's initializer does not count.
  VarSet written;
  VarSet addressTaken;
  /// Stores through a pointer, calls a function or prints.
  bool touchesMemory = false;

  bool mayChange(const Var &variable) const {
    return written.contains(variable) || addressTaken.contains(variable);
  }
  /// Whether the expression uses no variable that is declared or written here.
  bool leavesAlone(const Expr &expr) const;
  /// Whether a launch plan can compute the expression before this code runs.
  bool isParameter(const Expr &expr) const;
  /// Mentioned here and declared elsewhere.
  std::vector<Var> free() const;
};

Effects effectsOf(const Block &block);
Effects effectsOf(const Stmt &stmt);

/// Those of a Fork or a Workshare; none for any other statement.
std::span<const Reduction> reductionsOf(const Stmt &stmt);
/// Whether any of those rounds differently when it is regrouped.
bool reducesFloats(const Stmt &stmt);

/// The places that the statement itself stores to.
std::vector<Expr> targetsOf(const Stmt &stmt);

/// The variable that a Decl or an Assign sets as a whole, if any, and its value.
std::pair<Var, Expr> definitionIn(const Stmt &stmt);

/// Visits each outermost place that evaluating `expr` reads, and those read to locate them.
void forEachLoad(const Expr &expr, const std::function<void(const Expr &)> &visit);
/// Visits only the places that are read to locate `place`.
void forEachLoadInAddress(const Expr &place, const std::function<void(const Expr &)> &visit);
/// Visits the places that the statement itself reads.
void forEachLoad(const Stmt &stmt, const std::function<void(const Expr &)> &visit);

/// The places in memory that the block's own assignments and conditions access whatever their data.
std::vector<Expr> certainAccesses(const Block &block);

/// Whether the code uses what only a kernel's own body has: its team, control block or globals.
bool usesKernelFeatures(const Block &block);

/// Whether the value depends on anything but plain local scalars.
bool readsMemory(const Expr &expr);

/// Whether a launch plan can compute this from its variables, without reading device memory.
bool isPlanExpr(const Expr &expr);

} // namespace aclang::ir
