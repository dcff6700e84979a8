#include "codegen/mapping/ThreadLoops.h"

#include "codegen/mapping/Lockstep.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/StructureJumps.h"

#include <algorithm>
#include <utility>

namespace aclang::codegen {
using namespace ir;

namespace {

/// Whether the threads go through the statement together.
bool isCollective(const Stmt &stmt) { return contains<Barrier>(stmt) || exitsOf(stmt).breaks; }

/// Which variables may differ between the threads.
class Divergence {
public:
  Divergence(const Block &body, const Var &thread, const VarSet &exempt)
      : effects(effectsOf(body)), exempt(exempt), varying(effects.addressTaken) {
    varying.insert(thread);
    while (std::exchange(changed, false))
      visit(body, false);
  }

  bool varies(const Expr &expr) const {
    return anyOf(expr, [&](const Expr &node) { return varying.contains(node->variable); });
  }

  bool diverges(const Stmt &stmt) const {
    bool result = stmt.is<Atomic, Call, Critical, Allocate>();
    forEachExpr(stmt, [&](const Expr &expr) { result = result || varies(expr); });
    if (stmt.is<For, While>())
      forEachBlock(stmt, [&](const Block &body) {
        result = result || (!body.empty() && exitsOf(body.back()).breaks && diverges(body.back()));
      });
    return result;
  }

private:
  void visit(const Block &block, bool isDivergent) {
    auto taint = [&](const Var &variable) {
      if (effects.declared.contains(variable) && !varying.contains(variable) &&
          !exempt.contains(variable)) {
        varying.insert(variable);
        changed = true;
      }
    };
    for (const Stmt &stmt : block) {
      bool differs = isDivergent || diverges(stmt);
      if (differs) {
        forEachDeclared(stmt, taint);
        for (const Expr &target : targetsOf(stmt))
          taint(owningVariable(target));
      }
      forEachBlock(stmt, [&](const Block &inner) { visit(inner, differs); });
    }
  }

  Effects effects;
  const VarSet &exempt;
  VarSet varying;
  bool changed = true;
};

class Looper {
public:
  Looper(Block body, const Threads &threads, VarSet reachable)
      : body(std::move(body)), threads(threads), reachable(std::move(reachable)) {}

  std::optional<Block> run() {
    std::optional<Block> structured = structureJumps(body);
    if (!structured)
      return contains<Barrier>(body) ? std::nullopt : std::optional(Block{threadLoop(body)});
    body = std::move(*structured);
    for (const Var &variable : effectsOf(body).addressTaken)
      reachable.insert(variable);
    if (threads.shareOneCore)
      rounds = strideInLockstep(body, reachable);
    recomputeCheapValues();
    if (!contains<Barrier>(body))
      return Block{threadLoop(body)};
    if (!agreeOnBarriers())
      return std::nullopt;

    effects = effectsOf(body);
    findCommonVariables();
    split(body);
    findCrossingVariables();
    Block code;
    for (const Var &variable : effects.declared)
      if (auto found = arrays.find(variable); found != arrays.end()) {
        if (variable->type.containsPointer())
          return std::nullopt;
        code.emplace_back(Allocate{found->second, threads.most});
      }
    useArrays(body, int64(0));
    append(code, std::move(body));
    return code;
  }

private:
  bool isPure(const Expr &value) const {
    return !readsMemory(value) &&
           !anyOf(value, [&](const Expr &node) { return reachable.contains(node->variable); });
  }

  bool isThreadLoop(const Stmt &stmt) const {
    return stmt.is<For>() && stmt.as<For>()->counter == threads.number;
  }

  Stmt threadLoop(Block stretch) const {
    const Type &type = threads.number->type;
    return For{.counter = threads.number,
               .begin = integer(type, 0),
               .end = cast(type, threads.count),
               .body = std::move(stretch),
               .wantsVectors = true};
  }

  /// Indices that are computed again after a barrier still show how they step along the threads.
  void recomputeCheapValues() {
    forwardValues(body, [&](const Decl &decl) {
      constexpr size_t largest = 32;
      size_t size = 0;
      walk(decl.init, [&](const Expr &) { ++size; });
      return !decl.init->type.isFloat() && size <= largest && isPure(decl.init) &&
             !anyOf(decl.init, [](const Expr &node) {
               return node->is(Op::Math) || (node->is(Op::Div) && node->type.bits() == 64);
             });
    });
    removeUnreadVariables(body);
  }

  bool agreeOnBarriers() const {
    Divergence divergence(body, threads.number, rounds);
    bool agree = true;
    walk(body, [&](const Stmt &stmt) {
      agree &= !contains<Barrier>(stmt) || !divergence.diverges(stmt);
    });
    return agree;
  }

  void forEachStep(const Block &block, const std::function<void(const Stmt &)> &visit) const {
    for (const Stmt &stmt : block) {
      visit(stmt);
      if (isCollective(stmt) && !isThreadLoop(stmt))
        forEachBlock(stmt, [&](const Block &inner) { forEachStep(inner, visit); });
    }
  }

