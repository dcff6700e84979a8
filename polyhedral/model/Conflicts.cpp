#include "polyhedral/model/Conflicts.h"

#include <isl/map.h>

#include <algorithm>

namespace aclang::polyhedral {
namespace {

/// `[e0, e1] : exists (counters : e0 = ... and constraints)`, hiding the counters from `depth` on.
std::string valuesText(const Model &model, size_t statement, const std::vector<Polynomial> &values,
                       size_t depth) {
  std::string names;
  std::string constraints = model.constraints(statement);
  for (size_t i = 0; i < values.size(); ++i) {
    names += concat(i == 0 ? "e" : ", e", i);
    constraints += concat(" and e", i, " = ", islText(values[i]));
  }
  std::string hidden;
  const std::vector<size_t> &loops = model.scop.statements[statement].loops;
  for (size_t inner = depth; inner < loops.size(); ++inner)
    hidden += concat(inner == depth ? "" : ", ", model.counterName(loops[inner]));
  return concat("[", names, "] : ",
                hidden.empty() ? constraints : concat("exists (", hidden, " : ", constraints, ")"));
}

} // namespace

std::string imageText(const Model &model, size_t statement, const std::vector<Polynomial> &values) {
  return valuesText(model, statement, values, 0);
}

std::string describeDependence(const ir::Var &array, bool earlierWrites, bool laterWrites,
                               bool isCertain) {
  return concat("an iteration ", isCertain ? "" : "may ", laterWrites ? "overwrite" : "read",
                isCertain ? "s" : "", " a value of '", array->name, "' that an earlier one ",
                earlierWrites ? "wrote" : "read");
}

Conflicts::Conflicts(const Model &model, const Accesses &accesses, std::vector<size_t> all,
                     bool splitsAtConstants, const std::vector<Polynomial> &moreStrides)
    : model(model), statements(std::move(all)) {
  shape = recoverShape(model.scop, accesses.accessesOf(statements), splitsAtConstants, moreStrides);
}

isl::union_map Conflicts::touched(size_t loop, const Filter &filter) const {
  std::set<std::string> pieces;
  for (size_t i = 0; i < statements.size(); ++i) {
    const std::vector<size_t> &loops = model.scop.statements[statements[i]].loops;
    size_t depth = std::ranges::find(loops, loop) - loops.begin();
    if (depth == loops.size() || !filter(statements[i]))
      continue;
    std::string counters;
    for (size_t outer = 0; outer <= depth; ++outer)
      counters += concat(outer == 0 ? "" : ", ", model.counterName(loops[outer]));
    pieces.insert(concat("[", counters, "] -> ",
                         valuesText(model, statements[i], shape.subscripts[i].second, depth + 1)));
  }
  std::string text;
  for (const std::string &piece : pieces)
    text += piece + "; ";
  return model.parse<isl::union_map>(text);
}

isl::set Conflicts::when(size_t loop, const Filter &first, Order order,
                         const Filter &second) const {
  isl::union_map meetings = touched(loop, first).apply_range(touched(loop, second).reverse());
  if (meetings.is_empty())
    return model.parse<isl::set>(": 0 = 1");
  isl_map *pairs = meetings.as_map().release();
  int depth = isl_map_dim(pairs, isl_dim_in) - 1;
  for (int outer = 0; outer < depth; ++outer)
    pairs = isl_map_equate(pairs, isl_dim_in, outer, isl_dim_out, outer);
  pairs = (order == Order::Same ? isl_map_equate : isl_map_order_lt)(pairs, isl_dim_in, depth,
                                                                     isl_dim_out, depth);
  return isl::manage(isl_map_params(pairs));
}

} // namespace aclang::polyhedral
