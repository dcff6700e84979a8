#include "polyhedral/schedule/Part.h"

#include "ir/analysis/Accumulation.h"
#include "ir/analysis/Effects.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace aclang::polyhedral {
namespace {

Scop withoutUnused(Scop scop) {
  std::map<size_t, size_t> numbers;
  for (const Statement &statement : scop.statements)
    for (size_t loop : statement.loops)
      numbers[loop] = 0;
  std::vector<Loop> all = std::exchange(scop.loops, {});
  for (auto &[loop, number] : numbers) {
    number = scop.loops.size();
    scop.loops.push_back(std::move(all[loop]));
  }
  for (Statement &statement : scop.statements)
    for (size_t &loop : statement.loops)
      loop = numbers[loop];
  std::erase_if(scop.locals, [&](const Scop::Local &local) {
    return std::ranges::none_of(scop.statements, [&](const Statement &statement) {
      return statement.uses(local.variable);
    });
  });
  // A loop's sum may have gone to another part, or to memory.
  ir::VarSet written;
  for (const Statement &statement : scop.statements)
    for (const ir::Var &variable : ir::effectsOf(statement.body).written)
      written.insert(variable);
  for (Loop &loop : scop.loops)
    ir::dropIdleAccumulators(loop.accumulators, written);
  return scop;
}

} // namespace

Part::Part(const IslContext &context, Scop given)
    : context(context), scop(withoutUnused(std::move(given))), model(context, scop) {
  model.analyzeDependences();
}

std::vector<size_t> Part::all() const {
  std::vector<size_t> numbers(size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

size_t Part::deepest() const {
  return std::ranges::max(all(), {}, [&](size_t s) { return scop.statements[s].loops.size(); });
}

size_t Part::commonDepth() const {
  size_t depth = scop.statements.front().loops.size();
  for (size_t statement : all())
    depth = std::min(depth, scop.sharedDepth(0, statement));
  return depth;
}

PartRef makePart(const IslContext &context, Scop scop) {
  return std::make_shared<const Part>(context, std::move(scop));
}

PartRef partOf(const PartRef &whole, const std::vector<size_t> &statements) {
  if (statements.size() == whole->size())
    return whole;
  Scop scop = whole->scop;
  scop.statements.clear();
  for (size_t statement : statements)
    scop.statements.push_back(whole->scop.statements[statement]);
  return makePart(whole->context, std::move(scop));
}

Scop oneIterationOf(Scop scop) {
  scop.roles[scop.loops[scop.statements.front().loops.front()].atom] = Scop::Role::Parameter;
  for (Statement &statement : scop.statements) {
    statement.loops.erase(statement.loops.begin());
    statement.position.erase(statement.position.begin());
  }
  for (Scop::Local &local : scop.locals)
    --local.depth;
  return scop;
}

void unshareLoops(Scop &scop, Statement &statement) {
  for (size_t &loop : statement.loops) {
    scop.loops.push_back(Loop(scop.loops[loop]));
    loop = scop.loops.size() - 1;
  }
}

} // namespace aclang::polyhedral
