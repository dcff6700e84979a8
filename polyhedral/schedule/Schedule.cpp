#include "polyhedral/schedule/Schedule.h"

#include "ir/Build.h"
#include "polyhedral/schedule/Blocks.h"
#include "polyhedral/schedule/Expansion.h"
#include "polyhedral/schedule/Strides.h"
#include "polyhedral/schedule/Transposed.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
namespace {

/// Steps in a block. A contraction needs many to repay its packing, and a shallow nest to repay its
/// launches. Otherwise few are best, because the block's own corner runs on one core.
constexpr int64_t longBlock = 128;
constexpr int64_t shortBlock = 32;
/// Time steps in one set of wavefronts, which keeps down the number of empty tiles.
constexpr int64_t longestRun = 512;

bool writesDownColumns(const Scop &scop) {
  return std::ranges::any_of(scop.statements, [&](const Statement &statement) {
    return statement.loops.size() > 2 &&
           std::ranges::any_of(statement.accesses, [&](const Access &access) {
             return access.writes &&
                    strideOf(scop, access, statement.loops.back()) == Stride::Other &&
                    strideOf(scop, access, statement.loops.front()) == Stride::Zero &&
                    strideOf(scop, access, statement.loops[1]) == Stride::Unit;
           });
  });
}

class Scheduler {
public:
  /// Inside a block there are only kernels.
  enum class Scope : uint8_t { Nest, Block };

  Scheduler(bool seeksContractions, Scope scope, std::optional<int64_t> givenBlock = {})
      : seeksContractions(seeksContractions), scope(scope), givenBlock(givenBlock) {}

  Schedule run(const PartRef &nest) const {
    Schedule schedule;
    Pending pending;
    auto flush = [&] {
      if (!pending.group.statements.empty())
        schedule.push_back(kernelFor(partOf(nest, std::exchange(pending, {}).group.statements)));
    };
    for (const std::vector<size_t> &set : indivisibleSets(nest->model)) {
      Pending next = examine(*nest, set);
      std::optional<Step> step = next.hasContraction ? std::nullopt : restructure(nest, next.group);
      if (step) {
        flush();
        schedule.push_back(std::move(*step));
      } else if (std::optional<Pending> both = merge(*nest, pending, next)) {
        pending = std::move(*both);
      } else {
        flush();
        pending = std::move(next);
      }
    }
    flush();
    return schedule;
  }

private:
  /// Statements that are to share a kernel.
  struct Pending {
    Group group;
    bool hasContraction = false;
  };

  Pending examine(const Part &nest, std::vector<size_t> statements) const {
    Group group = groupTogether(nest.model, std::move(statements));
    bool hasContraction = seeksContractions && findContraction(nest.model, group);
    return {std::move(group), hasContraction};
  }

  std::optional<Pending> merge(const Part &nest, const Pending &a, const Pending &b) const {
    if (a.group.statements.empty() || (a.hasContraction && b.hasContraction))
      return std::nullopt;
    std::vector<size_t> statements = a.group.statements;
    std::ranges::copy(b.group.statements, std::back_inserter(statements));
    Pending both = examine(nest, std::move(statements));
    // A statement outside all loops is not worth a launch of its own.
    if (a.group.axes.empty() && b.group.axes.empty())
      return both;
    if (both.group.axes.empty() || both.hasContraction != (a.hasContraction || b.hasContraction))
      return std::nullopt;
    // Unrelated pieces of a block lie across each other, and no one order suits both.
    auto counterOf = [&](size_t statement) {
      return nest.scop.loops[both.group.axes.front().at(statement)].atom;
    };
    if (scope == Scope::Block &&
        (counterOf(a.group.statements.front()) != counterOf(b.group.statements.front()) ||
         (!seeksContractions && a.group.axes.size() != b.group.axes.size())))
      return std::nullopt;
    return both;
  }

  Step kernelFor(const PartRef &part) const {
    Group group = groupTogether(part->model, part->all());
    if (group.axes.empty())
      return {part, Serial{}};
    return {part,
            Parallel{group, seeksContractions ? findContraction(part->model, group) : std::nullopt,
                     choosePointOrder(part->model, group)}};
  }

