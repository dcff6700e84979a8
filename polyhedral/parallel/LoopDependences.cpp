#include "polyhedral/parallel/LoopDependences.h"

#include "ir/Build.h"
#include "ir/Link.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Jumps.h"
#include "ir/passes/FlattenForks.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

using Order = Conflicts::Order;

/// The part of the body that stands for the cells. The loop's own statements follow it.
constexpr size_t cellsPart = 0;

void refuseEffects(const For &loop, const Functions &functions) {
  if (Exits exits = exitsOf(loop.body); exits.breaks || exits.returns || !exits.labels.empty())
    throw NotModelled("it may end early");
  if (mayPrint(loop.body, functions))
    throw NotModelled("it prints");
  if (contains<Fork, Barrier, Critical, Fence>(loop.body))
    throw NotModelled("it holds a construct that needs teams or threads of its own");
}

void refuseCallsThatReachMemory(const Block &body) {
  walk(body, [](const Stmt &stmt) {
    if (const auto *call = stmt.as<Call>())
      for (const Expr &argument : call->arguments)
        if (mayLeadToMemory(argument))
          throw NotModelled(
              concat("it passes a pointer to '", call->callee, "', which is too large to inline"));
  });
}

/// Puts the variables that are in memory, or will be, behind pointers like all other data.
void reachVariablesByPointer(Nest &nest, const VarSet &addressTaken) {
  Substitution moved;
  for (const Var &variable : effectsOf(nest.body).free())
    if (variable->storage == Storage::Automatic &&
        (!variable->type.isScalar() || addressTaken.contains(variable))) {
      const Type &type = variable->type;
      Expr first = type.isArray() ? advance(use(variable), int64(0)) : addressOf(use(variable));
      moved[variable] = let(nest.setup, variable->name, first);
    }
  ExprRule rule = [&](const Expr &expr) -> Expr {
    if (expr->is(Op::Index) && expr->operands[0]->type.isArray())
      if (auto array = moved.find(expr->operands[0]->variable); array != moved.end())
        return index(array->second, rewrite(expr->operands[1], rule));
    auto found = moved.find(expr->variable);
    return found == moved.end() ? nullptr : deref(cast(Type::pointer(expr->type), found->second));
  };
  rewrite(nest.body, rule);
}

/// An iteration's arrays of run-time length are as private as its other variables.
void hideAllocations(Block &body) {
  Substitution arrays;
  expandEach(body, [&](Stmt stmt, Block &out) {
    if (const auto *allocate = stmt.as<Allocate>()) {
      const Var &pointer = allocate->pointer;
      Var array = makeVariable(pointer->name, Type::array(pointer->type.element(), 1));
      arrays[pointer] = advance(use(array), int64(0));
      out.emplace_back(Decl{makeVariable("length", Type::int64()), allocate->count});
      stmt.node = Decl{array};
    }
    out.push_back(std::move(stmt));
  });
  substitute(body, arrays);
}

bool storesThroughPointer(const Block &code) {
  bool stores = false;
  walk(code, [&](const Stmt &stmt) {
    stores |=
        std::ranges::any_of(targetsOf(stmt), [](auto &place) { return !owningVariable(place); });
  });
  return stores;
}

Accesses modelLoop(For loop, const std::vector<Expr> &cells, const Surroundings &surroundings) {
  refuseEffects(loop, surroundings.functions);
  // The wrappers keep the parts numbered while their contents are rewritten.
  Block parts = {Critical{}};
  for (const Expr &cell : cells)
    parts[cellsPart].as<Critical>()->body.emplace_back(Assign{cell, cell});
  if (exitsOf(loop.body).continues || contains<Label>(loop.body))
    parts.emplace_back(Critical{std::move(loop.body)});
  else
    for (Stmt &stmt : loop.body)
      parts.emplace_back(Critical{{std::move(stmt)}});
  loop.body = std::move(parts);

  Var counter = loop.counter;
  Nest nest{.body = {std::move(loop)}};
  runOnOneThread(nest.body);
  hideAllocations(nest.body);
  reachVariablesByPointer(nest, surroundings.addressTaken);
  refuseCallsThatReachMemory(nest.body);
  exposeSubscripts(nest);
  Accesses accesses = modelAccesses(nest);
  if (accesses.loopOf(counter) != 0)
    throw NotModelled("its number of iterations is not known when it starts");
  if (accesses.followsOtherPointers && storesThroughPointer(nest.body))
    throw NotModelled("it follows a pointer that changes from one iteration to the next");
  return accesses;
}

