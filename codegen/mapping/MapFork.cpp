#include "codegen/mapping/IterationSpace.h"
#include "codegen/mapping/Mapping.h"
#include "codegen/mapping/ThreadLoops.h"
#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Reductions.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitSerialCode.h"

#include <algorithm>

namespace aclang::codegen {
using namespace ir;

namespace {

/// The size of a work-group whose thread count is computed on the device.
constexpr int64_t threadsWhenUnknown = 256;

/// Drivers for CPUs allow at least this many work-items in a group.
constexpr int64_t threadsOnAnyCpu = 1024;

struct Member {
  Expr number;
  Expr count;
};

using RangeBody = std::function<Block(const Expr &first, const Expr &last)>;

/// A member's part of [first, last) under a static schedule.
Block staticShare(const Expr &first, const Expr &last, const Member &member, const Expr &chunk,
                  const RangeBody &body) {
  Block code;
  if (!chunk) {
    Expr size = let(code, "size", sub(last, first));
    auto start = [&](const Expr &number) {
      return add(first, add(mul(number, div(size, member.count)),
                            minimum(number, rem(size, member.count))));
    };
    Expr from = let(code, "first", start(member.number));
    Expr to = let(code, "last", start(plus(member.number, 1)));
    append(code, body(from, to));
    return code;
  }
  Expr length = let(code, "chunk", maximum(chunk, int64(1)));
  Var from = makeVariable("first", Type::int64());
  Block round;
  Expr to = let(round, "last", minimum(add(use(from), length), last));
  append(round, body(use(from), to));
  code.emplace_back(Decl{from, add(first, mul(member.number, length))});
  code.emplace_back(While{lt(use(from), last),
                          std::move(round),
                          {Assign{use(from), add(use(from), mul(member.count, length))}}});
  return code;
}

Block withSharedReductions(const std::vector<Reduction> &reductions, Block body) {
  Block code;
  Block combine;
  for (const Reduction &reduction : reductions) {
    append(code, declarePartial(reduction));
    append(combine, combineIntoTarget(reduction));
  }
  append(code, std::move(body));
  if (!combine.empty())
    code.emplace_back(Critical{std::move(combine)});
  return code;
}

void answerQueries(Block &block, const std::map<Op, Expr> &answers) {
  rewrite(block, [&](const Expr &expr) {
    auto found = answers.find(expr->op);
    return found == answers.end() ? nullptr : found->second;
  });
}

void dropRepeatedBarriers(Block &block) {
  expandEach(block, [](Stmt stmt, Block &out) {
    if (!stmt.is<Barrier>() || out.empty() || !out.back().is<Barrier>())
      out.push_back(std::move(stmt));
  });
}

/// Threads that take turns need no lock for what only their own team can reach. Whatever lies
/// behind a pointer may be shared with other teams; a variable in a kernel never is.
void dropLocksOnOwnData(Block &block) {
  walk(block, [](Stmt &stmt) {
    if (auto *loop = stmt.as<For>(); loop != nullptr && contains<Critical>(stmt))
      loop->wantsVectors = false;
  });
  expandEach(block, [](Stmt stmt, Block &out) {
    auto *critical = stmt.as<Critical>();
    if (critical == nullptr || effectsOf(critical->body).touchesMemory)
      return out.push_back(std::move(stmt));
    append(out, std::move(critical->body));
  });
}

class ForkMapper {
public:
  ForkMapper(const Fork &fork, const Location &location, const targets::Target &target)
      : location(location), target(target),
        limit(fork.threadLimit ? maximum(fork.threadLimit, int64(1)) : nullptr) {}

  /// Teams are work-groups, and threads are their work-items.
  Block asWorkItems(Fork fork) {
    if (fork.level == Level::Threads && target.mapping == targets::Mapping::Tasks &&
        !contains<Barrier>(fork.body))
      return launchThreadsAsGroups(std::move(fork));
    Block kernel = teamBody(std::move(fork), query(Op::GroupId));
    if (!isConstant(groupSize, 1))
      leaveSerialCodeToFirstThread(kernel);
    startThreads(kernel);
    answerQueries(kernel, {{Op::ThreadNumber, int64(0)}, {Op::ThreadCount, int64(1)}});
    dropRepeatedBarriers(kernel);
    if (isConstant(groupSize, 1))
      runOnOneThread(kernel);
    plan.emplace_back(Launch{"teams", team.count, groupSize, "", std::move(kernel)});
    return std::move(plan);
  }

