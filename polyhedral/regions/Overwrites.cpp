#include "polyhedral/regions/Overwrites.h"

#include "ir/Build.h"
#include "polyhedral/emit/IslToIr.h"
#include "polyhedral/model/Conflicts.h"
#include "polyhedral/regions/Family.h"

#include <isl/set.h>

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

isl::set withoutLastRow(const isl::set &box) {
  isl::multi_pw_aff last = box.max_multi_pw_aff();
  return box.upper_bound(last.set_at(0, last.at(0).add_constant(-1)));
}

class OverwriteFinder {
public:
  OverwriteFinder(const Accesses &accesses, const Model &model, size_t typical)
      : accesses(accesses), scop(accesses.scop), model(model),
        shape(familyOf(model, typical, Reading::JoinedIfAlike)) {}

  std::vector<Expr> run(const std::vector<size_t> &statements) {
    if (shape.strides.back() != shape.size)
      return {};
    isl::set written = isl::set::empty(shape.touched.space());
    isl::set needed = written;
    for (size_t statement : statements) {
      std::optional<Family> family = familyLike(shape, model, statement);
      if (!accesses.access(statement).writes) {
        if (!family)
          return {};
        needed = needed.unite(readFirst(statement, *family)).coalesce();
      } else if (family && accesses.sites[statement].isCertain) {
        writes.emplace(statement, family->subscripts);
        written = written.unite(family->touched).coalesce();
      }
    }
    if (written.is_empty())
      return {};
    // A triangle and its mirror image leave out a corner.
    isl::set whole = boxAround(written);
    for (const isl::set &box : {whole, withoutLastRow(whole), boxAround(shape.touched)})
      if (!box.is_empty() && box.is_subset(written))
        return describe(box.coalesce(), needed);
    return {};
  }

private:
  /// What it touches, after the counters of its `depth` outer loops.
  isl::set byIteration(size_t statement, const std::vector<Polynomial> &subscripts,
                       size_t depth) const {
    std::vector<Polynomial> values;
    for (size_t loop : std::span(scop.statements[statement].loops).first(depth))
      values.push_back(Polynomial::of(scop.loops[loop].atom));
    values.insert(values.end(), subscripts.begin(), subscripts.end());
    return model.parse<isl::set>(imageText(model, statement, values));
  }

  /// The elements that no earlier write has reached in the same iteration of the loops around both.
  isl::set readFirst(size_t read, const Family &family) const {
    const std::vector<size_t> &loops = scop.statements[read].loops;
    auto depth = static_cast<unsigned>(loops.size());
    isl::set rest = byIteration(read, family.subscripts, depth);
    for (const auto &[write, subscripts] : writes) {
      auto shared = static_cast<unsigned>(
          std::ranges::mismatch(loops, scop.statements[write].loops).in1 - loops.begin());
      rest = rest.subtract(isl::manage(isl_set_insert_dims(
          byIteration(write, subscripts, shared).release(), isl_dim_set, shared, depth - shared)));
    }
    return isl::manage(isl_set_project_out(rest.release(), isl_dim_set, 0, depth));
  }

  std::vector<Expr> describe(const isl::set &box, const isl::set &needed) const {
    isl::set sizes = box.params().subtract(box.intersect(needed).params()).coalesce();
    if (sizes.is_empty())
      return {};
    IslToIr translator(scop);
    isl::ast_build build = isl::ast_build::from_context(sizes);
    auto valueOf = [&](const isl::pw_aff &value) {
      return translator.expr(build.expr_from(value.intersect_params(sizes).coalesce()));
    };
    auto lengthOf = [&](const isl::set &set, size_t d) {
      return valueOf(greatest(set, d).sub(least(set, d)).add_constant(1));
    };
    isl::ast_build anywhere = isl::ast_build::from_context(isl::set::universe(sizes.space()));
    Expr holds = cast(Type::boolean(), translator.expr(anywhere.expr_from(sizes)));
    isl::set all = box.unite(needed).coalesce();
    std::vector<Expr> rows = {scop.toExpr(shape.origin), nullptr};
    for (size_t d = shape.strides.size(); d-- > 0;) {
      Expr stride = scop.toExpr(shape.strides[d]);
      rows[0] = ir::add(rows[0], mul(valueOf(least(box, d)), stride));
      if (!rows[1])
        rows[1] = mul(lengthOf(box, d), stride);
      else
        rows.insert(rows.end(), {lengthOf(box, d), stride});
      // Only then are elements with different subscripts different bytes.
      if (d > 0)
        holds = both(holds, le(mul(lengthOf(all, d), stride), scop.toExpr(shape.strides[d - 1])));
    }
    rows[1] = select(holds, rows[1], int64(0));
    return rows;
  }

  const Accesses &accesses;
  const Scop &scop;
  const Model &model;
  Family shape;
  /// The subscripts of the certain ones so far, by statement.
  std::map<size_t, std::vector<Polynomial>> writes;
};

} // namespace

std::vector<Expr> findOverwritten(const Accesses &accesses, const Model &model,
                                  const std::vector<size_t> &statements) {
  constexpr size_t mostAccesses = 32;
  if (statements.empty() || statements.size() > mostAccesses ||
      !accesses.access(statements.front()).writes)
    return {};
  try {
    // A diagonal, as in `a[i][i]`, would hide the array's own strides.
    size_t widest = std::ranges::max(statements, {}, [&](size_t statement) {
      const Access &access = accesses.access(statement);
      return std::ranges::count_if(accesses.scop.loops, [&](const Loop &loop) {
        return access.writes && !access.offset.coefficientOf(loop.atom).isZero();
      });
    });
    return OverwriteFinder(accesses, model, widest).run(statements);
  } catch (const NotModelled &) {
    return {};
  } catch (const isl::exception &) {
    return {};
  }
}

} // namespace aclang::polyhedral
