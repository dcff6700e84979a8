#include "ir/passes/SplitSerialCode.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>
#include <utility>

namespace aclang::ir {
namespace {

/// A pointer that stands for a variable in memory. An array is reached through its first element.
struct Indirection {
  explicit Indirection(const Var &variable)
      : type(variable->type), pointer(std::make_shared<const Variable>(Variable{
                                  .name = variable->name,
                                  .type = Type::pointer(type.isArray() ? type.element() : type),
                                  .symbol = variable->symbol})) {}

  Expr count() const { return int64(type.isArray() ? static_cast<int64_t>(type.length()) : 1); }
  Expr whole() const { return deref(cast(Type::pointer(type), use(pointer))); }

  Type type;
  Var pointer;
};
using Indirections = std::map<Var, Indirection>;

void reachThroughPointers(Block &body, const Indirections &moved) {
  ExprRule rule = [&](const Expr &expr) -> Expr {
    if (expr->is(Op::Index) && expr->operands[0]->type.isArray())
      if (auto array = moved.find(expr->operands[0]->variable); array != moved.end())
        return index(use(array->second.pointer), rewrite(expr->operands[1], rule));
    auto found = moved.find(expr->variable);
    return found == moved.end() ? nullptr : found->second.whole();
  };
  rewrite(body, rule);
}

/// The blocks of a control statement that may hold serial code. A guard's setup is plan code.
template <class Statement, class Visit> void forEachBranch(Statement &stmt, const Visit &visit) {
  if (auto *guard = stmt.template as<Guard>()) {
    visit(guard->fast);
    visit(guard->general);
  } else {
    forEachBlock(stmt, visit);
  }
}

class Splitter {
public:
  Splitter(Block &body, const SplitRules &rules) : body(body), original(body), rules(rules) {}

  void run() {
    isolateConditions(body);
    findRepeatableVariables();
    findCrossingVariables(body);
    split(body);
    reachThroughPointers(body, moved);
  }

private:
  bool isControl(const Stmt &stmt) const {
    if (rules.isParallel(stmt))
      return false;
    bool holdsParallel = false;
    walk(stmt,
         [&](const Stmt &inner) { holdsParallel = holdsParallel || rules.isParallel(inner); });
    return holdsParallel || stmt.is<Label>() || exitsOf(stmt).any() ||
           isEnteredByJump(stmt, original);
  }

  static bool hasFixedBounds(const For &loop) {
    Effects effects = effectsOf(loop.body);
    return !readsMemory(loop.end) && !effects.addressTaken.contains(loop.counter) &&
           !anyOf(loop.end, [&](const Expr &node) { return effects.mayChange(node->variable); });
  }

  /// Gives every value that control flow needs a variable of its own.
  void isolateConditions(Block &block) {
    Block out;
    for (Stmt &stmt : block) {
      auto isolate = [&](Expr &expr) {
        if (expr)
          expr = let(out, "control", expr);
      };
      if (auto *fork = stmt.as<Fork>()) {
        for (Expr *expr : {&fork->count, &fork->threadLimit, &fork->aloneIf})
          isolate(*expr);
      } else if (auto *workshare = stmt.as<Workshare>()) {
        isolate(workshare->inOrderIf);
      } else if (auto *allocate = stmt.as<Allocate>()) {
        isolate(allocate->count);
      } else if (isControl(stmt)) {
        if (auto *loop = stmt.as<For>(); loop != nullptr && !hasFixedBounds(*loop)) {
          Expr counter = use(loop->counter);
          out.emplace_back(Decl{loop->counter, loop->begin}, stmt.location);
          stmt.node = While{lt(counter, loop->end),
                            std::move(loop->body),
                            {Assign{counter, plus(counter, loop->step)}}};
        }
        if (auto *loop = stmt.as<While>()) {
          appendToIteration(loop->body, std::exchange(loop->step, {}));
          Expr condition = std::exchange(loop->condition, boolean(true));
          if (!isConstant(condition, 1))
            prepend(loop->body, {If{negation(condition), {Break{}}}});
        }
        if (!stmt.is<Guard>())
          forEachExpr(stmt, isolate);
        forEachBranch(stmt, [&](Block &inner) { isolateConditions(inner); });
      }
      out.push_back(std::move(stmt));
    }
    block = std::move(out);
  }

  /// Visits the statements that stand between control statements.
  void forEachStep(const Block &block, const std::function<void(const Stmt &)> &visit) const {
    for (const Stmt &stmt : block) {
      if (isControl(stmt))
        forEachBranch(stmt, [&](const Block &inner) { forEachStep(inner, visit); });
      else
        visit(stmt);
    }
  }

  void findRepeatableVariables() {
    addressTaken = effectsOf(body).addressTaken;
    std::vector<std::pair<Var, Expr>> definitions;
    VarSet writtenElsewhere;
    forEachStep(body, [&](const Stmt &stmt) {
      if (!rules.isParallel(stmt) && stmt.is<Decl, Atomic>())
        forEachDeclared(stmt, [&](const Var &variable) {
          local.insert(variable);
          if (stmt.is<Decl>() && variable->type.isScalar() && !addressTaken.contains(variable))
            repeatable.insert(variable);
        });
      if (auto definition = definitionIn(stmt); definition.first)
        definitions.push_back(definition);
      else
        for (const Var &variable : effectsOf(stmt).written)
          writtenElsewhere.insert(variable);
    });
    for (const Var &variable : writtenElsewhere)
      repeatable.erase(variable);
    for (bool changed = true; changed;) {
      changed = false;
      for (const auto &[variable, value] : definitions)
        if (value && !isRepeatable(value))
          changed |= repeatable.erase(variable) != 0;
    }
  }

