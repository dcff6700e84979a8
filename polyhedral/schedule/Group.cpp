#include "polyhedral/schedule/Group.h"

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
  bool isInside(size_t statement, size_t loop) const {
    return depthOf(statement, loop) < loopsOf(statement).size();
  }

  bool fits(const Axis &axis, size_t statement, size_t loop) const {
    size_t depth = depthOf(statement, loop);
    return !group.isAxis(statement, loop) && model.keepsEqual(statement, depth, statement, depth) &&
           std::ranges::all_of(axis, [&](const auto &chosen) {
             auto [other, otherLoop] = chosen;
             // A loop is an axis for all the statements in it, or for none.
             bool agrees =
                 loop == otherLoop || (!isInside(other, loop) && !isInside(statement, otherLoop));
             return agrees && model.keepsEqual(statement, depth, other, depthOf(other, otherLoop));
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
  return std::ranges::any_of(a.accesses, [&](const Access &access) {
    return access.isLocal && std::ranges::count(b.accesses, access.base, &Access::base) > 0;
  });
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
  // A set ends where no dependence points back across, and no local variable reaches across.
  const std::vector<Statement> &statements = model.scop.statements;
  std::vector<std::vector<size_t>> sets;
  size_t reach = 0;
  for (size_t s = 0; s < statements.size(); ++s) {
    if (s >= reach)
      sets.emplace_back();
    sets.back().push_back(s);
    for (size_t later = s + 1; later < statements.size(); ++later)
      if (model.depends(later, s) || shareLocal(statements[s], statements[later]))
        reach = std::max(reach, later + 1);
  }
  return sets;
}

} // namespace aclang::polyhedral
