#include "polyhedral/vector/Widen.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "polyhedral/vector/Lanes.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// In bytes. Copies of a larger private array for each lane would not stay in the cache.
constexpr uint64_t largestArray = 1024;

bool isExit(const Stmt &stmt) { return stmt.is<If>() && exitsOf(stmt).breaks; }

Type withLanes(const Type &type, unsigned width) {
  if (type.isArray() && type.size() <= largestArray)
    return Type::array(withLanes(type.element(), width), type.length());
  if (!type.isNumber())
    throw NoVectorForm();
  return Type::vector(type, width);
}

/// The places that a block accesses on every path.
std::vector<Expr> accessesOnEveryPath(const Block &block) {
  std::vector<Expr> places = certainAccesses(block);
  for (const Stmt &stmt : block)
    if (const auto *branch = stmt.as<If>()) {
      std::vector<Expr> others = accessesOnEveryPath(branch->otherwise);
      for (const Expr &place : accessesOnEveryPath(branch->then))
        if (std::ranges::any_of(others, [&](const Expr &other) { return same(other, place); }))
          places.push_back(place);
    }
  return places;
}

class Widener {
public:
  Widener(const Block &body, Var counter, unsigned width)
      : body(body), effects(effectsOf(body)), lanes(std::move(counter), width) {}

  Strip run(const std::map<Var, Var> &outer) {
    lanes.vectors = outer;
    for (const Var &variable : effects.written)
      if (!effects.declared.contains(variable) && !outer.contains(variable) &&
          variable->type.isScalar() && !isSummedInTurn(variable))
        throw NoVectorForm();
    if (std::ranges::any_of(effects.addressTaken,
                            [&](const Var &each) { return effects.declared.contains(each); }))
      throw NoVectorForm();
    for (size_t known = ~size_t{0};
         std::exchange(known, lanes.vectors.size()) != lanes.vectors.size();)
      findVectors(body, 0);
    Block code = widen(body, {});
    return {std::move(code), hasDivergentLoop};
  }

private:
  /// `depth` counts the branches and loops around the code that differ between lanes.
  struct Context {
    Mask mask;
    int depth = 0;
  };

  /// Whether one statement folds a term into the variable, and nothing else uses it.
  bool isSummedInTurn(const Var &variable) const {
    size_t uses = 0;
    walkExprs(body, [&](const Expr &expr) { uses += expr->variable == variable ? 1 : 0; });
    return uses == 2 && variable->type.isFloat() &&
           std::ranges::any_of(body, [&](const Stmt &stmt) {
             auto [set, value] = definitionIn(stmt);
             return set == variable && (value->is(Op::Add) || value->is(Op::Sub)) &&
                    value->operands[0]->variable == variable;
           });
  }

  bool diverges(const Stmt &stmt) const {
    bool result = false;
    if (stmt.is<If, For, While>())
      forEachExpr(stmt, [&](const Expr &expr) { result = result || lanes.varies(expr); });
    if (stmt.is<For, While>())
      forEachBlock(stmt, [&](const Block &inner) {
        result = result || (!inner.empty() && isExit(inner.back()) && diverges(inner.back()));
      });
    return result;
  }

  void makeVector(const Var &variable) {
    if (!lanes.vectors.contains(variable))
      lanes.vectors[variable] =
          makeVariable(variable->name, withLanes(variable->type, lanes.width));
  }

  void findVectors(const Block &block, int depth) {
    for (const Stmt &stmt : block) {
      if (!stmt.is<Decl, Assign, If, For, While, Break>())
        throw NoVectorForm();
      if (const auto *decl = stmt.as<Decl>()) {
        depths[decl->variable] = depth;
        if (lanes.varies(decl->init))
          makeVector(decl->variable);
      } else if (const auto *assign = stmt.as<Assign>()) {
        Var set = owningVariable(assign->target);
        if (effects.declared.contains(set) &&
            (depth > depths.at(set) || lanes.varies(assign->value) || lanes.varies(assign->target)))
          makeVector(set);
      } else if (const auto *loop = stmt.as<For>(); loop != nullptr && lanes.varies(loop->begin)) {
        makeVector(loop->counter);
      }
      int inside = depth + (diverges(stmt) ? 1 : 0);
      forEachBlock(stmt, [&](const Block &inner) { findVectors(inner, inside); });
    }
  }

  static bool isStoreTo(const Stmt &stmt, const Expr &place) {
    return stmt.is<Assign>() && same(stmt.as<Assign>()->target, place);
  }

  size_t storesTo(const Expr &place) const {
    size_t count = 0;
    walk(body, [&](const Stmt &stmt) { count += isStoreTo(stmt, place) ? 1 : 0; });
    return count;
  }