  /// Each core takes whole teams, and loops over their threads.
  std::optional<Block> asLoops(Fork fork) {
    Var number = makeVariable("team", Type::int64());
    dropUnobservedThreads(fork.body);
    Block body = teamBody(std::move(fork), use(number));
    if (!loopOverEachFork(body, effectsOf(body)))
      return std::nullopt;
    answerQueries(body, {{Op::ThreadNumber, int64(0)}, {Op::ThreadCount, int64(1)}});
    runOnOneThread(body);

    Expr units = query(Op::ComputeUnits);
    Expr tasks = let(plan, "tasks", minimum(team.count, times(units, tasksPerUnit)));
    Var task = makeVariable("task", Type::int64());
    Block share = staticShare(int64(0), team.count, {use(task), tasks}, nullptr,
                              [&](const Expr &first, const Expr &last) {
                                return Block{For{number, first, last, std::move(body)}};
                              });
    plan.emplace_back(Launch{
        "teams", minimum(units, tasks), int64(1), "", {Tasks{task, tasks, std::move(share)}}});
    return std::move(plan);
  }

  /// For one team whose threads should fill the device: each stretch between barriers is a launch.
  std::optional<Block> asLaunches(Fork fork) {
    Var number = makeVariable("thread", Type::int32());
    groupSize = let(plan, "threads", threadsFor(fork, query(Op::ComputeUnits)));
    Block body = threadBody(std::move(fork), {toInt64(use(number)), groupSize});
    answerTeamQueries(body);
    std::optional<Block> steps = loopOverThreads(body, {number, groupSize, groupSize, false}, {});
    if (!steps)
      return std::nullopt;
    auto isThreadLoop = [&](const Stmt &stmt) {
      return stmt.is<For>() && stmt.as<For>()->counter == number;
    };
    splitSerialCode(*steps, {isThreadLoop, [](Block serial) -> Block {
                               return {Launch{"serial", int64(1), int64(1), "", std::move(serial)}};
                             }});
    expandEach(*steps, [&](Stmt stmt, Block &out) {
      if (isThreadLoop(stmt)) {
        Block kernel = std::move(stmt.as<For>()->body);
        prepend(kernel, {Decl{number, cast(number->type, query(Op::GroupId))}});
        stmt.node = Launch{"threads", groupSize, int64(1), "", std::move(kernel)};
      }
      out.push_back(std::move(stmt));
    });
    append(plan, std::move(*steps));
    return std::move(plan);
  }

private:
  static Expr countFor(const Fork &fork, const Expr &otherwise) {
    Expr count = fork.count ? maximum(fork.count, int64(1)) : otherwise;
    return fork.aloneIf ? select(fork.aloneIf, int64(1), count) : count;
  }

  Expr threadsFor(const Fork &fork, const Expr &otherwise) const {
    if (isConstant(fork.count, 1))
      return fork.count;
    return limit ? minimum(countFor(fork, limit), limit) : countFor(fork, otherwise);
  }

  /// The code of one team, with its forks still in it.
  Block teamBody(Fork fork, const Expr &number) {
    Block kernel = {fork};
    if (fork.level == Level::Teams) {
      // Each team gets a fixed share of a loop, so it takes many teams to even out the cores.
      bool sharesLoop = false;
      walk(fork.body, [&](Stmt &stmt) {
        sharesLoop |= stmt.is<Workshare>() && stmt.as<Workshare>()->overTeams;
      });
      Expr usual =
          times(query(Op::ComputeUnits), sharesLoop && target.mapping == targets::Mapping::Tasks
                                             ? tasksPerUnit
                                             : target.groupsPerUnit);
      team = {number, let(plan, "teams", countFor(fork, usual))};
      kernel = withSharedReductions(fork.reductions, std::move(fork.body));
    }
    forwardValues(kernel, [](const Decl &decl) { return isPlanExpr(decl.init); });
    chooseGroupSize(kernel);
    answerTeamQueries(kernel);
    shareAmongTeams(kernel);
    return kernel;
  }

