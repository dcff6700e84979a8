#include "polyhedral/vector/Vectorize.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Reductions.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "polyhedral/vector/Widen.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;

namespace {

constexpr int64_t mostLanes = 16;

unsigned chooseLanes(const For &loop, int64_t vectorBytes) {
  uint64_t widest = 1;
  bool hasGathers = false;
  walk(loop.body, [&](const Stmt &stmt) {
    auto note = [&](const Expr &place) {
      bool isData = basePointer(place) || (place->type.isFloat() && place->variable);
      if (isData && place->type.isNumber())
        widest = std::max(widest, place->type.size());
      hasGathers |=
          basePointer(place) && mentions(place, loop.counter) && !isContiguous(place, loop.counter);
    };
    forEachLoad(stmt, note);
    std::ranges::for_each(targetsOf(stmt), note);
  });
  int64_t lanes = vectorBytes / static_cast<int64_t>(widest);
  // A chain of additions needs several registers in flight to hide its latency.
  if (!loop.accumulators.empty() || contains<For>(loop.body))
    lanes = hasGathers ? std::max<int64_t>(lanes, 8) : 4 * lanes;
  lanes = std::min(lanes, mostLanes);
  if (auto trips = constantOf(sub(loop.end, loop.begin)))
    while (lanes > 2 && lanes > *trips)
      lanes /= 2;
  return lanes;
}

class Vectorizer {
public:
  Vectorizer(int64_t vectorBytes, bool useVectorTypes)
      : vectorBytes(vectorBytes), useVectorTypes(useVectorTypes) {}

  void expand(Stmt stmt, Block &out) {
    auto *loop = stmt.as<For>();
    if (loop == nullptr || !std::exchange(loop->wantsVectors, false) || loop->step != 1)
      return out.push_back(std::move(stmt));
    VarSet written = effectsOf(loop->body).written;
    std::erase_if(loop->accumulators,
                  [&](const Accumulator &a) { return !written.contains(a.variable->variable); });
    unsigned lanes = chooseLanes(*loop, vectorBytes);
    Var first = makeVariable(loop->counter->name, Type::int64());
    Block before;
    Block after;
    std::optional<Block> strip = useVectorTypes ? vectorStrip(*loop, first, lanes, before, after)
                                                : scalarStrip(*loop, first, lanes);
    if (!strip)
      return out.push_back(std::move(stmt));
    widest = std::max(widest, lanes);

    Expr split =
        let(out, first->name + "_split",
            sub(loop->end, rem(maximum(sub(loop->end, loop->begin), int64(0)), int64(lanes))));
    append(out, std::move(before));
    if (isConstant(sub(split, loop->begin), lanes)) {
      substitute(*strip, {{first, loop->begin}});
      append(out, std::move(*strip));
    } else {
      out.emplace_back(For{first, loop->begin, split, std::move(*strip), lanes});
    }
    append(out, std::move(after));
    loop->begin = split;
    if (!same(split, loop->end))
      out.push_back(std::move(stmt));
  }

  unsigned widest = 0;

private:
  static Block scalarStrip(const For &loop, const Var &first, unsigned lanes) {
    return {forRange("lane", int64(0), int64(lanes), [&](const Expr &lane) {
      Block body = cloneWithFreshVariables(loop.body);
      substitute(body, {{loop.counter, add(use(first), lane)}});
      return body;
    })};
  }

  static std::optional<Block> vectorStrip(const For &loop, const Var &first, unsigned lanes,
                                          Block &before, Block &after) {
    std::map<Var, Var> partials;
    for (const auto &[combine, total] : loop.accumulators) {
      if (total->type.isBool())
        return std::nullopt;
      Expr partial = let(before, total->variable->name + "_lanes",
                         broadcast(identity(combine, total->type), lanes));
      partials[total->variable] = partial->variable;
      for (unsigned l = 0; l < lanes; ++l)
        after.emplace_back(Assign{total, combined(combine, total, lane(partial, l))});
    }
    Block body = cloneWithFreshVariables(loop.body);
    substitute(body, {{loop.counter, use(first)}});
    return widen(body, first, lanes, partials);
  }

  int64_t vectorBytes;
  bool useVectorTypes;
};

} // namespace

unsigned vectorizeLoops(Block &kernel, int64_t vectorBytes, bool useVectorTypes) {
  Vectorizer vectorizer(vectorBytes, useVectorTypes);
  expandEach(kernel, [&](Stmt stmt, Block &out) { vectorizer.expand(std::move(stmt), out); });
  return vectorizer.widest;
}

} // namespace aclang::polyhedral