  /// `h[k[i]] += 1` races, but a program that gets away with it on few threads would not in lanes.
  /// So they take turns at it, which keeps an update whole only if it is one statement.
  bool isIndirectUpdate(const Assign &assign) const {
    const Expr &target = assign.target;
    bool isIndirect = readsMemory(addressOf(target)) || anyOf(target, [&](const Expr &node) {
                        return lanes.vectors.contains(node->variable);
                      });
    bool isUpdate = false;
    bool isStored = false;
    if (isIndirect && !lanes.isVectorAccess(target))
      walk(body, [&](const Stmt &stmt) {
        bool stores = isStoreTo(stmt, target);
        forEachLoad(stmt, [&](const Expr &place) {
          if (!same(place, target))
            return;
          // To read back what was stored is no update, unless it is stored again.
          if (!stores && (!isStored || isUpdate || storesTo(target) > 1))
            throw NoVectorForm();
          isUpdate |= stores;
        });
        isStored |= stores;
      });
    return isUpdate;
  }

  void widen(const Assign &assign, const Context &context, Block &out) {
    Var owner = owningVariable(assign.target);
    if (lanes.vectors.contains(owner)) {
      Expr target = lanes.vectorPlace(assign.target);
      Expr value = lanes.widen(assign.value, context.mask, out);
      bool keepsOthers = context.mask.lanes && context.depth > depths[owner];
      out.emplace_back(
          Assign{target, keepsOthers ? select(context.mask.lanes, value, target) : value});
    } else if (effects.declared.contains(owner)) {
      out.emplace_back(assign);
    } else if (assign.target->variable && isSummedInTurn(owner)) {
      Expr terms = let(out, "terms", lanes.widen(assign.value->operands[1], context.mask, out));
      for (unsigned i = 0; i < lanes.width; ++i)
        out.emplace_back(
            Assign{assign.target, rebuild(assign.value, {assign.target, lane(terms, i)})});
    } else if (isIndirectUpdate(assign)) {
      lanes.storeInTurn(assign, context.mask, out);
    } else {
      lanes.store(assign, context.mask, out);
    }
  }

  /// Whether a block is better run with no active lane than tested for one.
  bool isCheapAndHarmless(const Block &block) const {
    constexpr size_t largest = 48;
    size_t size = 0;
    bool holds = !contains<For, While>(block);
    walk(block, [&](const Stmt &stmt) {
      forEachExpr(stmt, [&](const Expr &expr) { holds = holds && lanes.isHarmless(expr); });
    });
    walkExprs(block, [&](const Expr &expr) {
      size += expr->is(Op::Math) || expr->is(Op::Div) ? largest / 4 : expr->operands.size();
    });
    return holds && size <= largest;
  }

  void widenArm(const Block &arm, const Expr &holds, const Context &context, Block &out) {
    if (arm.empty())
      return;
    Mask mask = Lanes::narrow(context.mask, holds, out);
    mask.hasActiveLane = !isCheapAndHarmless(arm);
    Block code = widen(arm, {mask, context.depth + 1});
    if (mask.hasActiveLane)
      code = {If{anyLane(mask.lanes), std::move(code)}};
    append(out, std::move(code));
  }

  /// Runs until no lane is left in it.
  void widenDivergentLoop(const Expr &condition, Block iteration, const Block &step,
                          const Context &context, Block &out) {
    hasDivergentLoop = true;
    Expr running =
        let(out, "running",
            context.mask.lanes ? context.mask.lanes : broadcast(boolean(true), lanes.width));
    Context inside = {{running}, context.depth + 1};
    Block code;
    auto keepIf = [&](const Expr &holds) {
      Expr stays = lanes.widen(holds, inside.mask, code);
      append(code,
             {Assign{running, both(running, stays)}, If{negation(anyLane(running)), {Break{}}}});
    };
    Expr leaves;
    if (!iteration.empty() && isExit(iteration.back())) {
      leaves = iteration.back().as<If>()->condition;
      iteration.pop_back();
    }
    keepIf(condition);
    append(code, widen(iteration, inside));
    if (leaves)
      keepIf(negation(leaves));
    append(code, widen(step, inside));
    out.emplace_back(While{boolean(true), std::move(code)});
  }