  /// Finds the variables that all threads compute alike, of which one copy will do.
  void findCommonVariables() {
    forEachStep(body, [&](const Stmt &stmt) {
      if (stmt.is<Decl>() || isCollective(stmt))
        forEachDeclared(stmt, [&](const Var &variable) {
          if (variable->type.isScalar() && !reachable.contains(variable))
            common.insert(variable);
        });
    });
    // The threads would all have to meet where such a variable changes.
    if (mayHoldLock(body))
      for (const Var &written : effects.written)
        common.erase(written);
    auto isCommon = [&](const Expr &value) {
      return isPure(value) && !anyOf(value, [&](const Expr &node) {
               const Var &variable = node->variable;
               return variable == threads.number ||
                      (!common.contains(variable) &&
                       (effects.declared.contains(variable) || effects.written.contains(variable)));
             });
    };
    for (size_t known = 0; std::exchange(known, common.size()) != common.size();)
      forEachStep(body, [&](const Stmt &stmt) {
        auto [variable, value] = definitionIn(stmt);
        if (variable && value && !rounds.contains(variable) && !isCommon(value))
          common.erase(variable);
        if (!variable && !isCollective(stmt))
          for (const Var &written : effectsOf(stmt).written)
            common.erase(written);
      });
  }

  void split(Block &block) const {
    Block out;
    Block stretch;
    auto endStretch = [&] {
      if (!stretch.empty())
        out.push_back(threadLoop(std::exchange(stretch, {})));
    };
    for (Stmt &stmt : block) {
      Var defined = definitionIn(stmt).first;
      if (isCollective(stmt)) {
        endStretch();
        if (auto *loop = stmt.as<While>())
          append(loop->body, std::exchange(loop->step, {}));
        forEachBlock(stmt, [&](Block &inner) { split(inner); });
      } else if (!common.contains(defined) || (rounds.contains(defined) && stmt.is<Assign>())) {
        stretch.push_back(std::move(stmt));
        continue;
      } else if (stmt.is<Assign>()) {
        // A declaration can go ahead of the stretch, but this might change what it reads.
        endStretch();
      }
      if (!stmt.is<Barrier>())
        out.push_back(std::move(stmt));
    }
    endStretch();
    block = std::move(out);
  }

  void findCrossingVariables() {
    auto cross = [&](const Var &variable) {
      if (effects.declared.contains(variable) && !common.contains(variable))
        arrays.try_emplace(variable, makeVariable(variable->name, Type::pointer(variable->type)));
    };
    std::function<void(const Block &)> visit = [&](const Block &block) {
      for (const Stmt &stmt : block) {
        if (isThreadLoop(stmt)) {
          std::ranges::for_each(effectsOf(stmt).free(), cross);
          for (const Stmt &inner : stmt.as<For>()->body)
            if (const auto *decl = inner.as<Decl>();
                decl != nullptr && reachable.contains(decl->variable))
              cross(decl->variable);
          continue;
        }
        forEachExpr(stmt, [&](const Expr &expr) {
          walk(expr, [&](const Expr &node) { cross(node->variable); });
        });
        forEachBlock(stmt, visit);
      }
    };
    visit(body);
  }

  /// Between the loops, all threads agree on what they read, so the first speaks for them.
  void useArrays(Block &block, const Expr &thread) const {
    auto element = [&](const Var &variable) {
      auto found = arrays.find(variable);
      return found == arrays.end() ? nullptr : index(use(found->second), thread);
    };
    Block out;
    for (Stmt &stmt : block) {
      if (auto *decl = stmt.as<Decl>(); decl != nullptr && element(decl->variable)) {
        if (!decl->init)
          continue;
        stmt.node = Assign{use(decl->variable), decl->init};
      }
      Block after;
      if (auto *atomic = stmt.as<Atomic>(); atomic != nullptr && element(atomic->old)) {
        Var old = makeVariable(atomic->old->name, atomic->old->type);
        after.emplace_back(Assign{element(atomic->old), use(old)});
        atomic->update = substitute(atomic->update, {{atomic->old, use(old)}});
        atomic->old = old;
      }
      forEachExpr(stmt, [&](Expr &expr) {
        expr = rewrite(expr, [&](const Expr &node) { return element(node->variable); });
      });
      forEachBlock(stmt, [&](Block &inner) {
        useArrays(inner, isThreadLoop(stmt) ? use(threads.number) : thread);
      });
      out.push_back(std::move(stmt));
      append(out, std::move(after));
    }
    block = std::move(out);
  }

  Block body;
  const Threads &threads;
  /// Variables whose address is taken anywhere.
  VarSet reachable;
  VarSet rounds;
  Effects effects;
  std::set<Var> common;
  /// For each variable that crosses a barrier, the pointer to its copies.
  std::map<Var, Var> arrays;
};

} // namespace

std::optional<Block> loopOverThreads(Block body, const Threads &threads,
                                     const VarSet &addressTaken) {
  return Looper(std::move(body), threads, addressTaken).run();
}

} // namespace aclang::codegen