  bool loopOverEachFork(Block &block, const Effects &ofTeam) const {
    Block out;
    bool succeeds = true;
    for (Stmt &stmt : block) {
      auto *fork = stmt.as<Fork>();
      if (fork == nullptr) {
        forEachBlock(stmt, [&](Block &inner) { succeeds &= loopOverEachFork(inner, ofTeam); });
        out.push_back(std::move(stmt));
        continue;
      }
      Threads threads{makeVariable("thread", Type::int32()), groupSize, groupSize};
      if (isConstant(fork->count, 1))
        threads.count = fork->count;
      else if (!allThreadsActive)
        threads.count =
            let(out, "threads", minimum(threadsFor(*fork, int64(target.groupSize)), groupSize));
      bool isAlone = isConstant(threads.count, 1);
      Block body = threadBody(std::move(*fork),
                              {isAlone ? int64(0) : toInt64(use(threads.number)), threads.count});
      std::optional<Block> loops =
          isAlone ? body : loopOverThreads(std::move(body), threads, ofTeam.addressTaken);
      if (!loops)
        return false;
      dropLocksOnOwnData(*loops);
      append(out, std::move(*loops));
    }
    block = std::move(out);
    return succeeds;
  }

  /// One work-group runs on one core, so threads that never meet are better off apart.
  Block launchThreadsAsGroups(Fork fork) {
    Member thread = {query(Op::GroupId),
                     let(plan, "threads", threadsFor(fork, query(Op::ComputeUnits)))};
    groupSize = thread.count;
    Block kernel = threadBody(std::move(fork), thread);
    answerTeamQueries(kernel);
    plan.emplace_back(Launch{"threads", thread.count, int64(1), "", std::move(kernel)});
    return std::move(plan);
  }

  static void forEachFork(Block &block, const std::function<void(Stmt &)> &visit) {
    for (Stmt &stmt : block) {
      if (stmt.is<Fork>())
        visit(stmt);
      else
        forEachBlock(stmt, [&](Block &inner) { forEachFork(inner, visit); });
    }
  }

  void chooseGroupSize(Block &kernel) {
    VarSet declared = effectsOf(kernel).declared;
    Expr largest;
    forEachFork(kernel, [&](Stmt &stmt) {
      Expr wanted = threadsFor(*stmt.as<Fork>(), int64(target.groupSize));
      bool isKnown = isPlanExpr(wanted) && !anyOf(wanted, [&](const Expr &node) {
                       return declared.contains(node->variable);
                     });
      if (!isKnown)
        wanted = limit ? limit : int64(threadsWhenUnknown);
      allThreadsActive &= isKnown && (!largest || same(largest, wanted));
      largest = largest ? maximum(largest, wanted) : wanted;
    });
    bool isGranted =
        !largest || (target.mapping == targets::Mapping::Tasks &&
                     constantOf(largest).value_or(threadsOnAnyCpu + 1) <= threadsOnAnyCpu);
    largest = largest ? largest : int64(1);
    groupSize = let(plan, "group_size", isGranted ? largest : grantedThreads(largest));
  }

  void answerTeamQueries(Block &kernel) const {
    answerQueries(kernel, {{Op::TeamNumber, team.number},
                           {Op::TeamCount, team.count},
                           {Op::ThreadLimit, limit ? limit : groupSize}});
  }

  Block share(const Workshare &workshare, const Member &thread) const {
    Block code = workshare.privates;
    IterationSpace space(workshare, code);
    RangeBody run = [&](const Expr &first, const Expr &last) {
      return space.runRange(first, last);
    };
    RangeBody runInTeam = [&](const Expr &first, const Expr &last) {
      return workshare.overThreads ? staticShare(first, last, thread, workshare.threadChunk, run)
                                   : run(first, last);
    };
    append(code, workshare.overTeams
                     ? staticShare(int64(0), space.size(), team, workshare.teamChunk, runInTeam)
                     : runInTeam(int64(0), space.size()));
    return withSharedReductions(workshare.reductions, std::move(code));
  }

  /// Lowers the constructs that bind to `thread`, and leaves nested forks to `nested`.
  void shareLoops(Block &block, const Member &thread,
                  const std::function<void(Stmt, Block &)> &nested) const {
    Block out;
    for (Stmt &stmt : block) {
      if (stmt.is<Fork>()) {
        nested(std::move(stmt), out);
        continue;
      }
      forEachBlock(stmt, [&](Block &inner) { shareLoops(inner, thread, nested); });
      if (auto *single = stmt.as<Single>())
        stmt.node = If{eq(thread.number, int64(0)), std::move(single->body)};
      const auto *workshare = stmt.as<Workshare>();
      if (workshare != nullptr && (workshare->overTeams || workshare->overThreads)) {
        append(out, share(*workshare, thread));
      } else if (workshare != nullptr) {
        Block loop = {std::move(stmt)};
        runOnOneThread(loop);
        append(out, std::move(loop));
      } else if (!stmt.is<Barrier>() || !isConstant(thread.count, 1)) {
        out.push_back(std::move(stmt));
      }
    }
    block = std::move(out);
  }

