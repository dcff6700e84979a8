#include "driver/Mapper.h"

#include "codegen/mapping/Mapping.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Automatic.h"
#include "ir/analysis/Effects.h"
#include "ir/passes/MarkIndependentLoops.h"
#include "polyhedral/VectorVariants.h"
#include "polyhedral/vector/KeepInRegisters.h"

#include <algorithm>

namespace aclang::driver {
namespace {

/// A number that follows from plan variables alone, and so can be computed early.
bool isPlainDecl(const ir::Stmt &stmt) {
  const auto *decl = stmt.as<ir::Decl>();
  return decl != nullptr && decl->init && decl->variable->type.isInt() &&
         !ir::readsMemory(decl->init) && !ir::anyOf(decl->init, [](const ir::Expr &node) {
           return node->is(ir::Op::Div) || node->is(ir::Op::Rem) || node->isPlanQuery();
         });
}

/// A loop's bounds are computed just before it, but the model must see how they arise.
ir::Stmt withBoundsInPlace(std::span<const ir::Stmt> before, ir::Stmt loop) {
  ir::Block code = {std::move(loop)};
  for (auto it = before.rbegin(); it != before.rend() && isPlainDecl(*it); ++it)
    if (const ir::Decl &decl = *it->as<ir::Decl>(); !ir::anyOf(decl.init, [](const ir::Expr &node) {
          return !node->operands.empty() && !node->is(ir::Op::Add) && !node->is(ir::Op::Sub);
        }))
      ir::substitute(code, {{decl.variable, decl.init}});
  return std::move(code.front());
}

/// The parallel loop that a statement is, or that it has proved to be under a guard.
const ir::Stmt *parallelLoopIn(const ir::Stmt &stmt) {
  const ir::Stmt *loop = &stmt;
  if (const auto *guard = stmt.as<ir::Guard>()) {
    if (guard->fast.size() != 1 || !std::ranges::all_of(guard->setup, &ir::Stmt::is<ir::Decl>))
      return nullptr;
    // The check is to run ahead of the loops before it.
    bool loads = false;
    for (const ir::Stmt &step : guard->setup)
      ir::forEachLoad(step, [&](const ir::Expr &place) { loads |= !place->variable; });
    ir::forEachLoad(guard->condition, [&](const ir::Expr &place) { loads |= !place->variable; });
    loop = loads ? nullptr : &guard->fast.front();
  }
  return loop != nullptr && loop->is<ir::Workshare>() && !ir::isWholeNest(*loop) &&
                 ir::reductionsOf(*loop).empty()
             ? loop
             : nullptr;
}

bool regroupsSums(const ir::Block &plan) {
  bool regroups = false;
  ir::walk(plan, [&](const ir::Stmt &stmt) { regroups |= ir::reducesFloats(stmt); });
  return regroups;
}

class Mapper {
public:
  Mapper(const targets::Target &target, const polyhedral::Options &options,
         ir::Diagnostics &diagnostics)
      : target(target), options(options), diagnostics(diagnostics) {}

  void run(ir::Block &plan) const {
    ir::Block mapped;
    for (std::span<const ir::Stmt> rest = plan; !rest.empty();) {
      const ir::Stmt &stmt = rest.front();
      ir::Block code = mapFused(rest);
      if (code.empty()) {
        code =
            stmt.is<ir::Workshare>()
                ? mapLoop(withBoundsInPlace(std::span(plan).first(plan.size() - rest.size()), stmt))
                : mapOther(stmt);
        rest = rest.subspan(1);
      }
      ir::walk(code, [&](ir::Stmt &inner) {
        if (inner.is<ir::Launch>() && !inner.location)
          inner.location = stmt.location;
      });
      ir::append(mapped, std::move(code));
    }
    plan = std::move(mapped);
  }

private:
  /// Takes from `rest` as many parallel loops as gain from sharing a kernel, if any do.
  ir::Block mapFused(std::span<const ir::Stmt> &rest) const {
    constexpr size_t mostLoops = 6;
    ir::Block loops;
    polyhedral::Tuning tuning;
    size_t taken = 0;
    for (size_t next = 0; next < rest.size() && loops.size() < mostLoops; ++next) {
      if (next > 0 && isPlainDecl(rest[next]))
        continue;
      const ir::Stmt *loop = parallelLoopIn(rest[next]);
      if (loop == nullptr)
        break;
      loops.push_back(*loop);
      if (loops.size() == 1)
        continue;
      polyhedral::Tuning longer = polyhedral::fuse(loops, target, options);
      if (!longer.guard)
        break;
      tuning = std::move(longer);
      taken = next + 1;
    }
    if (taken == 0)
      return {};

    ir::Block code;
    ir::Block general;
    ir::Guard own = std::move(*tuning.guard);
    tuning.guard = {{}, own.condition, std::move(own.fast)};
    for (const ir::Stmt &stmt : rest.first(taken)) {
      const auto *guard = stmt.as<ir::Guard>();
      if (stmt.is<ir::Decl>()) {
        code.push_back(stmt);
      } else if (guard == nullptr) {
        general.push_back(stmt);
      } else {
        ir::append(tuning.guard->setup, guard->setup);
        tuning.guard->condition = ir::both(guard->condition, tuning.guard->condition);
        ir::append(general, ir::cloneWithFreshVariables({stmt}));
      }
    }
    ir::append(tuning.guard->setup, std::move(own.setup));
    untuned().run(general);
    ir::append(code, withTuning(std::move(tuning), std::move(general), loops.front().location));
    rest = rest.subspan(taken);
    return code;
  }

