#include "polyhedral/schedule/Group.h"

#include "ir/analysis/Cycles.h"

#include <algorithm>

namespace aclang::polyhedral {
namespace {

class AxisSearch {
public:
  AxisSearch(const Model &model, Group &group)
      : model(model), group(group), order(group.statements) {
    // The deepest statement leads, so that the axes come in the order of its loops.
    std::ranges::rotate(
        order, std::ranges::max_element(order, {}, [&](size_t s) { return loopsOf(s).size(); }));
  }

  void run() {
    for (size_t loop : loopsOf(order.front()))
      if (Axis axis; fits(axis, order.front(), loop)) {
        axis[order.front()] = loop;
        if (extend(axis))
          group.axes.push_back(std::move(axis));
      }
  }

private:
  const std::vector<size_t> &loopsOf(size_t statement) const {
    return model.scop.statements[statement].loops;
  }
  size_t depthOf(size_t statement, size_t loop) const {
    return std::ranges::find(loopsOf(statement), loop) - loopsOf(statement).begin();
  }

  bool fits(const Axis &axis, size_t statement, size_t loop) const {
    size_t depth = depthOf(statement, loop);
    return !model.scop.runsOnce(loop) && !group.isAxis(statement, loop) &&
           model.keepsEqual(statement, depth, statement, depth) &&
           std::ranges::all_of(axis, [&](const auto &chosen) {
             auto [other, otherLoop] = chosen;
             // A loop is an axis for all the statements in it, or for none.
             size_t otherDepth = depthOf(other, otherLoop);
             size_t shared = model.scop.sharedDepth(statement, other);
             bool agrees = depth == otherDepth || std::min(depth, otherDepth) >= shared;
             return agrees && model.keepsEqual(statement, depth, other, otherDepth);
           });
  }

  bool extend(Axis &axis) {
    if (axis.size() == order.size())
      return true;
    size_t statement = order[axis.size()];
    for (size_t loop : loopsOf(statement)) {
      if (attemptsLeft-- <= 0 || !fits(axis, statement, loop))
        continue;
      axis[statement] = loop;
      if (extend(axis))
        return true;
      axis.erase(statement);
    }
    return false;
  }

  const Model &model;
  Group &group;
  std::vector<size_t> order;
  int attemptsLeft = 2000;
};

bool shareLocal(const Statement &a, const Statement &b) {
  return std::ranges::any_of(
      a.accesses, [&](const Access &access) { return access.isLocal && b.uses(access.base); });
}

} // namespace

bool Group::isAxis(size_t statement, size_t loop) const {
  return std::ranges::any_of(axes, [&](const Axis &axis) { return axis.at(statement) == loop; });
}

std::vector<size_t> Group::innerLoops(const Scop &scop, size_t statement) const {
  std::vector<size_t> loops = scop.statements[statement].loops;
  std::erase_if(loops, [&](size_t loop) { return isAxis(statement, loop); });
  return loops;
}

Group groupTogether(const Model &model, std::vector<size_t> statements) {
  std::ranges::sort(statements);
  Group group{std::move(statements)};
  AxisSearch(model, group).run();
  return group;
}

std::vector<std::vector<size_t>> indivisibleSets(const Model &model) {
  const std::vector<Statement> &statements = model.scop.statements;
  size_t count = statements.size();
  std::vector<std::set<size_t>> awaited(count);
  for (size_t a = 0; a < count; ++a)
    for (size_t b = 0; b < count; ++b)
      if (a == b || model.depends(a, b) || shareLocal(statements[a], statements[b]))
        awaited[b].insert(a);
  return ir::cyclesInOrder(std::move(awaited));
}

} // namespace aclang::polyhedral