  /// Nothing, if one kernel is the best that can be done for the group.
  std::optional<Step> restructure(const PartRef &nest, const Group &group) const {
    bool hasSum = seeksContractions && std::ranges::any_of(group.statements, [&](size_t s) {
                    return mayBeContraction(nest->scop.statements[s]);
                  });
    if (scope == Scope::Block || !nest->scop.reductions.empty() || (!hasSum && !group.axes.empty()))
      return std::nullopt;
    PartRef part = partOf(nest, group.statements);
    if (part->scop.statements[part->deepest()].loops.size() < 2)
      return std::nullopt;
    std::optional<Step> step = hasSum ? aroundContraction(part, !group.axes.empty()) : std::nullopt;
    if (step || !group.axes.empty())
      return step;

    if (std::optional<Expansion> expansion = expandArrays(*part))
      return expanded(part, std::move(*expansion));
    size_t depth = part->scop.statements[part->deepest()].loops.size();
    int64_t size = givenBlock.value_or(depth > 2 ? shortBlock : longBlock);
    // Blocks and tiles keep the program's order inside, but a parallel kernel can choose its own.
    step = writesDownColumns(part->scop) ? byIteration(part) : std::nullopt;
    step = step ? step : inBlocks(part, size, false);
    step = step ? step : inBlocksWithoutLocals(part, size);
    step = step ? step : inWavefronts(part);
    step = step ? step : inBlocks(part, 1, false);
    return step ? step : byIteration(part);
  }

  std::optional<Step> aroundContraction(const PartRef &part, bool isParallel) const {
    if (std::optional<Step> step = inBlocks(part, givenBlock.value_or(longBlock), true))
      return step;
    for (auto expand : {expandLocals, expandArrays})
      if (std::optional<Expansion> expansion = expand(*part))
        if (Step step = expanded(part, std::move(*expansion));
            hasContraction({step}) || (!isParallel && hasBlocks({step})))
          return step;
    return std::nullopt;
  }

  /// A local that spans an inner loop cannot cross from one block of that to the next.
  std::optional<Step> inBlocksWithoutLocals(const PartRef &part, int64_t size) const {
    std::optional<Expansion> expansion =
        std::ranges::any_of(
            part->scop.locals,
            [&](const Scop::Local &local) { return local.depth < part->scop.depth(); })
            ? expandLocals(*part)
            : std::nullopt;
    if (!expansion)
      return std::nullopt;
    std::optional<Step> step = inBlocks(makePart(part->context, expansion->scop), size, false);
    if (!step)
      return std::nullopt;
    return Step{part, Prepared{expansion->setup, expansion->expanded, {std::move(*step)}}};
  }

  Step expanded(const PartRef &part, Expansion expansion) const {
    return Step{part, Prepared{std::move(expansion.setup), std::move(expansion.expanded),
                               run(makePart(part->context, std::move(expansion.scop)))}};
  }

  std::optional<Step> inBlocks(const PartRef &part, int64_t size, bool needsContraction) const {
    std::vector<size_t> loops = part->scop.statements[part->deepest()].loops;
    // Blocks of a sum, and best of the innermost one, leave the largest contraction.
    if (needsContraction) {
      std::ranges::reverse(loops);
      for (const Access &access : part->scop.statements[part->deepest()].accesses)
        std::erase_if(loops, [&](size_t loop) {
          return access.writes && strideOf(part->scop, access, loop) != Stride::Zero;
        });
    }
    std::erase_if(loops, [&](size_t loop) {
      return part->scop.constantTrips(loop).value_or(2 * size) / 2 < size;
    });
    for (size_t loop : loops) {
      std::optional<Blocks> blocks = cutIntoBlocks(*part, loop, size, false);
      if (!blocks)
        continue;
      size_t axes = axesOfBulk(*blocks, needsContraction);
      if (axes < 2 && !needsContraction && size > 1 && loop == loops.front())
        if (std::optional<Blocks> saved = cutIntoBlocks(*part, loop, size, true);
            saved && axesOfBulk(*saved, false) > axes)
          // Saved operands are packed already.
          return Step{part, Prepared{saved->setup, {}, {repeat(part, loop, *saved, false)}}};
      if (axes > 0)
        return repeat(part, loop, *blocks, seeksContractions && size > 1);
    }
    return std::nullopt;
  }

  static Step repeat(const PartRef &part, size_t loop, const Blocks &blocks, bool packs) {
    return {part, Repeated{blocks.first, part->scop.loops[loop].counter, blocks.steps, blocks.size,
                           Scheduler(packs, Scope::Block).run(blocks.pieces)}};
  }

