#include "ir/passes/PrivatizeScalars.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/FlowGraph.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>

namespace aclang::ir {
namespace {

/// Whether other threads can see an iteration's values on purpose.
bool meetsOtherThreads(const Block &block) {
  return std::ranges::any_of(block, [](const Stmt &stmt) {
    bool meets = stmt.is<Barrier>();
    if (!stmt.is<Fork>())
      forEachBlock(stmt, [&](const Block &inner) { meets = meets || meetsOtherThreads(inner); });
    return meets;
  });
}

class Privatizer {
public:
  explicit Privatizer(Block &body) : body(body), pinned(effectsOf(body).addressTaken) {
    walk(body, [&](Stmt &stmt) {
      if (const auto *atomic = stmt.as<Atomic>())
        pinned.insert(owningVariable(atomic->target));
      if (stmt.is<Critical>())
        for (const Var &variable : effectsOf(stmt).written)
          pinned.insert(variable);
      for (const Reduction &reduction : reductionsOf(stmt))
        pinned.insert(reduction.partial);
    });
  }

  void mendParallelLoops(Block &block, const VarSet &threadOwned) {
    for (Stmt &stmt : block) {
      if (auto *workshare = stmt.as<Workshare>())
        mend(*workshare, stmt.location, threadOwned);
      VarSet declared = stmt.is<Fork>() ? effectsOf(stmt).declared : VarSet();
      const VarSet &inner = stmt.is<Fork>() ? declared : threadOwned;
      forEachBlock(stmt, [&](Block &nested) { mendParallelLoops(nested, inner); });
    }
  }

  void narrowScopes() {
    // Moving one variable inwards leaves the flow of the others as it was.
    FlowGraph flow(body);
    std::map<const Stmt *, std::vector<Var>> moves;
    std::set<const Stmt *> collapsed;
    walk(body, [&](Stmt &stmt) {
      if (auto *workshare = stmt.as<Workshare>())
        for (Stmt *loop = &workshare->body.front(); loop != &innermostLoop(*workshare);
             loop = &bodyOfLoop(*loop)->front())
          collapsed.insert(loop);
      if (bodyOfLoop(stmt) != nullptr && !collapsed.contains(&stmt))
        for (const Var &variable : candidates(stmt, flow))
          if (!flow.isLiveAfter(stmt, variable))
            moves[&stmt].push_back(variable);
    });
    applyMoves(body, moves);
  }

  /// The shared variables that were made private, each with its loop.
  std::vector<std::pair<Var, Location>> mended;

private:
  static Stmt &innermostLoop(Workshare &workshare) {
    Stmt *loop = &workshare.body.front();
    for (int64_t level = 1; level < workshare.depth; ++level)
      loop = &bodyOfLoop(*loop)->front();
    return *loop;
  }

  std::vector<Var> candidates(Stmt &loop, const FlowGraph &flow) const {
    const Block &iteration = *bodyOfLoop(loop);
    if (meetsOtherThreads(iteration) || isEnteredByJump(loop, body))
      return {};
    Effects effects = effectsOf(iteration);
    VarSet inHeader;
    if (const auto *uncounted = loop.as<While>())
      inHeader = effectsOf(uncounted->step).mentioned;
    forEachExpr(loop, [&](Expr &expr) {
      walk(expr, [&](const Expr &node) { inHeader.insert(node->variable); });
    });
    std::vector<Var> result;
    for (const Var &variable : effects.written)
      if (variable->type.isScalar() && !effects.declared.contains(variable) &&
          !pinned.contains(variable) && !inHeader.contains(variable) &&
          !flow.readsBeforeWriting(loop, variable))
        result.push_back(variable);
    return result;
  }

  static Expr declareCopy(Block &iteration, const Var &variable) {
    Var copy = makeVariable(variable->name, variable->type);
    substitute(iteration, {{variable, use(copy)}});
    iteration.insert(iteration.begin(), Decl{copy});
    return use(copy);
  }

  /// Works inside out, so that each variable ends in the innermost loop that can own it.
  static void applyMoves(Block &block, const std::map<const Stmt *, std::vector<Var>> &moves) {
    for (Stmt &stmt : block) {
      forEachBlock(stmt, [&](Block &inner) { applyMoves(inner, moves); });
      if (auto found = moves.find(&stmt); found != moves.end())
        for (const Var &variable : found->second)
          declareCopy(*bodyOfLoop(stmt), variable);
    }
  }

  static bool isRead(const Block &block, const Var &variable) {
    bool read = false;
    walk(block, [&](const Stmt &stmt) {
      forEachLoad(stmt, [&](const Expr &place) { read |= place->variable == variable; });
    });
    return read;
  }

  static void writeThrough(Block &iteration, const Expr &copy, const Var &original) {
    expandEach(iteration, [&](Stmt stmt, Block &out) {
      bool sets = std::ranges::any_of(targetsOf(stmt), [&](auto &t) { return same(t, copy); });
      out.push_back(std::move(stmt));
      if (sets)
        out.emplace_back(Assign{use(original), copy});
    });
  }

  void mend(Workshare &workshare, const Location &location, const VarSet &threadOwned) {
    struct Finding {
      Var variable;
      bool isLive, isAlwaysWritten;
    };
    Stmt &loop = innermostLoop(workshare);
    FlowGraph flow(body);
    std::vector<Finding> findings;
    for (const Var &variable : candidates(loop, flow))
      findings.push_back({variable, flow.isLiveAfter(loop, variable),
                          flow.writesInEveryIteration(loop, variable)});

    Block &iteration = *bodyOfLoop(loop);
    VarSet declaredPrivate = effectsOf(workshare.privates).declared;
    for (const auto &[variable, isLive, isAlwaysWritten] : findings) {
      bool isShared = !threadOwned.contains(variable) && !declaredPrivate.contains(variable) &&
                      (workshare.overTeams || workshare.overThreads);
      if ((isLive && !isShared) || (!isAlwaysWritten && !isRead(iteration, variable)))
        continue;
      Expr copy = declareCopy(iteration, variable);
      if (isLive && isAlwaysWritten)
        appendToLastIteration(workshare, {Assign{use(variable), copy}});
      else if (isLive)
        writeThrough(iteration, copy, variable);
      if (isShared)
        mended.emplace_back(variable, location);
    }
  }

  Block &body;
  /// Variables that can be reached in ways that the flow graph does not see.
  VarSet pinned;
};

} // namespace

bool privatizeScalars(Block &body, Diagnostics &diagnostics) {
  Privatizer privatizer(body);
  privatizer.mendParallelLoops(body, {});
  privatizer.narrowScopes();
  for (const auto &[variable, location] : privatizer.mended)
    diagnostics.done(
        location,
        concat("'", variable->name,
               "' is shared, but each iteration writes it before reading it: made it private"));
  return !privatizer.mended.empty();
}

void narrowScopes(Block &body) { Privatizer(body).narrowScopes(); }

} // namespace aclang::ir
