#include "polyhedral/schedule/Band.h"

#include <isl/aff.h>
#include <isl/schedule.h>

#include <algorithm>

namespace aclang::polyhedral {
namespace {

constexpr size_t mostDirections = 4;

/// What isl schedules in a statement's place. A local must not outlive a tile, so each iteration of
/// the loop that declares one is a single instance.
struct Unit {
  size_t leader;
  size_t depth;
};

Unit unitOf(size_t statement, const Scop &scop) {
  Unit unit{statement, scop.statements[statement].loops.size()};
  for (const Scop::Local &local : scop.locals)
    for (size_t user = 0; user < scop.statements.size(); ++user)
      if (scop.statements[user].uses(local.variable) && local.depth <= unit.depth &&
          scop.sharedDepth(user, statement) >= local.depth) {
        unit = {0, local.depth};
        while (scop.sharedDepth(unit.leader, statement) < local.depth)
          ++unit.leader;
      }
  return unit;
}

int64_t toInteger(isl_val *given) {
  constexpr long largest = 1L << 30;
  isl::val value = isl::manage(given);
  if (!value.is_int() || value.abs().gt(largest))
    throw NotModelled("its skew is too large");
  return value.num_si();
}

Polynomial toPolynomial(const isl::aff &function, const Scop &scop, size_t statement) {
  isl_aff *raw = function.get();
  if (isl_aff_dim(raw, isl_dim_div) > 0)
    throw NotModelled("its skew is not affine");
  Polynomial result = toInteger(isl_aff_get_constant_val(raw));
  for (int d = 0; d < isl_aff_dim(raw, isl_dim_in); ++d)
    result = result + Polynomial::of(scop.loops[scop.statements[statement].loops[d]].atom) *
                          toInteger(isl_aff_get_coefficient_val(raw, isl_dim_in, d));
  for (int p = 0; p < isl_aff_dim(raw, isl_dim_param); ++p)
    result = result + Polynomial::of(std::stoul(isl_aff_get_dim_name(raw, isl_dim_param, p) + 1)) *
                          toInteger(isl_aff_get_coefficient_val(raw, isl_dim_param, p));
  return result;
}

isl::schedule_node scheduleUnits(const Part &part, const std::vector<Unit> &units) {
  const Model &model = part.model;
  std::string text;
  for (size_t statement : part.all()) {
    std::string counters;
    for (size_t depth = 0; depth < units[statement].depth; ++depth)
      counters += concat(depth == 0 ? "" : ", ",
                         model.counterName(part.scop.statements[statement].loops[depth]));
    text += concat(model.tuple(statement), " -> U", units[statement].leader, "[", counters,
                   "] : ", model.constraints(statement), "; ");
  }
  auto toUnit = model.parse<isl::union_map>(text);
  isl::union_set domain = toUnit.range().coalesce();
  isl::union_map order = model.allDependences()
                             .apply_domain(toUnit)
                             .apply_range(toUnit)
                             .subtract(domain.identity())
                             .coalesce();
  isl_ctx *context = part.context.get().get();
  isl_options_set_schedule_max_coefficient(context, 8);
  isl_options_set_schedule_max_constant_term(context, 32);
  isl_options_set_schedule_maximize_band_depth(context, 0);
  isl_options_set_schedule_whole_component(context, 1);
  isl_options_set_schedule_treat_coalescing(context, 0);
  return isl::schedule_constraints::on_domain(domain)
      .set_validity(order)
      .compute_schedule()
      .root()
      .child(0);
}

bool startsWithTime(const Band &band, const Part &part) {
  if (part.commonDepth() == 0)
    return false;
  Atom time = part.scop.loops[part.scop.statements.front().loops.front()].atom;
  return std::ranges::all_of(
             band.directions.front(),
             [&](const Polynomial &each) { return each == Polynomial::of(time); }) &&
         std::ranges::any_of(part.scop.statements[part.deepest()].accesses, [&](const Access &a) {
           return a.writes && !a.isLocal && a.offset.coefficientOf(time).isZero();
         });
}

} // namespace

std::optional<Band> findBand(const Part &part) {
  std::vector<Unit> units;
  for (size_t statement : part.all())
    units.push_back(unitOf(statement, part.scop));
  if (std::ranges::max(units, {}, &Unit::depth).depth < 2 ||
      std::ranges::min(units, {}, &Unit::depth).depth == 0)
    return std::nullopt;
  isl::schedule_node node = scheduleUnits(part, units);
  if (!node.isa<isl::schedule_node_band>())
    return std::nullopt;
  auto found = node.as<isl::schedule_node_band>();
  if (!found.permutable() || found.n_member() < 2)
    return std::nullopt;

  Band band;
  for (size_t d = 0; d < std::min<size_t>(found.n_member(), mostDirections); ++d) {
    std::map<std::string, isl::aff> functions;
    isl::pw_aff_list pieces = isl::manage(
        isl_union_pw_aff_get_pw_aff_list(found.partial_schedule().at(static_cast<int>(d)).get()));
    pieces.foreach ([&](const isl::pw_aff &each) {
      if (each.isa_aff())
        functions.emplace(isl::manage(isl_pw_aff_get_tuple_id(each.get(), isl_dim_in)).name(),
                          each.as_aff());
    });
    std::vector<Polynomial> &direction = band.directions.emplace_back();
    for (size_t statement : part.all()) {
      auto function = functions.find(concat("U", units[statement].leader));
      if (function == functions.end())
        return std::nullopt;
      direction.push_back(toPolynomial(function->second, part.scop, statement));
    }
  }
  band.startsWithTime = startsWithTime(band, part);
  return band;
}

} // namespace aclang::polyhedral
