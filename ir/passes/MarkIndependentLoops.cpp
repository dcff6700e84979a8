#include "ir/passes/MarkIndependentLoops.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>

namespace aclang::ir {
namespace {

/// Whether the loop may store into memory of which each participant of `scope` has its own copy.
/// Lanes would share one.
bool keepsState(const Stmt &scope, const Workshare &workshare) {
  Effects around = effectsOf(scope);
  Effects inside = effectsOf(workshare.body);
  VarSet pointers;
  walk(scope, [&](const Stmt &stmt) {
    if (const auto *allocate = stmt.as<Allocate>())
      pointers.insert(allocate->pointer);
    for (const Reduction &reduction : reductionsOf(stmt))
      if (reduction.count || reduction.combine == Combine::Custom)
        pointers.insert(reduction.partial);
  });
  return std::ranges::any_of(around.declared, [&](const Var &variable) {
    if (inside.declared.contains(variable))
      return false;
    bool isReachable = pointers.contains(variable) || around.addressTaken.contains(variable);
    return (isReachable && inside.touchesMemory) ||
           (!variable->type.isScalar() && inside.written.contains(variable));
  });
}

/// Whether members can come by different values outside the loops that they share, as by drawing
/// tickets.
bool takesTurns(const Block &block) {
  return std::ranges::any_of(block, [](const Stmt &stmt) {
    bool found = stmt.is<Atomic, Critical, Single>();
    if (!stmt.is<Workshare>())
      forEachBlock(stmt, [&](const Block &inner) { found = found || takesTurns(inner); });
    return found;
  });
}

/// Whether there are several members for certain, and none asks which it is.
bool hasAnonymousMembers(const Stmt &stmt) {
  const Fork &fork = *stmt.as<Fork>();
  auto allowsSeveral = [](const Expr &count) { return !count || constantOf(count) > 1; };
  bool isTeams = fork.level == Level::Teams;
  bool asks = containsExpr(stmt, [&](const Expr &expr) {
    return expr->is(isTeams ? Op::TeamNumber : Op::ThreadNumber);
  });
  return !asks && !takesTurns(fork.body) && allowsSeveral(fork.count) &&
         (isTeams || allowsSeveral(fork.threadLimit)) &&
         (!fork.aloneIf || isConstant(fork.aloneIf, 0));
}

/// The forks whose members share out a loop here, if they make it a promise.
struct Sharers {
  const Stmt *teams = nullptr;
  const Stmt *threads = nullptr;
  bool isInThreads = false;
};

void mark(Block &block, const Sharers &outer) {
  for (Stmt &stmt : block) {
    Sharers inner = outer;
    if (const auto *fork = stmt.as<Fork>()) {
      const Stmt *sharer = !outer.isInThreads && hasAnonymousMembers(stmt) ? &stmt : nullptr;
      (fork->level == Level::Teams ? inner.teams : inner.threads) = sharer;
      inner.isInThreads |= fork->level == Level::Threads;
    }
    if (auto *workshare = stmt.as<Workshare>()) {
      const Stmt *scope =
          workshare->overThreads ? outer.threads : (workshare->overTeams ? outer.teams : &stmt);
      sharedLoops(*workshare).back()->wantsVectors =
          scope != nullptr && !isConstant(workshare->inOrderIf, 1) && !orderedChunk(*workshare) &&
          !keepsState(*scope, *workshare);
    }
    forEachBlock(stmt, [&](Block &nested) { mark(nested, inner); });
  }
}

} // namespace

Expr orderedChunk(const Workshare &workshare) {
  const Expr &chunk = workshare.overThreads ? workshare.threadChunk : workshare.teamChunk;
  if (!chunk || isConstant(chunk, 1))
    return nullptr;
  return maximum(workshare.teamChunk ? workshare.teamChunk : chunk, int64(1));
}

void markIndependentLoops(Block &body) { mark(body, {}); }

void markIfStateless(Workshare &workshare) {
  sharedLoops(workshare).back()->wantsVectors =
      !orderedChunk(workshare) && !keepsState(workshare, workshare);
}

} // namespace aclang::ir
