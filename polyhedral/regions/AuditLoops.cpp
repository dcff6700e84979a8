#include "polyhedral/regions/AuditLoops.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Accumulation.h"
#include "ir/analysis/Jumps.h"
#include "ir/analysis/Places.h"
#include "ir/passes/HoistFixedValues.h"
#include "polyhedral/model/Conflicts.h"
#include "polyhedral/regions/RegionAccesses.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

using Order = Conflicts::Order;

/// Looks for a dependence through one array among the accesses that certainly happen in a loop.
class ArrayAudit {
public:
  ArrayAudit(const Accesses &accesses, size_t loop)
      : accesses(accesses), scop(accesses.scop), loop(loop), model(context, scop) {}

  std::optional<std::string> run(const Var &base) const {
    std::vector<size_t> statements = accesses.through(base);
    std::erase_if(statements, [&](size_t s) { return !isEvidence(s); });
    auto writes = [&](size_t s) { return accesses.access(s).writes; };
    // The audit is a courtesy, and is not worth seconds.
    constexpr size_t mostAccesses = 48;
    if (std::ranges::none_of(statements, writes) || statements.size() > mostAccesses)
      return std::nullopt;
    Conflicts conflicts(model, accesses, statements, true);
    auto any = [](size_t) { return true; };
    if (!conflicts.exist(loop, writes, Order::Earlier, any) &&
        !conflicts.exist(loop, any, Order::Earlier, writes))
      return std::nullopt;
    for (auto kinds : {std::pair(true, false), {false, true}, {true, true}})
      for (size_t first : statements)
        for (size_t second : statements)
          if (std::pair(writes(first), writes(second)) == kinds &&
              (kinds.first != kinds.second || storesCounter(first)) &&
              alwaysConflict(conflicts, first, second))
            return describeDependence(base, kinds.first, kinds.second, true);
    return std::nullopt;
  }

private:
  bool isEvidence(size_t statement) const {
    const Site &site = accesses.sites[statement];
    return std::ranges::count(scop.statements[statement].loops, loop) > 0 && site.isCertain &&
           !site.isAtomic && site.assumptions.empty() &&
           scop.isLinear(accesses.access(statement).offset);
  }

  /// Iterations that all store the same value do no harm.
  bool storesCounter(size_t statement) const {
    return mentions(accesses.sites[statement].stored, scop.loops[loop].original);
  }

  /// isl does not know that `k == 0` and `k == 1` exclude each other.
  bool mayExcludeEachOther(size_t first, size_t second) const {
    auto hasOwnTest = [&](size_t a, size_t b) {
      return std::ranges::any_of(scop.statements[a].conditions, [&](const Condition &test) {
        return test.compared.size() != 1 &&
               std::ranges::count(scop.statements[b].conditions, test.text, &Condition::text) == 0;
      });
    };
    return hasOwnTest(first, second) && hasOwnTest(second, first);
  }

  /// The parameters for which the statement runs, in loops that have more than `trips` iterations.
  isl::set runsAtLength(size_t statement, int64_t trips) const {
    std::string deep = model.loopBounds(statement);
    for (size_t around : scop.statements[statement].loops)
      for (const Polynomial &lower : scop.loops[around].lower)
        if (!scop.constantTrips(around))
          deep += concat(" and ", model.counterName(around), " >= ", islText(lower + trips));
    auto parametersOf = [&](const std::string &constraints) {
      return model.parse<isl::set>(concat(model.tuple(statement), " : ", constraints)).params();
    };
    return parametersOf(deep).intersect(parametersOf(model.constraints(statement)));
  }

  bool alwaysConflict(const Conflicts &conflicts, size_t first, size_t second) const {
    // A greater distance may be that between two short rows.
    const Expr &place = accesses.access(first).place;
    int64_t distance = place->is(Op::Index) && place->operands[0]->type.isPointer() ? 2 : 1;
    isl::set when = conflicts.when(
        loop, [&](size_t s) { return s == first; }, Order::Earlier,
        [&](size_t s) { return s == second; });
    if (when.is_empty() || mayExcludeEachOther(first, second))
      return false;
    isl::set runs = runsAtLength(first, distance).intersect(runsAtLength(second, distance));
    return !runs.is_empty() && runs.is_subset(when);
  }

  const Accesses &accesses;
  const Scop &scop;
  size_t loop;
  IslContext context;
  Model model;
};