  ir::Block mapLoop(const ir::Stmt &stmt) const {
    ir::Workshare workshare = *stmt.as<ir::Workshare>();
    ir::Block general = codegen::mapLoop(workshare, target);
    polyhedral::Tuning tuning = polyhedral::optimize(stmt, target, options);
    if (target.vectorUnits.empty() && !tuning.obstacle.empty())
      diagnostics.missed(stmt.location,
                         concat("for ", target.name, ": the loop is not tuned: ", tuning.obstacle));
    if (tuning.hasVectors || target.vectorUnits.empty())
      return withTuning(std::move(tuning), std::move(general), stmt.location);

    ir::Expr staysScalar = ir::boolean(false);
    if (!ir::isConstant(workshare.inOrderIf, 1)) {
      std::swap(staysScalar, workshare.inOrderIf);
      ir::markIfStateless(workshare);
    }
    ir::Expr areApart = tuning.guard || options.level == polyhedral::Level::None
                            ? nullptr
                            : polyhedral::pointersAreApart(workshare);
    ir::Block plain = codegen::mapLoop(workshare, target);
    if (areApart)
      plain = withPointersApart(plain);
    std::optional<ir::Block> inLanes = vectorize(plain, stmt);
    const char *outcome = ir::isConstant(workshare.inOrderIf, 1)
                              ? "the loop runs in order, and is not tiled or vectorized: "
                              : "the loop runs in parallel, but is not tiled or vectorized: ";
    if (!tuning.obstacle.empty())
      diagnostics.missed(
          stmt.location,
          concat(inLanes ? "the loop is vectorized, but not tiled: " : outcome, tuning.obstacle));
    if (!inLanes && !areApart)
      return withTuning(std::move(tuning), std::move(general), stmt.location);
    ir::Block fast = std::move(inLanes).value_or(std::move(plain));
    ir::Expr applies = ir::both(ir::negation(staysScalar), areApart ? areApart : ir::boolean(true));
    if (ir::isConstant(applies, 1))
      return fast;
    return {ir::Guard{{}, applies, std::move(fast), std::move(general)}};
  }

  static ir::Block withPointersApart(const ir::Block &general) {
    ir::Block plan = ir::cloneWithFreshVariables(general);
    for (ir::Stmt &stmt : plan)
      if (auto *launch = stmt.as<ir::Launch>();
          launch != nullptr && ir::contains<ir::Tasks>(stmt)) {
        launch->hasPointersApart = true;
        polyhedral::keepInRegisters(launch->body, false);
      }
    return plan;
  }

  ir::Block mapOther(ir::Stmt stmt) const {
    if (stmt.is<ir::Fork, ir::Launch>()) {
      const auto *fork = stmt.as<ir::Fork>();
      ir::Block general =
          fork != nullptr ? codegen::mapFork(*fork, stmt.location, target) : ir::Block{stmt};
      return vectorize(general, stmt).value_or(general);
    }
    if (auto *offer = stmt.as<ir::Guard>(); offer != nullptr && isOffer(*offer))
      return mapWholeNest(offer->fast.front(), std::move(offer->general));
    polyhedral::Tuning tuning;
    if (triesNests && stmt.is<ir::For>() && ir::contains<ir::Workshare>(stmt))
      tuning = polyhedral::optimize(stmt, target, options);
    Mapper inner = inside(tuning);
    ir::forEachBlock(stmt, [&](ir::Block &block) { inner.run(block); });
    return withTuning(std::move(tuning), {stmt}, stmt.location);
  }

  static bool isOffer(const ir::Guard &guard) {
    return guard.fast.size() == 1 && ir::isWholeNest(guard.fast.front());
  }

  ir::Block mapWholeNest(const ir::Stmt &nest, ir::Block general) const {
    polyhedral::Tuning tuning;
    // The whole nest keeps its sums in order, and so on one core, which only blocks make up for.
    if (triesNests)
      tuning = regroupsSums(general) ? polyhedral::optimizeInBlocks(nest, target, options)
                                     : polyhedral::optimize(nest, target, options);
    if (!tuning.obstacle.empty())
      diagnostics.missed(nest.location, "the nest is not optimised as a whole: " + tuning.obstacle);
    inside(tuning).run(general);
    return withTuning(std::move(tuning), std::move(general), nest.location);
  }

  /// For the parts of a sequential nest. Its inner nests would be no cheaper than it was.
  Mapper inside(const polyhedral::Tuning &whole) const {
    Mapper inner = whole.guard ? untuned() : *this;
    inner.triesNests &= !whole.wasTooCostly;
    return inner;
  }

  /// For code that runs only if a check has failed.
  Mapper untuned() const {
    static const polyhedral::Options none{polyhedral::Level::None};
    return {target, none, diagnostics};
  }

  std::optional<ir::Block> vectorize(const ir::Block &code, const ir::Stmt &source) const {
    return polyhedral::vectorizeLaunches(code, source.location, target, options, diagnostics);
  }

  ir::Block withTuning(polyhedral::Tuning tuning, ir::Block general,
                       const ir::Location &location) const {
    if (!tuning.guard)
      return general;
    for (const std::string &remark : tuning.remarks)
      diagnostics.done(location, concat("for ", target.name, ": ", remark));
    tuning.guard->general = std::move(general);
    return {std::move(*tuning.guard)};
  }

  const targets::Target &target;
  const polyhedral::Options &options;
  ir::Diagnostics &diagnostics;
  bool triesNests = true;
};

} // namespace

void mapConstructs(ir::Block &plan, const targets::Target &target,
                   const polyhedral::Options &options, ir::Diagnostics &diagnostics) {
  Mapper(target, options, diagnostics).run(plan);
}

} // namespace aclang::driver
