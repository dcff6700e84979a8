#include "polyhedral/model/Nest.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/StructureJumps.h"
#include "polyhedral/model/Polynomial.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// Sums an array reduction straight into its target, if all that the loop does is add to it.
void sumInPlace(const Reduction &reduction, Block &body) {
  size_t uses = 0;
  size_t updates = 0;
  walkExprs(body, [&](const Expr &expr) { uses += expr->variable == reduction.partial ? 1 : 0; });
  walk(body, [&](Stmt &stmt) {
    const auto *assign = stmt.as<Assign>();
    if (assign != nullptr && mentions(assign->target, reduction.partial) &&
        assign->value->is(Op::Add) && same(assign->value->operands[0], assign->target))
      ++updates;
  });
  if (reduction.combine != Combine::Add || uses != 2 * updates)
    throw NotModelled(concat("it has a reduction on the array '", reduction.partial->name, "'"));
  substitute(body, {{reduction.partial, addressOf(reduction.target)}});
}

void refuseWhatHasNoModel(const Block &body) {
  walk(body, [](const Stmt &stmt) {
    if (const auto *call = stmt.as<Call>())
      throw NotModelled(concat("it calls '", call->callee, "', which is too large to inline"));
    if (stmt.is<Atomic, Critical, Print, Fail, Fence, Fork, Guard>())
      throw NotModelled("it synchronizes or prints");
    if (stmt.is<Allocate>())
      throw NotModelled("it has a private array of run-time length");
    if (stmt.is<Label, Goto>())
      throw NotModelled("it has a jump");
  });
}

std::vector<Expr> targetsIn(const Block &body) {
  std::vector<Expr> targets;
  walk(body,
       [&](const Stmt &stmt) { std::ranges::copy(targetsOf(stmt), std::back_inserter(targets)); });
  return targets;
}

bool isListed(const std::vector<Expr> &list, const Expr &expr) {
  return std::ranges::any_of(list, [&](const Expr &other) { return same(other, expr); });
}

///   for (i = 0; i < s->n; ++i) s->a[i] = 0;
///     =>   n = s->n; a = s->a; for (i = 0; i < n; ++i) a[i] = 0;
void hoistInvariants(Nest &nest) {
  Effects effects = effectsOf(nest.body);
  std::vector<Expr> targets = targetsIn(nest.body);
  auto hoist = [&](const Expr &value) {
    for (const Stmt &stmt : nest.setup)
      if (same(stmt.as<Decl>()->init, value))
        return use(stmt.as<Decl>()->variable);
    std::string name = "invariant";
    walk(value, [&](const Expr &node) {
      if (node->is(Op::Member) && name == "invariant")
        name = node->operands[0]->type.record().fields[node->integer].name;
    });
    nest.setup.emplace_back(Decl{makeVariable(name, value->type), value});
    return use(nest.setup.back().as<Decl>()->variable);
  };
  std::function<Expr(const Expr &, bool)> visit = [&](const Expr &expr, bool isRead) -> Expr {
    std::vector<Expr> operands = expr->operands;
    for (Expr &operand : operands)
      operand = visit(operand, !expr->is(Op::AddressOf));
    Expr result = rebuild(expr, std::move(operands));
    bool isLoad = isRead && result->isPlace() && !result->variable && !isListed(targets, expr) &&
                  (result->type.isIntegral() || result->type.isPointer()) &&
                  effects.isParameter(addressOf(result));
    bool isNewBase =
        result->is(Op::Cast) && result->type.isPointer() && effects.isParameter(result);
    return isLoad || isNewBase ? hoist(result) : result;
  };
  walk(nest.body,
       [&](Stmt &stmt) { forEachExpr(stmt, [&](Expr &expr) { expr = visit(expr, true); }); });
}

