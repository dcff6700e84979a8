#include "ir/passes/FlattenForks.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Reductions.h"
#include "ir/Walk.h"
#include "ir/analysis/Automatic.h"
#include "ir/analysis/Effects.h"

#include <algorithm>

namespace aclang::ir {
namespace {

Block inOrder(Workshare workshare) {
  sharedLoops(workshare).back()->accumulators = accumulatorsOf(workshare);
  append(workshare.privates, std::move(workshare.body));
  return withPartials(workshare.reductions, std::move(workshare.privates));
}

Expr answerAlone(const Expr &expr) {
  if (!expr->isTeamQuery())
    return nullptr;
  return int64(expr->is(Op::TeamNumber) || expr->is(Op::ThreadNumber) ? 0 : 1);
}

bool sharesAt(const Workshare &workshare, Level level) {
  return level == Level::Teams ? workshare.overTeams : workshare.overThreads;
}

/// A fork's body, sorted into the loops that its members share and what each of them repeats.
struct ForkParts {
  explicit ForkParts(Fork &fork) : level(fork.level), repeated(fork.body) {
    expandEach(repeated, [&](Stmt stmt, Block &out) {
      // The members would share an automatic loop if they could, so it runs once.
      bool runsOnce = isAutomaticLoop(stmt) || (level == Level::Threads && stmt.is<Single>());
      if (!isShared(stmt) && !runsOnce)
        out.push_back(std::move(stmt));
    });
    walk(fork.body, [&](Stmt &stmt) {
      if (isShared(stmt))
        loops.push_back(&stmt);
    });
    owned = effectsOf(repeated).declared;
    for (const Reduction &reduction : fork.reductions)
      owned.insert(reduction.partial);
  }

  bool isShared(const Stmt &stmt) const {
    return stmt.is<Workshare>() && sharesAt(*stmt.as<Workshare>(), level);
  }