  bool isRepeatable(const Expr &value) const {
    return isPlanExpr(value) && !anyOf(value, [&](const Expr &node) {
             return local.contains(node->variable) && !repeatable.contains(node->variable);
           });
  }

  bool isSerial(const Stmt &stmt) const {
    return !rules.isParallel(stmt) && !stmt.is<Allocate>() &&
           !repeatable.contains(definitionIn(stmt).first) && !isControl(stmt);
  }

  void findCrossingVariables(const Block &block) {
    Block stretch;
    auto cross = [&](const Var &variable) {
      if (local.contains(variable) && !repeatable.contains(variable))
        moved.try_emplace(variable, variable);
    };
    auto endStretch = [&] {
      Effects effects = effectsOf(std::exchange(stretch, {}));
      std::ranges::for_each(effects.free(), cross);
      std::ranges::for_each(effects.addressTaken, cross);
    };
    for (const Stmt &stmt : block) {
      if (isSerial(stmt)) {
        stretch.push_back(stmt);
        continue;
      }
      endStretch();
      if (isControl(stmt)) {
        forEachExpr(stmt, [&](const Expr &expr) {
          walk(expr, [&](const Expr &node) { cross(node->variable); });
        });
        if (const auto *guard = stmt.as<Guard>())
          std::ranges::for_each(effectsOf(guard->setup).free(), cross);
        forEachBranch(stmt, [&](const Block &inner) { findCrossingVariables(inner); });
      } else {
        std::ranges::for_each(effectsOf(stmt).free(), cross);
      }
    }
    endStretch();
  }

  /// Appends a serial statement to its stretch, and the memory for what it declares to `out`.
  void addSerial(Stmt stmt, Block &stretch, Block &out) const {
    Var variable;
    if (stmt.is<Decl, Atomic>())
      forEachDeclared(stmt, [&](Var &declared) { variable = declared; });
    auto found = moved.find(variable);
    if (found == moved.end())
      return stretch.push_back(std::move(stmt));
    out.emplace_back(Allocate{found->second.pointer, found->second.count()}, stmt.location);
    Expr value;
    if (auto *atomic = stmt.as<Atomic>()) {
      atomic->old = makeVariable(variable->name, variable->type);
      value = use(atomic->old);
      atomic->update = substitute(atomic->update, {{variable, value}});
      stretch.push_back(stmt);
    } else {
      value = stmt.as<Decl>()->init;
    }
    if (value)
      stretch.emplace_back(Assign{use(variable), value}, stmt.location);
  }

  void split(Block &block) const {
    Block out;
    Block stretch;
    auto endStretch = [&] {
      if (!stretch.empty())
        append(out, rules.runOnce(std::exchange(stretch, {})));
    };
    for (Stmt &stmt : block) {
      if (isSerial(stmt)) {
        addSerial(std::move(stmt), stretch, out);
        continue;
      }
      endStretch();
      if (isControl(stmt))
        forEachBranch(stmt, [&](Block &inner) { split(inner); });
      out.push_back(std::move(stmt));
    }
    endStretch();
    block = std::move(out);
  }

  Block &body;
  /// For finding jumps while the body is taken apart.
  Block original;
  const SplitRules &rules;
  /// Declared between control statements.
  VarSet local;
  VarSet addressTaken;
  std::set<Var> repeatable;
  Indirections moved;
};

/// Leaves the parameters unchanged, so that they can be passed by value to every kernel.
void copyChangedParameters(Region &region) {
  Effects effects = effectsOf(region.body);
  for (Var &parameter : region.parameters) {
    if (parameter->storage != Storage::Automatic || !effects.mayChange(parameter))
      continue;
    Var argument = makeVariable(parameter->name + "_in", parameter->type);
    region.body.insert(region.body.begin(), Decl{parameter, use(argument)});
    parameter = argument;
  }
}

} // namespace

void splitSerialCode(Block &body, const SplitRules &rules) { Splitter(body, rules).run(); }

void passMappedByAddress(Region &region) {
  Indirections mapped;
  for (Var &parameter : region.parameters)
    if (parameter->storage == Storage::Mapped)
      parameter = mapped.try_emplace(parameter, parameter).first->second.pointer;
  reachThroughPointers(region.body, mapped);
}

void splitRegion(Region &region) {
  copyChangedParameters(region);
  passMappedByAddress(region);
  auto launch = [&](Block serial) -> Block {
    return {Stmt(Launch{"serial", int64(1), int64(1), "", std::move(serial)}, region.location)};
  };
  if (contains<Workshare, Fork>(region.body))
    splitSerialCode(region.body,
                    {[](const Stmt &stmt) { return stmt.is<Workshare, Fork>(); }, launch});
  else
    region.body = launch(std::move(region.body));
}

} // namespace aclang::ir