///   int m = 3; a[m] = 0; m = 4; a[m] = 1;   =>   int m = 3; a[m] = 0; int m2 = 4; a[m2] = 1;
void renameIndices(Block &block, const VarSet &addressTaken) {
  if (contains<Label, Case>(block))
    return;
  Substitution latest;
  for (Stmt &stmt : block) {
    auto [variable, value] = definitionIn(stmt);
    if (stmt.is<Assign>() && latest.contains(variable)) {
      Var renamed = makeVariable(variable->name, variable->type);
      stmt.node = Decl{renamed, substitute(value, latest)};
      latest[variable] = use(renamed);
      continue;
    }
    rewrite(stmt, [&](const Expr &expr) {
      auto found = latest.find(expr->variable);
      return found == latest.end() ? nullptr : found->second;
    });
    if (const auto *decl = stmt.as<Decl>();
        decl != nullptr && decl->variable->type.isInt() && !addressTaken.contains(decl->variable))
      latest[decl->variable] = use(decl->variable);
    forEachBlock(stmt, [&](Block &inner) { renameIndices(inner, addressTaken); });
  }
}

/// Puts indices, row pointers and cheap loads where they are used, so that no temporary ties an
/// inner loop to an outer one.
void forwardTemporaries(Block &body) {
  // A load can move only once every store is known to go through some other fixed pointer.
  VarSet declared = effectsOf(body).declared;
  VarSet writtenBases;
  bool storesAreKnown = true;
  for (const Expr &target : targetsIn(body))
    if (Expr base = basePointer(target)) {
      storesAreKnown &= base->variable && !declared.contains(base->variable);
      writtenBases.insert(base->variable);
    }
  VarSet addends;
  walkExprs(body, [&](const Expr &expr) {
    if (expr->is(Op::Add) || expr->is(Op::Sub) || expr->is(Op::Neg))
      for (const Expr &operand : expr->operands)
        addends.insert(operand->variable);
  });
  auto isWorthIt = [&](const Decl &decl) {
    constexpr size_t largest = 64;
    size_t size = 0;
    bool isCheap = true;
    walk(decl.init, [&](const Expr &node) {
      ++size;
      isCheap &= !node->type.isFloat() || node->isPlace() || node->is(Op::Mul) ||
                 node->is(Op::Cast) || node->is(Op::Float) || node->is(Op::Neg);
    });
    bool isStable = true;
    forEachLoad(decl.init, [&](const Expr &place) {
      Expr base = basePointer(place);
      isStable &=
          !base || (storesAreKnown && base->variable && !writtenBases.contains(base->variable));
    });
    // A product that met its sum in one expression could be fused with it, and round differently.
    bool wouldFuse =
        decl.init->type.isFloat() && !decl.init->isPlace() && addends.contains(decl.variable);
    return size <= largest && isCheap && isStable && !wouldFuse;
  };
  forwardValues(body, isWorthIt);
}

} // namespace

void exposeSubscripts(Nest &nest) {
  // Each round can uncover a pointer or an invariant for the next.
  for (int round = 0; round < 3; ++round) {
    hoistInvariants(nest);
    forwardTemporaries(nest.body);
  }
  hoistInvariants(nest);
}

Nest prepareNests(const Block &loops) {
  Nest nest;
  for (const Stmt &stmt : loops) {
    const auto *workshare = stmt.as<Workshare>();
    if (workshare == nullptr) {
      nest.body.push_back(stmt);
      continue;
    }
    if (VarSet kept = effectsOf(workshare->privates).declared; !kept.empty())
      throw NotModelled(
          concat("each thread keeps its own '", (*kept.begin())->name, "' across iterations"));
    append(nest.body, workshare->body);
    for (const Reduction &reduction : workshare->reductions) {
      if (reduction.combine == Combine::Custom)
        throw NotModelled(
            concat("its reduction on '", reduction.partial->name, "' is user-defined"));
      if (reduction.count)
        sumInPlace(reduction, nest.body);
      else
        nest.reductions.push_back(reduction);
    }
  }
  runOnOneThread(nest.body);
  // So far, the only launches are those of the serial code between workshares.
  expandEach(nest.body, [](Stmt stmt, Block &out) {
    append(out, stmt.is<Launch>() ? std::move(stmt.as<Launch>()->body) : Block{std::move(stmt)});
  });
  if (contains<Goto, Continue>(nest.body))
    if (std::optional<Block> structured = structureJumps(nest.body)) {
      nest.body = std::move(*structured);
      simplify(nest.body);
    }
  refuseWhatHasNoModel(nest.body);
  renameIndices(nest.body, effectsOf(nest.body).addressTaken);
  exposeSubscripts(nest);
  return nest;
}

} // namespace aclang::polyhedral