  Level level;
  Block repeated;
  std::vector<Stmt *> loops;
  /// What each member has a copy of.
  VarSet owned;
};

/// Hands a variable that only one loop uses over to that loop, and a reduction that only loops use
/// over to them all.
void moveOwnershipToLoops(Fork &fork) {
  ForkParts parts(fork);
  auto usersOf = [&](const Var &variable) {
    std::vector<Stmt *> users;
    size_t inLoops = 0;
    size_t inAll = 0;
    for (Stmt *loop : parts.loops) {
      size_t before = inLoops;
      walkExprs(*loop, [&](const Expr &expr) { inLoops += expr->variable == variable ? 1 : 0; });
      if (inLoops > before)
        users.push_back(loop);
    }
    walkExprs(fork.body, [&](const Expr &expr) { inAll += expr->variable == variable ? 1 : 0; });
    return inAll == inLoops ? users : std::vector<Stmt *>();
  };

  for (const Reduction &reduction : fork.reductions)
    for (Stmt *loop : usersOf(reduction.partial)) {
      Workshare &workshare = *loop->as<Workshare>();
      if (!effectsOf(workshare.body).mentioned.contains(reduction.partial))
        continue;
      Var partial = makeVariable(reduction.partial->name, reduction.partial->type);
      substitute(workshare.body, {{reduction.partial, use(partial)}});
      Reduction &inner = workshare.reductions.emplace_back(reduction);
      inner.partial = partial;
      inner.target = reduction.count ? deref(use(reduction.partial)) : use(reduction.partial);
    }

  // A loop that runs more than once could carry a value from one run to the next.
  auto runsOnce = [&](const Stmt *loop) {
    auto holds = [&](const Block &block) {
      return std::ranges::any_of(block, [&](const Stmt &stmt) { return &stmt == loop; });
    };
    return !contains<Label>(parts.repeated) &&
           (holds(fork.body) || std::ranges::any_of(fork.body, [&](const Stmt &stmt) {
              return stmt.is<Fork>() && holds(stmt.as<Fork>()->body);
            }));
  };
  VarSet moved;
  for (const Stmt &stmt : fork.body) {
    const auto *decl = stmt.as<Decl>();
    if (decl == nullptr || decl->init)
      continue;
    std::vector<Stmt *> users = usersOf(decl->variable);
    if (users.size() != 1 || !runsOnce(users[0]))
      continue;
    // Threads that share a team's variable must go on sharing it.
    Workshare &workshare = *users[0]->as<Workshare>();
    if (fork.level == Level::Threads || !workshare.overThreads) {
      workshare.privates.insert(workshare.privates.begin(), stmt);
      moved.insert(decl->variable);
    }
  }
  std::erase_if(fork.body, [&](const Stmt &stmt) {
    return stmt.is<Decl>() && moved.contains(stmt.as<Decl>()->variable);
  });
}

/// Says how the program could tell that the fork has one member whose loops fill the device.
std::optional<std::string> howObserved(Fork &fork, bool isInsideLoop) {
  ForkParts parts(fork);
  Effects repeated = effectsOf(parts.repeated);
  bool repeatsEffects =
      repeated.touchesMemory || std::ranges::any_of(repeated.written, [&](const Var &variable) {
        return !repeated.declared.contains(variable);
      });
  if (fork.count && !isConstant(fork.count, 1) && repeatsEffects)
    return "each of its teams or threads has effects of its own";
  if (isInsideLoop)
    return std::nullopt;

  // An array of run-time length is reached through its pointer, so any use may be a store.
  VarSet reachedByPointer = repeated.addressTaken;
  walk(parts.repeated, [&](Stmt &stmt) {
    if (const auto *allocate = stmt.as<Allocate>())
      reachedByPointer.insert(allocate->pointer);
  });
  for (const Stmt *loop : parts.loops) {
    Effects effects = effectsOf(loop->as<Workshare>()->body);
    // A `firstprivate` copy that the loop changes shows where each member's share starts.
    const Block &privates = loop->as<Workshare>()->privates;
    Effects copied = effectsOf(privates);
    for (const Stmt &stmt : privates) {
      const auto *decl = stmt.as<Decl>();
      bool carries = decl != nullptr ? (decl->init || copied.written.contains(decl->variable)) &&
                                           effects.mayChange(decl->variable)
                                     : stmt.is<Allocate>() && copied.touchesMemory;
      if (fork.count && carries)
        return "its teams or threads each change a 'firstprivate' copy";
    }
    for (const Var &variable : parts.owned) {
      if (effects.mentioned.contains(variable) && contains<Atomic, Critical>(parts.repeated))
        return concat("its teams or threads may each have drawn a different '", variable->name,
                      "'");
      bool mayStore = effects.touchesMemory && reachedByPointer.contains(variable);
      bool isArrayPartial = std::ranges::any_of(fork.reductions, [&](const Reduction &reduction) {
        return reduction.count && reduction.partial == variable;
      });
      if (effects.mayChange(variable) || mayStore ||
          (isArrayPartial && effects.mentioned.contains(variable)))
        return concat("its teams or threads each keep '", variable->name, "' across iterations");
    }
  }
  return std::nullopt;
}

std::optional<std::string> howAnyObserved(Stmt &stmt, bool isInsideLoop) {
  std::optional<std::string> reason;
  if (auto *fork = stmt.as<Fork>())
    reason = howObserved(*fork, isInsideLoop);
  forEachBlock(stmt, [&](Block &block) {
    for (Stmt &inner : block)
      if (!reason)
        reason = howAnyObserved(inner, isInsideLoop || stmt.is<Workshare>());
  });
  return reason;
}

class Flattener {
public:
  explicit Flattener(Diagnostics &diagnostics) : diagnostics(diagnostics) {}

  struct Context {
    Expr teamsAlone = boolean(true);
    Expr threadsAlone = boolean(true);
    Expr limitIsOne = boolean(false);
    bool inFork = false;
    bool inLoop = false;
  };

  void run(Block &block, const Context &context) {
    Block out;
    for (Stmt &stmt : block) {
      if (stmt.is<Fork>())
        flattenFork(stmt, context, out);
      else if (stmt.is<Workshare>())
        flattenLoop(stmt, context, out);
      else
        flattenOther(stmt, context, out);
    }
    block = std::move(out);
  }

private:
  static std::optional<std::string> needsExactCounts(Stmt &stmt) {
    if (containsExpr(stmt, [](const Expr &expr) { return expr->isTeamQuery(); }))
      return "it asks about its teams or threads";
    Block copy = {stmt};
    walk(copy, [](Stmt &inner) {
      if (auto *fork = inner.as<Fork>())
        moveOwnershipToLoops(*fork);
    });
    std::optional<std::string> reason = howAnyObserved(copy.front(), false);
    if (!reason)
      stmt = std::move(copy.front());
    return reason;
  }

