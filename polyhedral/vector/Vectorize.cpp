#include "polyhedral/vector/Vectorize.h"

#include "ir/Build.h"
#include "ir/Limits.h"
#include "ir/Loops.h"
#include "ir/Reductions.h"
#include "ir/Walk.h"
#include "ir/analysis/Accumulation.h"
#include "ir/analysis/Effects.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/StructureJumps.h"
#include "polyhedral/vector/Addresses.h"
#include "polyhedral/vector/Cost.h"
#include "polyhedral/vector/Jam.h"
#include "polyhedral/vector/Prefetch.h"
#include "polyhedral/vector/SplitRows.h"
#include "polyhedral/vector/Widen.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;

namespace {

constexpr int64_t mostLanes = 16;

bool hasGathers(const For &loop) {
  bool found = false;
  auto note = [&](const Expr &place) {
    found = found || (!place->variable && mentions(place, loop.counter) &&
                      !isContiguous(place, loop.counter));
  };
  walk(loop.body, [&](const Stmt &stmt) {
    forEachLoad(stmt, note);
    std::ranges::for_each(targetsOf(stmt), note);
  });
  return found;
}

/// There may be more than a vector type has.
unsigned chooseLanes(const For &loop, const VectorOptions &options) {
  uint64_t widest = 1;
  size_t operations = 0;
  walkExprs(loop.body, [&](const Expr &expr) {
    if (expr->isPlace() && expr->type.isNumber() && (!expr->variable || expr->type.isFloat()))
      widest = std::max(widest, expr->type.size());
    operations += expr->type.isFloat() && !expr->isPlace() && !expr->operands.empty() ? 1 : 0;
  });
  int64_t lanes = options.vectorBytes / static_cast<int64_t>(widest);
  // A chain of additions needs several registers in flight to hide its latency. A long body has
  // other work to do meanwhile, and no registers to spare.
  constexpr size_t longBody = 16;
  if ((!loop.accumulators.empty() || contains<For, While>(loop.body)) && operations <= longBody &&
      !options.fillsOneRegister)
    lanes = hasGathers(loop) ? std::max<int64_t>(lanes, 8) : 4 * lanes;
  lanes = std::min(lanes, 2 * mostLanes);
  if (auto trips = constantOf(sub(loop.end, loop.begin)))
    while (lanes > 2 && lanes > *trips)
      lanes /= 2;
  return lanes;
}

/// Drivers' compilers vectorize simple innermost loops on their own.
bool driverWouldVectorize(const For &loop) {
  Effects effects = effectsOf(loop.body);
  return effects.touchesMemory && !contains<For, While, If, Call, Atomic>(loop.body) &&
         std::ranges::all_of(effects.written,
                             [&](const Var &each) { return effects.declared.contains(each); }) &&
         !hasGathers(loop) && repetitions(loop) > mostLanes;
}

/// The same loop, in a form whose trips a driver's compiler cannot count. It would otherwise
/// vectorize and unroll the few iterations that are left over, which nearly doubles build times.
Block withTripsHidden(For loop) {
  Expr counter = use(loop.counter);
  return {Decl{loop.counter, loop.begin},
          While{lt(counter, loop.end),
                std::move(loop.body),
                {Assign{counter, minimum(plus(counter, 1), loop.end)}}}};
}

/// Code, with what is expected of it.
struct Version {
  Block code;
  double cost = 0;
  std::vector<std::string> vectorized;

  void add(Version more, double repetitions = 1) {
    append(code, std::move(more.code));
    cost += repetitions * more.cost;
    vectorized.insert(vectorized.end(), more.vectorized.begin(), more.vectorized.end());
  }
};

class Vectorizer {
public:
  Vectorizer(const Block &kernel, const VectorOptions &options)
      : options(options), addressTaken(effectsOf(kernel).addressTaken) {}

  Version run(Block block) const {
    Version result;
    for (Stmt &stmt : block) {
      auto *loop = stmt.as<For>();
      std::optional<Version> vector;
      if (loop != nullptr && loop->wantsVectors && !isTooLargeToTune(loop->body))
        vector = inLanes(*loop);
      Version scalar = runInside(std::move(stmt));
      bool pays = vector && vector->cost <= options.allowance * scalar.cost;
      result.add(pays ? std::move(*vector) : std::move(scalar));
    }
    return result;
  }

private:
  Version runInside(Stmt stmt) const {
    Version result{.cost = ownCost(stmt, options.vectorBytes)};
    double repeats = repetitions(stmt);
    if (auto *loop = stmt.as<For>();
        loop != nullptr && !std::exchange(loop->wantsVectors, false) && driverWouldVectorize(*loop))
      repeats /= 3;
    forEachBlock(stmt, [&](Block &inner) {
      Version version = run(std::move(inner));
      inner = std::exchange(version.code, {});
      result.add(std::move(version), repeats);
    });
    result.code.push_back(std::move(stmt));
    return result;
  }

  /// Whether all that the loop does to variables from outside can be seen in it.
  bool isSelfContained(const For &loop) const {
    Effects effects = effectsOf(loop.body);
    return std::ranges::none_of(effects.free(), [&](const Var &variable) {
      // The schedule gives the points of a tile one copy of their private arrays between them.
      return variable->type.isScalar() ? addressTaken.contains(variable)
                                       : options.isScheduled && effects.mayChange(variable);
    });
  }