class Auditor {
public:
  Auditor(Region region, Diagnostics &diagnostics)
      : isOpenACC(region.isOpenACC), isCodelet(region.isCodelet), diagnostics(diagnostics) {
    try {
      accesses.emplace(modelRegion(region));
    } catch (const NotModelled &) {
      accesses.reset();
    }
  }

  /// `owned` has the variables of which each member of the innermost fork has a copy.
  void run(const Block &block, const VarSet &owned, bool isAlone) {
    for (const Stmt &stmt : block) {
      if (stmt.is<Workshare>() && isOpenACC)
        auditOpenACC(stmt, owned);
      else if (stmt.is<Workshare>() && !isAlone)
        auditOpenMP(stmt, owned);
      const auto *fork = stmt.as<Fork>();
      VarSet declared = fork != nullptr ? effectsOf(stmt).declared : VarSet();
      const VarSet &inner = fork != nullptr ? declared : owned;
      bool hasOneMember =
          fork != nullptr ? isConstant(fork->count, 1) || isConstant(fork->aloneIf, 1) : isAlone;
      forEachBlock(stmt, [&](const Block &nested) { run(nested, inner, hasOneMember); });
    }
  }

  /// The counters of the loops that must run in order.
  VarSet dependent;

private:
  void auditOpenACC(const Stmt &stmt, const VarSet &owned) {
    const Workshare &workshare = *stmt.as<Workshare>();
    bool isShared = workshare.overTeams || workshare.overThreads;
    Var scalar = carriedScalar(stmt, isShared ? owned : VarSet());
    if (std::optional<std::string> fault = scalar ? describe(scalar) : inArrays(workshare)) {
      diagnostics.warning(stmt.location,
                          concat("this loop is not independent: ", *fault, "; mark it ",
                                 isCodelet ? "'noParallel'" : "'seq' or 'auto'"));
      dependent.insert(workshare.loop().counter);
    }
  }

  /// OpenMP lets iterations depend on each other where they synchronize, and in a `simd` loop.
  void auditOpenMP(const Stmt &stmt, const VarSet &owned) const {
    const Workshare &workshare = *stmt.as<Workshare>();
    bool mayBeInOrder = workshare.inOrderIf && !isConstant(workshare.inOrderIf, 0);
    if (!(workshare.overTeams || workshare.overThreads) || mayBeInOrder ||
        contains<Critical, Fence, Barrier>(stmt))
      return;
    if (Expr sum = sharedSum(stmt, owned))
      return diagnostics.warning(stmt.location,
                                 concat("the iterations of this loop share a sum in '", nameOf(sum),
                                        "', and so race; add a 'reduction' clause for it"));
    Var scalar = carriedScalar(stmt, owned);
    std::optional<std::string> fault;
    if (scalar)
      fault = describe(scalar);
    else if (isShort(workshare.teamChunk) && isShort(workshare.threadChunk))
      fault = inArrays(workshare);
    if (fault)
      diagnostics.warning(stmt.location, concat("this loop is not independent: ", *fault,
                                                "; its result will vary from run to run"));
  }

  static std::string describe(const Var &carried) {
    return concat("each iteration reads the '", carried->name, "' that the one before it wrote");
  }

  /// A longer chunk may be meant to hold all the iterations that depend on each other.
  static bool isShort(const Expr &chunk) { return !chunk || isConstant(chunk, 1); }

  /// Such a test, as in `if (i == 0)`, may hold in one iteration only.
  static bool maySingleOut(const Expr &condition) {
    return anyOf(condition,
                 [](const Expr &node) { return node->isComparison() && !readsMemory(node); });
  }

  static bool maySingleOut(const Stmt &stmt) {
    bool singlesOut = false;
    if (stmt.is<If, Switch>())
      forEachExpr(stmt, [&](const Expr &test) {
        singlesOut = stmt.is<If>() ? maySingleOut(test) : !readsMemory(test);
      });
    return singlesOut;
  }

  static void findStores(const Block &block, std::vector<Expr> &places) {
    for (const Stmt &stmt : block) {
      if (const auto *assign = stmt.as<Assign>())
        places.push_back(assign->target);
      if (!maySingleOut(stmt))
        forEachBlock(stmt, [&](const Block &inner) { findStores(inner, places); });
      else if (exitsOf(stmt).any())
        return;
    }
  }

