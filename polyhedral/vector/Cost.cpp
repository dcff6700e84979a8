#include "polyhedral/vector/Cost.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "polyhedral/vector/Lanes.h"

#include <algorithm>
#include <map>

namespace aclang::polyhedral {
using namespace ir;

namespace {

constexpr double unknownTrips = 32;

/// How often a test that all lanes are active fails. Most masks only cut off the edges of a range.
constexpr double mixedLanes = 0.15;

double operationCost(const Expr &expr) {
  const std::vector<Expr> &in = expr->operands;
  const Type &type = expr->type.lane();
  bool isVector = expr->type.isVector();
  double lanesEach = isVector ? 8.0 * 32 / type.bits() : 1;
  if (expr->is(Op::Div) || expr->is(Op::Rem)) {
    if (type.isFloat())
      return 5;
    bool isByConstant = (in[1]->is(Op::Broadcast) ? in[1]->operands[0] : in[1])->is(Op::Int);
    return isByConstant ? 4 : 10 * lanesEach;
  }
  if (expr->is(Op::Math)) {
    static const std::set<std::string_view> simple = {"fabs", "fmin", "fmax",  "fma",     "floor",
                                                      "ceil", "rint", "trunc", "copysign"};
    if (simple.contains(expr->name))
      return 1;
    return expr->name == "sqrt" ? 6 : (isVector ? 60 : 30);
  }
  // Most vector units lack these for 64-bit integers.
  auto isLong = [](const Type &each) { return each.lane().isInt() && each.lane().bits() == 64; };
  if (isVector && expr->is(Op::Mul) && isLong(type))
    return 6;
  if (isVector && expr->is(Op::Cast) && (isLong(type) || isLong(in[0]->type)) &&
      type.isFloat() != in[0]->type.lane().isFloat())
    return 3 * lanesEach;
  return expr->is(Op::Cast) && !isVector && !type.isFloat() ? 0 : 1;
}

/// The arithmetic of a subscript mostly disappears into addressing modes and induction variables.
double costOf(const Expr &expr, int64_t vectorBytes, bool isAddress) {
  const std::vector<Expr> &in = expr->operands;
  if (expr->is(Op::Select) && testsLanes(in[0], Op::Eq))
    return 1 + costOf(in[1], vectorBytes, false) + mixedLanes * costOf(in[2], vectorBytes, false);
  if (testsLanes(expr, Op::Eq) || testsLanes(expr, Op::Ne))
    return 2;
  double operands = 0;
  for (const Expr &operand : expr->operands)
    operands += costOf(operand, vectorBytes, isAddress || expr->isPlace());
  if (expr->operands.empty() || expr->is(Op::Broadcast) || expr->is(Op::AddressOf))
    return operands;
  if (expr->is(Op::MakeVector))
    return std::ranges::all_of(expr->operands, [](const Expr &e) { return e->is(Op::Int); })
               ? 0
               : operands + static_cast<double>(expr->operands.size());
  if (expr->is(Op::Select) && !expr->operands[0]->type.isVector())
    return 1 + (operands + costOf(expr->operands[0], vectorBytes, isAddress)) / 2;
  if (isAddress && !expr->isPlace() && !expr->is(Op::Lane) && !expr->is(Op::Div) &&
      !expr->is(Op::Rem))
    return operands;
  if (expr->isPlace() && !expr->type.isScalar() && !expr->type.isVector())
    return operands;
  const Type &widest = expr->isComparison() ? expr->operands[0]->type : expr->type;
  double registers =
      widest.isVector() ? static_cast<double>(widest.size()) / static_cast<double>(vectorBytes) : 1;
  return operands + std::max(registers, 1.0) * operationCost(expr);
}

/// How many operations lie between each variable and a value that it depends on.
using Depths = std::map<Var, int>;

std::optional<int> depthOf(const Expr &expr, const Depths &depths) {
  if (auto known = depths.find(expr->variable); known != depths.end())
    return known->second;
  std::optional<int> deepest;
  for (const Expr &operand : expr->operands)
    deepest = std::max(deepest, depthOf(operand, depths));
  return deepest ? std::optional(*deepest + 1) : std::nullopt;
}

/// The operations from one iteration's value of the variable to the next's.
int chainThrough(const Var &carried, const Block &body) {
  Depths depths = {{carried, 0}};
  auto set = [&](const Var &variable, const Expr &value) {
    if (std::optional<int> depth = value ? depthOf(value, depths) : std::nullopt)
      depths[variable] = *depth;
    else
      depths.erase(variable);
  };
  for (const Stmt &stmt : body)
    if (const auto *decl = stmt.as<Decl>())
      set(decl->variable, decl->init);
    else if (const auto *assign = stmt.as<Assign>(); assign != nullptr && assign->target->variable)
      set(assign->target->variable, assign->value);
  return depths[carried];
}

/// An iteration waits for a recurrence such as a random number generator's, and all lanes wait at
/// once. Beside a short one, the processor finds other work.
double waitingCost(const For &loop) {
  constexpr int shortChain = 8;
  constexpr double latency = 8;
  int longest = 0;
  for (const Stmt &stmt : loop.body)
    if (const auto *assign = stmt.as<Assign>();
        assign != nullptr && assign->target->variable && assign->target->type.lane().isFloat())
      longest = std::max(longest, chainThrough(assign->target->variable, loop.body));
  return longest > shortChain ? longest * latency : 0;
}

} // namespace

double ownCost(const Stmt &stmt, int64_t vectorBytes) {
  double cost = stmt.is<If>() ? 2 : 0;
  forEachExpr(stmt, [&](const Expr &expr) { cost += costOf(expr, vectorBytes, false); });
  if (const auto *loop = stmt.as<For>())
    cost += repetitions(stmt) * waitingCost(*loop);
  return stmt.is<While>() ? cost * unknownTrips : cost;
}

double repetitions(const Stmt &stmt) {
  if (const auto *loop = stmt.as<For>()) {
    std::optional<int64_t> span = constantOf(sub(loop->end, loop->begin));
    return span ? static_cast<double>(std::max<int64_t>(*span, 0)) : unknownTrips;
  }
  // Some lane takes a branch much more often than any one does.
  if (const auto *branch = stmt.as<If>())
    return testsLanes(branch->condition, Op::Ne) ? 1 : 0.6;
  return stmt.is<While>() ? unknownTrips : 1;
}

double costOf(const Block &block, int64_t vectorBytes) {
  double cost = 0;
  for (const Stmt &stmt : block) {
    cost += ownCost(stmt, vectorBytes);
    if (const auto *branch = stmt.as<If>();
        branch != nullptr && testsLanes(branch->condition, Op::Eq)) {
      cost +=
          costOf(branch->then, vectorBytes) + mixedLanes * costOf(branch->otherwise, vectorBytes);
      continue;
    }
    forEachBlock(
        stmt, [&](const Block &inner) { cost += repetitions(stmt) * costOf(inner, vectorBytes); });
  }
  return cost;
}

} // namespace aclang::polyhedral
