#include "codegen/mapping/IterationSpace.h"

#include "ir/Build.h"
#include "ir/Loops.h"

namespace aclang::codegen {
using namespace ir;

IterationSpace::IterationSpace(const Workshare &workshare, Block &code)
    : loops(sharedLoops(workshare)), accumulators(accumulatorsOf(workshare)), total(int64(1)) {
  for (const For *loop : loops) {
    trips.push_back(let(code, loop->counter->name + "_count", tripCount(*loop)));
    total = mul(total, trips.back());
  }
  total = let(code, "iterations", total);
}

Expr IterationSpace::sizeOf(const Workshare &workshare) {
  Expr product = int64(1);
  for (const For *loop : sharedLoops(workshare))
    product = mul(product, tripCount(*loop));
  return product;
}

Expr IterationSpace::counterAt(size_t level, const Expr &trip) const {
  return cast(loops[level]->counter->type, add(toInt64(loops[level]->begin), trip));
}

Block IterationSpace::declareCounters(Expr number, size_t depth) const {
  Block code;
  for (size_t level = depth; level-- > 0;) {
    Expr trip = level == 0 ? number : rem(number, trips[level]);
    code.insert(code.begin(), Decl{loops[level]->counter, counterAt(level, trip)});
    number = div(number, trips[level]);
  }
  return code;
}

Block IterationSpace::runOne(const Expr &number) const {
  Block code = declareCounters(number, loops.size());
  append(code, loops.back()->body);
  return code;
}

Block IterationSpace::runRange(const Expr &first, const Expr &last) const {
  size_t inner = loops.size() - 1;
  auto row = [&](Block &code, const Expr &from, const Expr &to) {
    const For &loop = *loops.back();
    Expr end = let(code, loop.counter->name + "_end", counterAt(inner, to));
    code.emplace_back(For{loop.counter, counterAt(inner, from), end, loop.body, 1,
                          loop.wantsVectors, accumulators});
  };
  Block code;
  if (inner == 0) {
    row(code, minimum(first, last), last);
    return code;
  }
  Var next = makeVariable("next", Type::int64());
  Block body = declareCounters(div(use(next), trips[inner]), inner);
  Expr column = let(body, "column", rem(use(next), trips[inner]));
  Expr length = let(body, "length", minimum(sub(trips[inner], column), sub(last, use(next))));
  row(body, column, add(column, length));
  body.emplace_back(Assign{use(next), add(use(next), length)});
  return {Decl{next, first}, While{lt(use(next), last), std::move(body)}};
}

} // namespace aclang::codegen