  /// Whether the branch goes by the counter alone, so that nearly all strips take it as one, and
  /// whether the other strips can run it as scalar code.
  bool cutsOffEdges(const Stmt &stmt) const {
    const Expr &condition = stmt.as<If>()->condition;
    return !readsMemory(condition) && !anyOf(condition, [&](const Expr &node) {
      return node->is(Op::Rem) || node->is(Op::BitAnd) || lanes.vectors.contains(node->variable);
    }) && std::ranges::none_of(effectsOf(stmt).free(), [&](const Var &variable) {
      return lanes.vectors.contains(variable) && effects.declared.contains(variable);
    });
  }

  void widenEdgeTest(const Stmt &stmt, const Context &context, Block &out) {
    const If &branch = *stmt.as<If>();
    Expr holds = let(out, "holds", lanes.widen(branch.condition, {}, out));
    auto arm = [&](const Block &block) { return widen(block, {{}, context.depth + 1}); };
    out.emplace_back(If{everyLane(holds),
                        arm(branch.then),
                        {If{anyLane(holds),
                            {oneLaneAtATime({stmt}, lanes.counter, lanes.width)},
                            arm(branch.otherwise)}}});
  }

  void widenDivergent(const Stmt &stmt, const Context &context, Block &out) {
    if (stmt.is<If>() && !context.mask.lanes && cutsOffEdges(stmt)) {
      widenEdgeTest(stmt, context, out);
    } else if (const auto *branch = stmt.as<If>()) {
      Expr holds = let(out, "holds", lanes.widen(branch->condition, context.mask, out));
      widenArm(branch->then, holds, context, out);
      widenArm(branch->otherwise, negation(holds), context, out);
    } else if (const auto *loop = stmt.as<While>()) {
      widenDivergentLoop(loop->condition, loop->body, loop->step, context, out);
    } else {
      const For &counted = *stmt.as<For>();
      Expr counter = use(counted.counter);
      effects.declared.insert(counted.counter);
      depths[counted.counter] = context.depth + 1;
      widen(Decl{counted.counter, counted.begin}, context, out);
      widenDivergentLoop(lt(counter, counted.end), counted.body,
                         {Assign{counter, plus(counter, counted.step)}}, context, out);
    }
  }

  void widen(const Decl &decl, const Context &context, Block &out) {
    auto vector = lanes.vectors.find(decl.variable);
    if (vector == lanes.vectors.end()) {
      out.emplace_back(decl);
      return;
    }
    const Type &type = vector->second->type;
    Expr zero = type.isVector() ? number(type, 0) : nullptr;
    Expr value = decl.init ? lanes.widen(decl.init, context.mask, out) : zero;
    out.emplace_back(Decl{vector->second, value});
  }

  void widenUniform(Stmt stmt, const Context &context, Block &out) {
    if (auto *loop = stmt.as<For>()) {
      loop->accumulators.clear();
      loop->wantsVectors = false;
    }
    forEachBlock(stmt, [&](Block &inner) { inner = widen(inner, context); });
    if (auto *loop = stmt.as<While>())
      append(loop->body, std::exchange(loop->step, {}));
    out.push_back(std::move(stmt));
  }

  Block widen(const Block &block, const Context &context) {
    size_t inherited = lanes.accessed.size();
    if (!context.mask.lanes)
      std::ranges::copy_if(
          accessesOnEveryPath(block), std::back_inserter(lanes.accessed), [&](const Expr &place) {
            return !readsMemory(addressOf(place)) &&
                   !anyOf(addressOf(place), [&](const Expr &node) {
                     return effects.written.contains(node->variable) && node->type.isScalar();
                   });
          });
    Block out;
    for (const Stmt &stmt : block) {
      if (const auto *decl = stmt.as<Decl>())
        widen(*decl, context, out);
      else if (const auto *assign = stmt.as<Assign>())
        widen(*assign, context, out);
      else if (diverges(stmt))
        widenDivergent(stmt, context, out);
      else
        widenUniform(stmt, context, out);
    }
    lanes.accessed.resize(inherited);
    return out;
  }

  const Block &body;
  Effects effects;
  Lanes lanes;
  /// Where each variable is declared; zero for those from outside.
  std::map<Var, int> depths;
  bool hasDivergentLoop = false;
};

} // namespace

Stmt oneLaneAtATime(const Block &body, const Var &counter, unsigned lanes) {
  return forRange("lane", int64(0), int64(lanes), [&](const Expr &lane) {
    Block code = cloneWithFreshVariables(body);
    substitute(code, {{counter, add(use(counter), cast(counter->type, lane))}});
    return code;
  });
}

std::optional<Strip> widen(const Block &body, const Var &counter, unsigned lanes,
                           const std::map<Var, Var> &outer) {
  try {
    return Widener(body, counter, lanes).run(outer);
  } catch (const NoVectorForm &) {
    return std::nullopt;
  }
}

} // namespace aclang::polyhedral