  std::optional<Version> inLanes(For loop) const {
    std::optional<Block> body = structureJumps(cloneWithFreshVariables(loop.body));
    if (loop.step != 1 || !body || !isSelfContained(loop))
      return std::nullopt;
    loop.body = std::move(*body);
    walk(loop.body, [](Stmt &inner) {
      if (auto *nested = inner.as<For>())
        nested->wantsVectors = false;
    });
    loop.wantsVectors = false;
    simplify(loop.body);
    forwardIndices(loop);
    Block prologue = hoistInvariants(loop);
    double trips = repetitions(loop);

    std::optional<Block> rows = splitRows(loop);
    Block *place = rows ? &rows->back().as<While>()->body : nullptr;
    auto row = rows ? std::ranges::find_if(*place, &Stmt::is<For>) : Block::iterator();
    std::optional<Version> result = inStrips(rows ? *row->as<For>() : loop, trips);
    if (result && rows) {
      place->insert(place->erase(row), result->code.begin(), result->code.end());
      result->code = std::move(*rows);
    }
    if (result && !prologue.empty()) {
      append(prologue, std::move(result->code));
      result->code = {If{lt(loop.begin, loop.end), std::move(prologue)}};
    }
    return result;
  }

  std::optional<Version> inStrips(For loop, double trips) const {
    dropIdleAccumulators(loop.accumulators, effectsOf(loop.body).written);
    const Type &type = loop.counter->type;
    // The remainder's counter is declared outside it, where another loop may have the same one.
    Var own = makeVariable(loop.counter->name, type);
    substitute(loop.body, {{loop.counter, use(own)}});
    loop.counter = own;
    For strips{makeVariable(loop.counter->name, type), loop.begin, loop.end,
               cloneWithFreshVariables(loop.body)};
    substitute(strips.body, {{loop.counter, use(strips.counter)}});
    gatherOnce(strips);
    Expr applies = widenSubscripts(strips);
    strips.accumulators = loop.accumulators;
    unsigned wanted = chooseLanes(strips, options);
    unsigned lanes = std::min<unsigned>(wanted, mostLanes);
    Block before;
    Block after;
    std::optional<Strip> strip = options.useVectorTypes
                                     ? vectorStrip(strips, lanes, before, after)
                                     : Strip{{oneLaneAtATime(strips.body, strips.counter, lanes)}};
    if (!strip || trips < lanes)
      return std::nullopt;

    Version result{.vectorized = {loop.counter->name}};
    // Lanes wait for the one that loops longest.
    result.cost = costOf(strip->code, options.vectorBytes) * (strip->hasDivergentLoop ? 2 : 1) *
                  trips / lanes;
    Block &out = result.code;
    Expr end = toInt64(loop.end);
    Expr whole =
        cast(type, sub(end, rem(maximum(sub(end, toInt64(loop.begin)), int64(0)), int64(lanes))));
    Expr split = let(out, loop.counter->name + "_split", select(applies, whole, loop.begin));
    append(out, std::move(before));
    if (isConstant(sub(split, loop.begin), lanes)) {
      substitute(strip->code, {{strips.counter, loop.begin}});
      append(out, std::move(strip->code));
    } else {
      if (hasGathers(strips))
        prefetchColumns(strip->code);
      Expr begin = loop.begin;
      if (wanted > lanes && options.isScheduled && options.useVectorTypes &&
          contains<For>(strip->code))
        if (std::optional<Block> pairs = jamStrips(strip->code, strips.counter, lanes)) {
          begin = let(out, loop.counter->name + "_paired",
                      sub(split, rem(sub(split, begin), number(type, wanted))));
          append(out, cloneWithFreshVariables(
                          {For{strips.counter, loop.begin, begin, std::move(*pairs), wanted}}));
        }
      out.emplace_back(For{strips.counter, begin, split, std::move(strip->code), lanes});
    }
    append(out, std::move(after));
    loop.begin = split;
    if (split->is(Op::Int) && loop.end->is(Op::Int)) {
      result.cost += costOf({loop}, options.vectorBytes);
      if (!same(split, loop.end))
        out.emplace_back(std::move(loop));
    } else {
      append(out, withTripsHidden(std::move(loop)));
    }
    return result;
  }

  static std::optional<Strip> vectorStrip(const For &strips, unsigned lanes, Block &before,
                                          Block &after) {
    std::map<Var, Var> partials;
    for (const auto &[combine, total] : strips.accumulators) {
      if (!total->variable || !total->type.isNumber() || total->type.isBool())
        return std::nullopt;
      Expr partial = let(before, total->variable->name + "_lanes",
                         broadcast(identity(combine, total->type), lanes));
      partials[total->variable] = partial->variable;
      for (unsigned l = 0; l < lanes; ++l)
        after.emplace_back(Assign{total, combined(combine, total, lane(partial, l))});
    }
    return widen(strips.body, strips.counter, lanes, partials);
  }

  const VectorOptions &options;
  VarSet addressTaken;
};

} // namespace

std::vector<std::string> vectorizeLoops(Block &kernel, const VectorOptions &options) {
  Version result = Vectorizer(kernel, options).run(kernel);
  kernel = std::move(result.code);
  if (options.prefetchBytes > 0)
    addPrefetches(kernel, options.prefetchBytes);
  return std::move(result.vectorized);
}

} // namespace aclang::polyhedral
