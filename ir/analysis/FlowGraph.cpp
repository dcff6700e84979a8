#include "ir/analysis/FlowGraph.h"

#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>
#include <utility>

namespace aclang::ir {
namespace {

bool has(const std::vector<Var> &list, const Var &variable) {
  return std::ranges::find(list, variable) != list.end();
}

void join(std::vector<size_t> &into, const std::vector<size_t> &more) {
  into.insert(into.end(), more.begin(), more.end());
}

} // namespace

FlowGraph::FlowGraph(const Block &body) {
  add(body, {});
  for (const auto &[node, label] : gotos)
    nodes[node].next.push_back(labels.at(label));
}

size_t FlowGraph::addNode(const Stmt *stmt) {
  size_t id = nodes.size();
  for (size_t previous : open)
    nodes[previous].next.push_back(id);
  open = {id};
  Node &node = nodes.emplace_back();
  if (stmt == nullptr)
    return id;
  forEachLoad(*stmt, [&](const Expr &place) {
    if (place->variable)
      node.reads.push_back(place->variable);
  });
  forEachDeclared(*stmt, [&](const Var &variable) { node.overwrites.push_back(variable); });
  for (const Expr &target : targetsOf(*stmt))
    if (target->variable)
      node.overwrites.push_back(target->variable);
  return id;
}

void FlowGraph::add(const Block &block, Targets targets) {
  for (const Stmt &stmt : block)
    add(stmt, targets);
}

void FlowGraph::addLoop(const Stmt &stmt, const Block &body, const Block &step, Targets targets) {
  std::vector<size_t> breaks;
  std::vector<size_t> continues;
  Span span{};
  span.head = addNode(&stmt);
  span.entry = addNode();
  add(body, {&breaks, &continues, targets.choice});
  join(open, continues);
  span.latch = addNode();
  add(step, targets);
  nodes[addNode()].next.push_back(span.head);
  open = breaks;
  const auto *loop = stmt.as<While>();
  if (loop == nullptr || !isConstant(loop->condition, 1))
    open.push_back(span.head);
  span.end = addNode();
  loops[&stmt] = span;
}

void FlowGraph::add(const Stmt &stmt, Targets targets) {
  if (const auto *loop = stmt.as<For>())
    return addLoop(stmt, loop->body, {}, targets);
  if (const auto *loop = stmt.as<While>())
    return addLoop(stmt, loop->body, loop->step, targets);

  size_t id = addNode(&stmt);
  if (const auto *branch = stmt.as<If>()) {
    add(branch->then, targets);
    std::vector<size_t> afterThen = std::exchange(open, {id});
    add(branch->otherwise, targets);
    join(open, afterThen);
  } else if (const auto *choice = stmt.as<Switch>()) {
    std::vector<size_t> breaks;
    open.clear();
    add(choice->body, {&breaks, targets.continues, id});
    join(open, breaks);
    bool hasDefault = std::ranges::any_of(choice->body, [](const Stmt &inner) {
      return inner.is<Case>() && !inner.as<Case>()->value;
    });
    if (!hasDefault)
      open.push_back(id);
  } else if (stmt.is<Case>()) {
    nodes[targets.choice].next.push_back(id);
  } else if (const auto *label = stmt.as<Label>()) {
    labels[label->name] = id;
  } else if (stmt.is<Goto, Break, Continue, Return>()) {
    if (const auto *jump = stmt.as<Goto>())
      gotos.emplace_back(id, jump->label);
    else if (!stmt.is<Return>())
      (stmt.is<Break>() ? targets.breaks : targets.continues)->push_back(id);
    open.clear();
  } else {
    forEachBlock(stmt, [&](const Block &block) { add(block, targets); });
    if (stmt.is<Single>())
      open.push_back(id);
    size_t end = addNode();
    for (const Reduction &reduction : reductionsOf(stmt))
      nodes[end].reads.push_back(reduction.partial);
  }
}

template <class Test>
bool FlowGraph::reaches(std::vector<size_t> from, const Var &variable, size_t first, size_t last,
                        Test test) const {
  std::vector<bool> seen(nodes.size());
  while (!from.empty()) {
    size_t id = from.back();
    from.pop_back();
    if (id < first || id >= last || seen[id])
      continue;
    seen[id] = true;
    if (test(id))
      return true;
    if (!has(nodes[id].overwrites, variable))
      join(from, nodes[id].next);
  }
  return false;
}

bool FlowGraph::readsBeforeWriting(const Stmt &loop, const Var &variable) const {
  const Span &span = loops.at(&loop);
  return reaches({span.head}, variable, span.head, span.end,
                 [&](size_t id) { return has(nodes[id].reads, variable); });
}

bool FlowGraph::writesInEveryIteration(const Stmt &loop, const Var &variable) const {
  const Span &span = loops.at(&loop);
  return !reaches({span.entry}, variable, span.entry, span.end,
                  [&](size_t id) { return id == span.latch; });
}

bool FlowGraph::isLiveAfter(const Stmt &loop, const Var &variable) const {
  if (variable->storage != Storage::Automatic)
    return true;
  const Span &span = loops.at(&loop);
  std::vector<size_t> exits;
  for (size_t id = span.head; id < span.end; ++id)
    std::ranges::copy_if(nodes[id].next, std::back_inserter(exits),
                         [&](size_t next) { return next < span.head || next >= span.end; });
  return reaches(exits, variable, 0, nodes.size(),
                 [&](size_t id) { return has(nodes[id].reads, variable); });
}

} // namespace aclang::ir