  void flattenFork(Stmt &stmt, Context context, Block &out) {
    if (auto reason = context.inFork ? std::nullopt : needsExactCounts(stmt)) {
      diagnostics.missed(stmt.location,
                         "the construct runs as written, without loop optimisation: " + *reason);
      out.push_back(std::move(stmt));
      return;
    }
    Fork &fork = *stmt.as<Fork>();
    auto isOne = [](const Expr &count) { return count ? le(count, int64(1)) : boolean(false); };
    Expr alone = either(isOne(fork.count), fork.aloneIf ? fork.aloneIf : boolean(false));
    if (fork.threadLimit)
      context.limitIsOne = let(out, "one_thread", isOne(fork.threadLimit));
    if (fork.level == Level::Teams)
      context.teamsAlone = let(out, "one_team", alone);
    else
      context.threadsAlone = let(out, "one_thread", either(alone, context.limitIsOne));
    context.inFork = true;
    run(fork.body, context);
    append(out, withPartials(fork.reductions, std::move(fork.body)));
  }

  void flattenLoop(Stmt &stmt, const Context &context, Block &out) {
    Workshare &workshare = *stmt.as<Workshare>();
    Expr isAlone = both(workshare.overTeams ? context.teamsAlone : boolean(true),
                        workshare.overThreads ? context.threadsAlone : boolean(true));
    workshare.inOrderIf = workshare.inOrderIf ? either(workshare.inOrderIf, isAlone) : isAlone;
    if (isConstant(workshare.inOrderIf, 1) && (context.inLoop || contains<Fork>(stmt))) {
      Block code = inOrder(std::move(workshare));
      run(code, context);
      return append(out, std::move(code));
    }
    runOnOneThread(workshare.body);
    rewrite(stmt, answerAlone);
    out.push_back(std::move(stmt));
  }

  void flattenOther(Stmt &stmt, Context context, Block &out) {
    context.inLoop |= stmt.is<For, While>();
    forEachExpr(stmt, [](Expr &expr) { expr = rewrite(expr, answerAlone); });
    forEachBlock(stmt, [&](Block &inner) { run(inner, context); });
    if (stmt.is<Single, Critical>())
      forEachBlock(stmt, [&](Block &inner) { append(out, std::move(inner)); });
    else if (!stmt.is<Barrier>())
      out.push_back(std::move(stmt));
  }

  Diagnostics &diagnostics;
};

} // namespace

void runOnOneThread(Block &block) {
  expandEach(block, [](Stmt stmt, Block &out) {
    if (auto *fork = stmt.as<Fork>()) {
      rewrite(fork->body, [](const Expr &expr) {
        return expr->is(Op::ThreadNumber) || expr->is(Op::ThreadCount) ? answerAlone(expr)
                                                                       : nullptr;
      });
      append(out, withPartials(fork->reductions, std::move(fork->body)));
    } else if (auto *workshare = stmt.as<Workshare>()) {
      append(out, inOrder(std::move(*workshare)));
    } else if (auto *single = stmt.as<Single>()) {
      append(out, std::move(single->body));
    } else if (!stmt.is<Barrier>()) {
      out.push_back(std::move(stmt));
    }
  });
}

void dropUnobservedThreads(Block &block) {
  walk(block, [](Stmt &stmt) {
    auto *fork = stmt.as<Fork>();
    if (fork == nullptr || fork->level != Level::Threads)
      return;
    bool asks = containsExpr(stmt, [](const Expr &expr) {
      return expr->is(Op::ThreadNumber) || expr->is(Op::ThreadCount);
    });
    Fork copy = *fork;
    copy.count = copy.count ? copy.count : copy.threadLimit;
    moveOwnershipToLoops(copy);
    if (!asks && !howObserved(copy, false))
      fork->count = int64(1);
  });
}

void flattenForks(Block &body, Diagnostics &diagnostics) { Flattener(diagnostics).run(body, {}); }

} // namespace aclang::ir
