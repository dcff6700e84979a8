#include "ir/analysis/Effects.h"

#include "ir/Walk.h"

#include <algorithm>

namespace aclang::ir {
namespace {

template <class Code> Effects collect(const Code &code) {
  Effects effects;
  walk(code, [&](const Stmt &stmt) {
    forEachDeclared(stmt, [&](const Var &variable) { effects.declared.insert(variable); });
    effects.touchesMemory |= stmt.is<Call, Print, Fail, Fence>();
    for (const Expr &target : targetsOf(stmt)) {
      Var owner = owningVariable(target);
      effects.written.insert(owner);
      effects.touchesMemory |= !owner;
    }
  });
  walkExprs(code, [&](const Expr &expr) {
    effects.mentioned.insert(expr->variable);
    if (expr->is(Op::AddressOf))
      effects.addressTaken.insert(owningVariable(expr->operands[0]));
  });
  return effects;
}

bool isPlanAddress(const Expr &place) {
  if (place->is(Op::Variable))
    return place->variable->storage == Storage::Mapped;
  if (place->is(Op::Member))
    return isPlanAddress(place->operands[0]);
  const Expr &base = place->operands[0];
  return place->is(Op::Index) && isPlanExpr(place->operands[1]) &&
         (base->type.isArray() ? isPlanAddress(base) : isPlanExpr(base));
}

} // namespace

bool Effects::leavesAlone(const Expr &expr) const {
  return !anyOf(expr, [&](const Expr &node) {
    return declared.contains(node->variable) || written.contains(node->variable);
  });
}

bool Effects::isParameter(const Expr &expr) const { return isPlanExpr(expr) && leavesAlone(expr); }

std::vector<Var> Effects::free() const {
  std::vector<Var> result;
  std::ranges::copy_if(mentioned, std::back_inserter(result),
                       [&](const Var &variable) { return !declared.contains(variable); });
  return result;
}

Effects effectsOf(const Block &block) { return collect(block); }
Effects effectsOf(const Stmt &stmt) { return collect(stmt); }

std::span<const Reduction> reductionsOf(const Stmt &stmt) {
  if (const auto *fork = stmt.as<Fork>())
    return fork->reductions;
  if (const auto *workshare = stmt.as<Workshare>())
    return workshare->reductions;
  return {};
}

bool reducesFloats(const Stmt &stmt) {
  return std::ranges::any_of(reductionsOf(stmt),
                             [](const Reduction &each) { return each.partial->type.isFloat(); });
}

std::pair<Var, Expr> definitionIn(const Stmt &stmt) {
  if (const auto *decl = stmt.as<Decl>())
    return {decl->variable, decl->init};
  if (const auto *assign = stmt.as<Assign>())
    return {assign->target->variable, assign->value};
  return {};
}

std::vector<Expr> targetsOf(const Stmt &stmt) {
  if (const auto *assign = stmt.as<Assign>())
    return {assign->target};
  if (const auto *call = stmt.as<Call>(); call != nullptr && call->result)
    return {call->result};
  if (const auto *atomic = stmt.as<Atomic>(); atomic != nullptr && atomic->update)
    return {atomic->target};
  std::vector<Expr> targets;
  for (const Reduction &reduction : reductionsOf(stmt))
    targets.push_back(reduction.target);
  return targets;
}

void forEachLoadInAddress(const Expr &place, const std::function<void(const Expr &)> &visit) {
  if (place->is(Op::Variable))
    return;
  const Expr &base = place->operands[0];
  if (place->is(Op::Index))
    forEachLoad(place->operands[1], visit);
  if (base->isPlace() && !(place->is(Op::Index) && base->type.isPointer()))
    forEachLoadInAddress(base, visit);
  else
    forEachLoad(base, visit);
}

void forEachLoad(const Expr &expr, const std::function<void(const Expr &)> &visit) {
  if (expr->isPlace()) {
    visit(expr);
    forEachLoadInAddress(expr, visit);
  } else if (expr->is(Op::AddressOf)) {
    forEachLoadInAddress(expr->operands[0], visit);
  } else {
    for (const Expr &operand : expr->operands)
      forEachLoad(operand, visit);
  }
}

void forEachLoad(const Stmt &stmt, const std::function<void(const Expr &)> &visit) {
  const Expr *storeOnly = nullptr;
  if (const auto *assign = stmt.as<Assign>())
    storeOnly = &assign->target;
  if (const auto *call = stmt.as<Call>())
    storeOnly = &call->result;
  forEachExpr(stmt, [&](const Expr &expr) {
    if (&expr == storeOnly)
      forEachLoadInAddress(expr, visit);
    else
      forEachLoad(expr, visit);
  });
}

std::vector<Expr> certainAccesses(const Block &block) {
  std::vector<Expr> places;
  std::function<void(const Expr &)> visit = [&](const Expr &expr) {
    if (expr->is(Op::AddressOf))
      return;
    if (expr->isPlace() && expr->type.isScalar() && !expr->variable &&
        std::ranges::none_of(places, [&](const Expr &known) { return same(known, expr); }))
      places.push_back(expr);
    if (expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or))
      visit(expr->operands[0]);
    else
      std::ranges::for_each(expr->operands, visit);
  };
  for (const Stmt &stmt : block)
    if (stmt.is<Decl, Assign, If>())
      forEachExpr(stmt, visit);
  return places;
}

bool usesKernelFeatures(const Block &block) {
  return contains<Fork, Workshare, Barrier, Single, Critical, Allocate, Fail, Fence>(block) ||
         containsExpr(block, [](const Expr &expr) {
           return expr->isTeamQuery() || expr->isPlanQuery() ||
                  (expr->variable && !expr->variable->symbol.empty());
         });
}

bool readsMemory(const Expr &expr) {
  bool reads = false;
  forEachLoad(expr, [&](const Expr &place) {
    reads |= !place->variable || place->variable->storage != Storage::Automatic;
  });
  return reads;
}

bool isPlanExpr(const Expr &expr) {
  // A plan can pass a floating-point value along, but not compute with it.
  if (expr->is(Op::Variable))
    return expr->type.isScalar() && expr->variable->storage == Storage::Automatic;
  if (expr->is(Op::Int) || expr->is(Op::Float))
    return true;
  if (expr->is(Op::AddressOf))
    return isPlanAddress(expr->operands[0]);
  bool isOperation = (expr->op >= Op::Cast && expr->op <= Op::Select) || expr->isPlanQuery();
  auto isExact = [](const Expr &e) { return e->type.isIntegral() || e->type.isPointer(); };
  return isOperation && isExact(expr) && std::ranges::all_of(expr->operands, isExact) &&
         std::ranges::all_of(expr->operands, isPlanExpr);
}

} // namespace aclang::ir
