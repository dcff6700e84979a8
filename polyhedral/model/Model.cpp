#include "polyhedral/model/Model.h"

#include <isl/map.h>
#include <isl/options.h>

#include <algorithm>

namespace aclang::polyhedral {
namespace {

/// About a second of work.
constexpr unsigned long mostOperations = 3'000'000;

isl::map equate(const isl::map &relation, size_t from, size_t to) {
  return isl::manage(isl_map_equate(relation.copy(), isl_dim_in, static_cast<int>(from),
                                    isl_dim_out, static_cast<int>(to)));
}

} // namespace

IslContext::IslContext() : context(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context.get(), mostOperations);
}

std::string Model::parameters(const std::vector<std::string> &extra) const {
  std::string list;
  for (Atom atom = 0; atom < scop.roles.size(); ++atom)
    if (scop.roles[atom] == Scop::Role::Parameter)
      list += concat(list.empty() ? "a" : ", a", atom);
  for (const std::string &name : extra)
    list += concat(list.empty() ? "" : ", ", name);
  return concat("[", list, "]");
}

std::string Model::tuple(size_t statement) const {
  std::string list;
  for (size_t loop : scop.statements[statement].loops)
    list += concat(list.empty() ? "" : ", ", counterName(loop));
  return concat("S", statement, "[", list, "]");
}

std::string Model::loopBounds(size_t statement) const {
  std::string text = "0 = 0";
  for (size_t loop : scop.statements[statement].loops) {
    for (const Polynomial &bound : scop.loops[loop].lower)
      text += concat(" and ", counterName(loop), " >= ", islText(bound));
    for (const Polynomial &bound : scop.loops[loop].upper)
      text += concat(" and ", counterName(loop), " < ", islText(bound));
  }
  return text;
}

std::string Model::constraints(size_t statement) const {
  std::string text = loopBounds(statement);
  for (const Condition &condition : scop.statements[statement].conditions)
    text += " and " + condition.text;
  return text;
}

isl::union_map Model::accesses(size_t statement, bool writes,
                               const std::vector<Shape> &shapes) const {
  const Statement &source = scop.statements[statement];
  std::set<std::string> elements;
  for (const Access &access : source.accesses) {
    if (access.writes != writes)
      continue;
    std::string list;
    auto local = std::ranges::find(scop.locals, access.base, &Scop::Local::variable);
    auto shape = std::ranges::find(shapes, access.base, &Shape::base);
    if (local != scop.locals.end()) {
      // Each time that its declaration is reached, a local is a new variable.
      for (size_t depth = 0; depth < local->depth; ++depth)
        list += concat(list.empty() ? "" : ", ", counterName(source.loops[depth]));
      elements.insert(concat("L", local - scop.locals.begin(), "[", list, "]"));
    } else if (shape != shapes.end()) {
      auto entry = std::ranges::find_if(shape->subscripts,
                                        [&](const auto &e) { return e.first == &access; });
      // A subscript that is always constant goes into the name, so isl pairs up fewer accesses.
      std::string name = concat("M", shape - shapes.begin());
      for (size_t d = 0; d < entry->second.size(); ++d) {
        const Polynomial &subscript = entry->second[d];
        if (std::ranges::all_of(shape->subscripts,
                                [&](auto &e) { return e.second[d].isConstant(); }))
          name += concat("_", static_cast<uint64_t>(subscript.constantTerm()));
        else
          list += concat(list.empty() ? "" : ", ", islText(subscript));
      }
      elements.insert(concat(name, "[", list, "]"));
    }
  }
  std::string text;
  for (const std::string &element : elements)
    text += concat(tuple(statement), " -> ", element, " : ", constraints(statement), "; ");
  return parse<isl::union_map>(text);
}

isl::map Model::programOrder(size_t statement) const {
  size_t deepest = 0;
  for (const Statement &each : scop.statements)
    deepest = std::max(deepest, each.loops.size());
  const Statement &source = scop.statements[statement];
  std::string time = concat(source.position.front());
  for (size_t depth = 0; depth < deepest; ++depth)
    time += depth < source.loops.size()
                ? concat(", ", counterName(source.loops[depth]), ", ", source.position[depth + 1])
                : ", 0, 0";
  return parse<isl::map>(concat(tuple(statement), " -> [", time, "]"));
}

void Model::analyzeDependences(const std::vector<Shape> &shapes) {
  dependences.clear();
  std::vector<isl::union_map> written;
  std::vector<isl::union_map> read;
  std::vector<isl::map> order;
  for (size_t s = 0; s < scop.statements.size(); ++s) {
    written.push_back(accesses(s, true, shapes));
    read.push_back(accesses(s, false, shapes));
    order.push_back(programOrder(s));
  }
  for (size_t from = 0; from < order.size(); ++from)
    for (size_t to = 0; to < order.size(); ++to) {
      isl::union_map conflicts = written[from]
                                     .apply_range(written[to].unite(read[to]).reverse())
                                     .unite(read[from].apply_range(written[to].reverse()));
      if (conflicts.is_empty())
        continue;
      isl::map before = isl::manage(isl_map_lex_lt_map(order[from].copy(), order[to].copy()));
      if (isl::map ordered = conflicts.as_map().intersect(before); !ordered.is_empty())
        dependences.emplace(std::pair(from, to), ordered.coalesce());
    }
}

bool Model::keepsEqual(size_t a, size_t depthInA, size_t b, size_t depthInB) const {
  auto holds = [&](size_t from, size_t fromDepth, size_t to, size_t toDepth) {
    auto found = dependences.find({from, to});
    return found == dependences.end() ||
           found->second.is_subset(equate(found->second, fromDepth, toDepth));
  };
  return holds(a, depthInA, b, depthInB) && holds(b, depthInB, a, depthInA);
}

bool Model::carriesDependence(size_t loop) const {
  return std::ranges::any_of(dependences, [&](const auto &entry) {
    const std::vector<size_t> &from = scop.statements[entry.first.first].loops;
    const std::vector<size_t> &to = scop.statements[entry.first.second].loops;
    size_t depth = std::ranges::find(from, loop) - from.begin();
    if (depth >= from.size() || depth >= to.size() || to[depth] != loop)
      return false;
    isl::map inOneRun = entry.second;
    for (size_t outer = 0; outer < depth; ++outer)
      inOneRun = equate(inOneRun, outer, outer);
    return !inOneRun.is_subset(equate(inOneRun, depth, depth));
  });
}

} // namespace aclang::polyhedral