  /// The fewest that any piece of it has. Zero if it is of no use.
  size_t axesOfBulk(const Blocks &blocks, bool needsContraction) const {
    bool hasContraction = false;
    std::optional<size_t> fewest;
    for (const std::vector<size_t> &set : indivisibleSets(blocks.pieces->model)) {
      if (std::ranges::find_first_of(set, blocks.bulk) == set.end())
        continue;
      Pending found = examine(*blocks.pieces, set);
      fewest = std::min(fewest.value_or(SIZE_MAX), found.group.axes.size());
      hasContraction |= found.hasContraction;
    }
    return hasContraction || !needsContraction ? fewest.value_or(0) : 0;
  }

  std::optional<Step> inWavefronts(const PartRef &part) const {
    std::optional<Band> band = findBand(*part);
    if (!band)
      return std::nullopt;
    // A loop inside the band's own goes over the same column for many points.
    if (std::optional<Transposed> transposed =
            !band->startsWithTime && part->scop.depth() > band->directions.size()
                ? transposeColumns(*part)
                : std::nullopt)
      return Step{part,
                  Prepared{std::move(transposed->nest.setup),
                           {},
                           {kernelFor(makePart(part->context, std::move(transposed->filling))),
                            {makePart(part->context, std::move(transposed->nest.scop)),
                             Wavefronts{*band}}}}};
    if (!band->startsWithTime)
      return Step{part, Wavefronts{std::move(*band)}};
    Scop scop = part->scop;
    Loop &time = scop.loops[scop.statements.front().loops.front()];
    ir::Var first = ir::makeVariable(time.counter->name + "_run", ir::Type::int64());
    Polynomial begin = scop.addParameter(first);
    time.lower = {begin};
    time.upper.insert(time.upper.begin(), begin + longestRun);
    return Step{part, Repeated{first,
                               nullptr,
                               {Polynomial::of(time.atom)},
                               longestRun,
                               {{makePart(part->context, std::move(scop)), Wavefronts{*band}}}}};
  }

  std::optional<Step> byIteration(const PartRef &part) const {
    if (part->commonDepth() == 0 ||
        std::ranges::count(part->scop.locals, 0, &Scop::Local::depth) > 0)
      return std::nullopt;
    const Loop &loop = part->scop.loops[part->scop.statements.front().loops.front()];
    Scop iteration = oneIterationOf(part->scop);
    Schedule body = {
        expanded(makePart(part->context, iteration), expandOutermostLocals(iteration))};
    if (!anyStep(body, [](const Step &step) {
          return std::holds_alternative<Parallel>(step.how) ||
                 std::holds_alternative<Wavefronts>(step.how);
        }))
      return std::nullopt;
    return Step{
        part,
        Repeated{loop.counter, loop.counter, {Polynomial::of(loop.atom)}, 1, std::move(body)}};
  }

  bool seeksContractions;
  Scope scope;
  std::optional<int64_t> givenBlock;
};

} // namespace

bool anyStep(const Schedule &schedule, const std::function<bool(const Step &)> &test) {
  return std::ranges::any_of(schedule, [&](const Step &step) {
    const auto *prepared = std::get_if<Prepared>(&step.how);
    const auto *repeated = std::get_if<Repeated>(&step.how);
    return test(step) || (prepared != nullptr && anyStep(prepared->body, test)) ||
           (repeated != nullptr && anyStep(repeated->body, test));
  });
}

bool hasContraction(const Schedule &schedule) {
  return anyStep(schedule, [](const Step &step) {
    const auto *kernel = std::get_if<Parallel>(&step.how);
    return kernel != nullptr && kernel->contraction;
  });
}

bool hasBlocks(const Schedule &schedule) {
  return anyStep(schedule, [](const Step &step) {
    const auto *blocks = std::get_if<Repeated>(&step.how);
    return blocks != nullptr && blocks->original && blocks->stride > 1;
  });
}

Schedule scheduleNest(const PartRef &nest, bool seeksContractions,
                      std::optional<int64_t> givenBlock) {
  // Splitting a parallel nest pays only if a contraction comes of it.
  seeksContractions &= std::ranges::any_of(nest->scop.statements, mayBeContraction);
  if (Group whole = groupTogether(nest->model, nest->all());
      !seeksContractions && !whole.axes.empty())
    return {{nest, Parallel{whole, std::nullopt, choosePointOrder(nest->model, whole)}}};
  return Scheduler(seeksContractions, Scheduler::Scope::Nest, givenBlock).run(nest);
}

} // namespace aclang::polyhedral