/// Where parts of an element may overlap, or have no model, the access counts for all of it.
void widenToElements(Accesses &accesses, const std::vector<size_t> &statements) {
  if (std::ranges::none_of(statements, [&](size_t s) {
        const Access &access = accesses.access(s);
        return mayOverlapOthers(access.place) || !accesses.scop.isLinear(access.offset);
      }))
    return;
  for (size_t statement : statements) {
    Access &access = accesses.scop.statements[statement].accesses.front();
    access.place = deref(use(access.base));
    access.offset = accesses.sites[statement].elementOffset;
  }
}

/// The lengths of rows that no counter of the loop itself steps over.
///
///   a[i * n + j] = a[(i - 1) * n + j], in a loop over j   =>   n
std::vector<Polynomial> outerStrides(const Accesses &accesses,
                                     const std::vector<size_t> &statements,
                                     const VarSet &counters) {
  constexpr int64_t shortestRow = 16;
  const Scop &scop = accesses.scop;
  std::vector<Polynomial> strides;
  for (size_t statement : statements) {
    const Access &access = accesses.access(statement);
    for (Expr place = access.place; place->isPlace() && !place->variable;
         place = Expr(place->operands[0]))
      if (place->type.isArray())
        strides.emplace_back(static_cast<int64_t>(place->type.size()));
    for (Atom atom = 0; atom < scop.roles.size(); ++atom) {
      Polynomial stride = access.offset.coefficientOf(atom);
      if (scop.roles[atom] == Scop::Role::Parameter &&
          counters.contains(scop.atoms[atom]->variable) && !scop.has(stride, Scop::Role::Counter) &&
          (!stride.isConstant() ||
           stride.content() >= shortestRow * static_cast<int64_t>(access.place->type.size())))
        strides.push_back(stride);
    }
  }
  if (!strides.empty())
    return strides;
  // Otherwise a row is likely to be as long as the loop, as in `a[(m - 1) * n + j] = a[j]`.
  const Access &access = accesses.access(statements.front());
  for (const auto &[monomial, coefficient] : scop.loops.front().upper.front().terms())
    if (!monomial.empty())
      strides.emplace_back(monomial, static_cast<int64_t>(access.place->type.size()));
  return strides;
}

} // namespace

LoopDependences::LoopDependences(const For &loop, const std::vector<Expr> &cells,
                                 const Surroundings &surroundings)
    : accesses(modelLoop(loop, cells, surroundings)), model(context, accesses.scop) {
  const Scop &scop = accesses.scop;
  setup = scop.setup;
  Ranges ranges(scop, setup);
  hasIterations = le(ranges.ofLoop(0).low, ranges.ofLoop(0).high);
  subscriptsHold = noWrapping(scop, ranges);
  arraysAreApart = noOverlap(scop, ranges, setup);
  walk(arraysAreApart, [&](const Expr &check) {
    if (check->is(Op::SameAllocation))
      for (const Expr &pointer : check->operands)
        pointers.insert(pointer->variable);
  });
  for (const Var &base : accesses.writtenBases())
    addArray(base, ranges, surroundings.counters);
}