  void shareAmongTeams(Block &kernel) const {
    shareLoops(kernel, {int64(0), int64(1)},
               [](Stmt fork, Block &out) { out.push_back(std::move(fork)); });
  }

  void leaveSerialCodeToFirstThread(Block &kernel) const {
    walk(kernel, [&](Stmt &stmt) {
      if (stmt.is<Critical>() && contains<Fork>(stmt))
        throw UserError(stmt.location, "a parallel region inside 'critical' is not supported");
    });
    splitSerialCode(kernel, {[](const Stmt &stmt) { return stmt.is<Fork>(); },
                             [](Block serial) -> Block {
                               return {Barrier{},
                                       If{eq(query(Op::LocalId), int64(0)), std::move(serial)},
                                       Barrier{}};
                             }});
    markTeamMemory(kernel);
  }

  static void markTeamMemory(Block &block) {
    for (Stmt &stmt : block) {
      if (auto *allocate = stmt.as<Allocate>())
        allocate->perGroup = true;
      else if (!stmt.is<Fork>())
        forEachBlock(stmt, markTeamMemory);
    }
  }

  Block threadBody(Fork fork, const Member &thread) const {
    shareLoops(fork.body, thread, [](Stmt nested, Block &out) {
      Block alone = {std::move(nested)};
      runOnOneThread(alone);
      append(out, std::move(alone));
    });
    answerQueries(fork.body, {{Op::ThreadNumber, thread.number}, {Op::ThreadCount, thread.count}});
    return withSharedReductions(fork.reductions, std::move(fork.body));
  }

  /// Work-items beyond the team's size skip the work, but must still meet every barrier.
  Block onlyIf(const Expr &isActive, Block body) const {
    if (!contains<Barrier>(body))
      return {If{isActive, std::move(body)}};
    splitSerialCode(body,
                    {[](const Stmt &stmt) { return stmt.is<Barrier>(); },
                     [&](Block serial) -> Block { return {If{isActive, std::move(serial)}}; }});
    walk(body, [&](Stmt &stmt) {
      bool dependsOnData = false;
      if (contains<Barrier>(stmt))
        forEachExpr(stmt, [&](Expr &expr) { dependsOnData |= readsMemory(expr); });
      const auto *branch = stmt.as<If>();
      if (dependsOnData || (branch != nullptr && readsMemory(branch->condition)))
        throw UserError(location,
                        "barriers under conditions that depend on data are supported only if "
                        "every parallel region of the team has the same number of threads");
    });
    return body;
  }

  void startThreads(Block &block) const {
    Block out;
    for (Stmt &stmt : block) {
      auto *fork = stmt.as<Fork>();
      if (fork == nullptr) {
        forEachBlock(stmt, [&](Block &inner) { startThreads(inner); });
        out.push_back(std::move(stmt));
        continue;
      }
      Member thread = {isConstant(groupSize, 1) ? int64(0) : query(Op::LocalId), groupSize};
      if (!allThreadsActive)
        thread.count =
            let(out, "threads", minimum(threadsFor(*fork, int64(target.groupSize)), groupSize));
      Block body = threadBody(std::move(*fork), thread);
      out.emplace_back(Barrier{});
      append(out, allThreadsActive ? std::move(body)
                                   : onlyIf(lt(thread.number, thread.count), std::move(body)));
      out.emplace_back(Barrier{});
    }
    block = std::move(out);
  }

  const Location &location;
  const targets::Target &target;
  Block plan;
  Member team = {int64(0), int64(1)};
  Expr limit;
  Expr groupSize;
  bool allThreadsActive = true;
};

} // namespace

Block mapFork(Fork fork, const Location &location, const targets::Target &target) {
  while (!fork.body.empty() && fork.body.back().is<Barrier>())
    fork.body.pop_back();
  ForkMapper mapper(fork, location, target);
  std::optional<Block> plan;
  if (target.mapping == targets::Mapping::Tasks &&
      (fork.level == Level::Teams || contains<Barrier>(fork.body))) {
    // A team of a given size that shares no loop is in the style of CUDA, with little work between
    // its barriers.
    bool fillsDevice = fork.level == Level::Threads &&
                       (contains<Workshare>(fork.body) || (!fork.count && !fork.threadLimit));
    plan = fillsDevice ? mapper.asLaunches(fork) : mapper.asLoops(fork);
  }
  return plan ? *plan : ForkMapper(fork, location, target).asWorkItems(fork);
}

} // namespace aclang::codegen
