#include "polyhedral/model/Model.h"

#include <isl/map.h>

#include <algorithm>

namespace aclang::polyhedral {
namespace {

isl::map equate(const isl::map &relation, size_t from, size_t to) {
  return isl::manage(isl_map_equate(relation.copy(), isl_dim_in, static_cast<int>(from),
                                    isl_dim_out, static_cast<int>(to)));
}

} // namespace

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

isl::set Model::instances(size_t statement) const {
  return parse<isl::set>(concat(tuple(statement), " : ", constraints(statement)));
}

std::string Model::elementOf(size_t statement, const Access &access) const {
  std::string name = access.array;
  std::string list;
  if (access.isLocal) {
    auto local = std::ranges::find(scop.locals, access.base, &Scop::Local::variable);
    name = concat("L", local - scop.locals.begin());
    // Each time that its declaration is reached, a local is a new variable.
    for (size_t depth = 0; depth < local->depth; ++depth)
      list +=
          concat(list.empty() ? "" : ", ", counterName(scop.statements[statement].loops[depth]));
  }
  for (const Polynomial &subscript : access.subscripts)
    list += concat(list.empty() ? "" : ", ", islText(subscript));
  return name.empty() ? name : concat(name, "[", list, "]");
}

isl::union_map Model::accesses(size_t statement, bool writes) const {
  std::set<std::string> elements;
  for (const Access &access : scop.statements[statement].accesses)
    if (access.writes == writes)
      elements.insert(elementOf(statement, access));
  elements.erase("");
  std::string text;
  for (const std::string &element : elements)
    text += concat(tuple(statement), " -> ", element, "; ");
  return parse<isl::union_map>(text);
}

std::optional<isl::map> Model::meetings(size_t a, const Access &ofA, size_t b, const Access &ofB,
                                        size_t depth) const {
  if (ofA.base != ofB.base || ofA.array != ofB.array || elementOf(a, ofA).empty())
    return std::nullopt;
  auto touched = [&](size_t statement, const Access &access) {
    return parse<isl::map>(concat(tuple(statement), " -> ", elementOf(statement, access), " : ",
                                  constraints(statement)));
  };
  isl::map pairs = touched(a, ofA).apply_range(touched(b, ofB).reverse());
  for (size_t outer = 0; outer < depth; ++outer)
    pairs = equate(pairs, outer, outer);
  return pairs.is_empty() ? std::nullopt : std::optional(pairs);
}

bool Model::sumsApart(size_t statement) const {
  const Statement &source = scop.statements[statement];
  size_t depth = source.loops.size();
  for (size_t other = 0; other < scop.statements.size(); ++other)
    if (other != statement && scop.sharedDepth(other, statement) == depth)
      return false;
  for (const Access &store : source.accesses)
    for (const Access &other : source.accesses)
      if (store.writes && !ir::same(store.place, other.place) &&
          meetings(statement, store, statement, other, depth - 1))
        return false;
  return true;
}

std::string Model::timeOf(size_t statement) const {
  const Statement &source = scop.statements[statement];
  std::string time = concat(source.position.front());
  for (size_t depth = 0; depth < scop.depth(); ++depth)
    time += depth < source.loops.size()
                ? concat(", ", counterName(source.loops[depth]), ", ", source.position[depth + 1])
                : ", 0, 0";
  return time;
}

isl::map Model::before(size_t from, size_t to) const {
  auto order = [&](size_t s) { return parse<isl::map>(concat(tuple(s), " -> [", timeOf(s), "]")); };
  return isl::manage(isl_map_lex_lt_map(order(from).release(), order(to).release()));
}

void Model::analyzeDependences() {
  std::vector<isl::union_map> written;
  std::vector<isl::union_map> read;
  std::vector<isl::union_map> touched;
  std::vector<isl::map> order;
  for (size_t s = 0; s < scop.statements.size(); ++s) {
    isl::set domain = instances(s);
    written.push_back(accesses(s, true).intersect_domain(domain));
    read.push_back(accesses(s, false).intersect_domain(domain));
    touched.push_back(written.back().unite(read.back()));
    order.push_back(parse<isl::map>(concat(tuple(s), " -> [", timeOf(s), "]")));
  }
  auto add = [&](size_t from, size_t to, const isl::map &conflicts) {
    isl::map before = isl::manage(isl_map_lex_lt_map(order[from].copy(), order[to].copy()));
    if (isl::map ordered = conflicts.intersect(before); !ordered.is_empty())
      dependences.emplace(std::pair(from, to), ordered.coalesce());
  };
  for (size_t a = 0; a < order.size(); ++a)
    for (size_t b = a; b < order.size(); ++b) {
      isl::union_map conflicts = written[a]
                                     .apply_range(touched[b].reverse())
                                     .unite(read[a].apply_range(written[b].reverse()));
      if (conflicts.is_empty())
        continue;
      add(a, b, conflicts.as_map());
      if (a != b)
        add(b, a, conflicts.as_map().reverse());
    }
}

isl::union_map Model::allDependences() const {
  auto all = parse<isl::union_map>("");
  for (const auto &[statements, pairs] : dependences)
    all = all.unite(pairs);
  return all;
}

bool Model::keepsOrder(size_t a, size_t depthInA, size_t b, size_t depthInB) const {
  auto holds = [&](size_t from, size_t fromDepth, size_t to, size_t toDepth) {
    auto found = dependences.find({from, to});
    return found == dependences.end() ||
           isl::manage(isl_map_order_gt(found->second.copy(), isl_dim_in,
                                        static_cast<int>(fromDepth), isl_dim_out,
                                        static_cast<int>(toDepth)))
               .is_empty();
  };
  return holds(a, depthInA, b, depthInB) && holds(b, depthInB, a, depthInA);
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
  auto member = std::ranges::find_if(scop.statements, [&](const Statement &statement) {
    return std::ranges::count(statement.loops, loop) > 0;
  });
  if (member == scop.statements.end())
    return false;
  size_t depth = std::ranges::find(member->loops, loop) - member->loops.begin();
  auto isInside = [&](size_t s) {
    return scop.sharedDepth(s, member - scop.statements.begin()) > depth;
  };
  return std::ranges::any_of(dependences, [&](const auto &entry) {
    if (!isInside(entry.first.first) || !isInside(entry.first.second))
      return false;
    isl::map inOneRun = entry.second;
    for (size_t outer = 0; outer < depth; ++outer)
      inOneRun = equate(inOneRun, outer, outer);
    return !inOneRun.is_subset(equate(inOneRun, depth, depth));
  });
}

} // namespace aclang::polyhedral