void LoopDependences::addArray(const Var &base, const Ranges &ranges, const VarSet &counters) {
  Array &array = arrays.emplace_back(base, accesses.through(base));
  const std::vector<size_t> &statements = array.statements;
  if (std::ranges::any_of(statements, [&](size_t s) { return accesses.sites[s].isReinterpreted; }))
    return;
  widenToElements(accesses, statements);
  // Each guess at the shape is sound under its own check. The first that frees the loop is kept.
  Expr rowsHold = boolean(true);
  auto frees = [&](bool splitsAtConstants, const std::vector<Polynomial> &strides) {
    try {
      Conflicts conflicts(model, accesses, statements, splitsAtConstants, strides);
      Expr holds = rowsStayApart({conflicts.shape}, accesses.scop, ranges);
      if (isConstant(holds, 0))
        return false;
      bool isFree = !obstacleIn(base, conflicts, 0);
      if (isFree || !array.conflicts) {
        array.conflicts.emplace(std::move(conflicts));
        rowsHold = holds;
      }
      return isFree;
    } catch (const NotModelled &) {
      return false;
    }
  };
  if (!frees(true, {}) && (array.conflicts || !frees(false, {})) &&
      !frees(true, outerStrides(accesses, statements, counters))) {
    std::vector<Polynomial> planes = planeStrides(accesses.scop, accesses.accessesOf(statements));
    if (!planes.empty())
      frees(true, planes);
  }
  subscriptsHold = both(subscriptsHold, rowsHold);
}

std::optional<std::string> LoopDependences::obstacleIn(const Var &base, const Conflicts &conflicts,
                                                       size_t loop) const {
  auto isCell = [&](size_t s) { return accesses.sites[s].part == cellsPart; };
  auto isOther = [&](size_t s) { return !isCell(s); };
  for (Order order : {Order::Earlier, Order::Same})
    if (conflicts.exist(loop, isCell, order, isOther) ||
        conflicts.exist(loop, isOther, order, isCell))
      return describeDependence(base, true, false, false);
  for (size_t cell = 0; cell < accesses.sites.size() && isCell(cell); ++cell)
    if (accesses.access(cell).writes && conflicts.exist(
                                            loop, [&](size_t s) { return s == cell; }, Order::Same,
                                            [&](size_t s) { return s > cell && isCell(s); }))
      return describeDependence(base, true, false, false);
  for (auto [firstWrites, secondWrites] : {std::pair(true, false), {false, true}, {true, true}})
    if (conflicts.exist(
            loop, [&](size_t s) { return isOther(s) && accesses.access(s).writes == firstWrites; },
            Order::Earlier,
            [&](size_t s) { return isOther(s) && accesses.access(s).writes == secondWrites; }))
      return describeDependence(base, firstWrites, secondWrites, false);
  return std::nullopt;
}

std::optional<std::string> LoopDependences::obstacle(const Var &counter) const {
  std::optional<size_t> loop = accesses.loopOf(counter);
  if (!loop)
    return "its bounds are not affine";
  for (const Array &array : arrays) {
    if (!array.conflicts)
      return concat("it writes '", array.base->name, "', whose subscripts are not affine");
    if (std::optional<std::string> reason = obstacleIn(array.base, *array.conflicts, *loop))
      return reason;
  }
  if (isConstant(subscriptsHold, 0))
    return "its subscripts wrap around";
  return std::nullopt;
}

bool LoopDependences::mustPrecede(size_t first, size_t second) const {
  auto in = [&](size_t part, bool onlyWrites) {
    return [=, this](size_t s) {
      return accesses.sites[s].part == cellsPart + 1 + part &&
             (!onlyWrites || accesses.access(s).writes);
    };
  };
  return std::ranges::any_of(arrays, [&](const Array &array) {
    if (std::ranges::none_of(array.statements, in(first, false)) ||
        std::ranges::none_of(array.statements, in(second, false)))
      return false;
    auto meet = [&](Order order) {
      return array.conflicts->exist(0, in(first, true), order, in(second, false)) ||
             array.conflicts->exist(0, in(first, false), order, in(second, true));
    };
    return !array.conflicts || meet(Order::Earlier) || (first < second && meet(Order::Same));
  });
}

} // namespace aclang::polyhedral
