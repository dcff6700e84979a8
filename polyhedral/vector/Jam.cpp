#include "polyhedral/vector/Jam.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// Each block is a copy of the other. `differ` has the variables of the first that are not shared.
bool merge(Block &first, Block second, const VarSet &differ) {
  Block merged;
  bool isPossible = true;
  for (size_t i = 0; i < first.size() && isPossible; ++i) {
    Stmt &own = merged.emplace_back(std::move(first[i]));
    if (own.is<For, If>())
      forEachExpr(own, [&](Expr &expr) {
        isPossible &= !readsMemory(expr) && !anyOf(expr, [&](const Expr &node) {
          return differ.contains(node->variable);
        });
      });
    if (auto *loop = own.as<For>()) {
      For &other = *second[i].as<For>();
      substitute(other.body, {{other.counter, use(loop->counter)}});
      isPossible = isPossible && merge(loop->body, std::move(other.body), differ);
    } else if (auto *branch = own.as<If>()) {
      If &other = *second[i].as<If>();
      isPossible = isPossible && merge(branch->then, std::move(other.then), differ) &&
                   merge(branch->otherwise, std::move(other.otherwise), differ);
    } else {
      isPossible = own.is<Decl, Assign>();
      merged.push_back(std::move(second[i]));
    }
  }
  first = std::move(merged);
  return isPossible;
}

} // namespace

std::optional<Block> jamStrips(const Block &strip, const Var &counter, int64_t lanes) {
  Block first = cloneWithFreshVariables(strip);
  Block second = cloneWithFreshVariables(strip);
  substitute(second, {{counter, plus(use(counter), lanes)}});
  Effects effects = effectsOf(first);
  for (const Var &variable : effects.written)
    if (!effects.declared.contains(variable))
      return std::nullopt;
  VarSet differ;
  differ.insert(counter);
  walk(first, [&](Stmt &stmt) {
    if (const auto *decl = stmt.as<Decl>())
      differ.insert(decl->variable);
  });
  return merge(first, std::move(second), differ) ? std::optional(first) : std::nullopt;
}

} // namespace aclang::polyhedral