  /// It need not be updated in every iteration, as a count is not.
  static Expr sharedSum(const Stmt &stmt, const VarSet &owned) {
    const Workshare &workshare = *stmt.as<Workshare>();
    Effects effects = effectsOf(stmt);
    if (constantOf(tripCount(workshare.loop())).value_or(2) < 2 ||
        containsExpr(stmt, [](const Expr &expr) { return expr->isTeamQuery(); }))
      return nullptr;
    auto isShared = [&](const Expr &place) {
      bool hasFixedAddress = place->variable || isInvariant(addressOf(place), effects, {});
      return hasFixedAddress && !anyOf(place, [&](const Expr &node) {
               return effects.declared.contains(node->variable) || owned.contains(node->variable);
             });
    };
    std::vector<Expr> places;
    findStores(workshare.body, places);
    std::erase_if(places, std::not_fn(isShared));
    constexpr size_t mostPlaces = 48;
    places.resize(std::min(places.size(), mostPlaces));
    auto found = std::ranges::find_if(places, [&](const Expr &place) {
      return accumulationInto(place, workshare.body).has_value();
    });
    return found != places.end() ? *found : nullptr;
  }

  static bool certainlyReads(const Expr &expr, const Var &variable) {
    if (expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or))
      return certainlyReads(expr->operands[0], variable);
    return expr->variable == variable || std::ranges::any_of(expr->operands, [&](auto &e) {
             return certainlyReads(e, variable);
           });
  }

  static Var carriedScalar(const Stmt &stmt, const VarSet &owned) {
    const Workshare &workshare = *stmt.as<Workshare>();
    const Block &iteration = sharedLoops(workshare).back()->body;
    Effects effects = effectsOf(stmt);
    Expr trips = tripCount(workshare.loop());
    if (exitsOf(iteration).any() || contains<Label>(iteration) || isConstant(trips, 0) ||
        isConstant(trips, 1))
      return nullptr;
    for (const Stmt &step : iteration) {
      Var variable = definitionIn(step).first;
      if (!variable || effects.declared.contains(variable) || owned.contains(variable) ||
          effects.addressTaken.contains(variable))
        continue;
      const Stmt &first = *std::ranges::find_if(iteration, [&](const Stmt &each) {
        return effectsOf(each).mentioned.contains(variable);
      });
      auto [defined, value] = definitionIn(first);
      if (value && (certainlyReads(value, variable) ||
                    (!defined && certainlyReads(first.as<Assign>()->target, variable))))
        return variable;
    }
    return nullptr;
  }

  std::optional<std::string> inArrays(const Workshare &workshare) const {
    for (const For *shared : sharedLoops(workshare))
      if (std::optional<size_t> loop = accesses ? accesses->loopOf(shared->counter) : std::nullopt)
        for (const Var &base : accesses->writtenBases())
          if (std::optional<std::string> fault = inArray(*loop, base))
            return fault;
    return std::nullopt;
  }

  std::optional<std::string> inArray(size_t loop, const Var &base) const {
    try {
      return ArrayAudit(*accesses, loop).run(base);
    } catch (const NotModelled &) {
      return std::nullopt;
    } catch (const isl::exception &) {
      return std::nullopt;
    }
  }

  bool isOpenACC;
  bool isCodelet;
  std::optional<Accesses> accesses;
  Diagnostics &diagnostics;
};

/// The model follows only parameters, so the pointers in structs and closures become some.
Region withPointersNamed(Region region) {
  bool loadsPointer = containsExpr(region.body, [](const Expr &expr) {
    return expr->isPlace() && !expr->variable && expr->type.isPointer();
  });
  if (loadsPointer && !contains<Call>(region.body))
    hoistFixedValues(region);
  return region;
}

} // namespace

void auditIndependentLoops(Region &region, Diagnostics &diagnostics) {
  if (!contains<Workshare>(region.body))
    return;
  Region seen = withPointersNamed(region);
  Auditor auditor(seen, diagnostics);
  auditor.run(seen.body, {}, true);
  walk(region.body, [&](Stmt &stmt) {
    if (auto *workshare = stmt.as<Workshare>();
        workshare != nullptr && auditor.dependent.contains(workshare->loop().counter))
      workshare->inOrderIf = boolean(true);
  });
}

} // namespace aclang::polyhedral
