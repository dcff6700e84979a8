#include "ir/passes/SinkLastValues.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "ir/analysis/Places.h"

namespace aclang::ir {
namespace {

class Sinker {
public:
  Sinker(For &loop, const VarSet &addressTaken)
      : loop(loop), effects(effectsOf(loop.body)), addressTaken(addressTaken) {}

  Block run() {
    if (!isFixed(loop.begin) || !isFixed(loop.end) || loop.step != 1 || exitsOf(loop.body).any() ||
        contains<Label, Case>(loop.body))
      return {};
    Block others = loop.body;
    std::erase_if(others, [&](const Stmt &stmt) { return onlySet(stmt) != nullptr; });
    VarSet needed = effectsOf(others).mentioned;
    Block kept;
    Block sunk;
    for (Stmt &stmt : loop.body) {
      Var variable = onlySet(stmt);
      (variable && !needed.contains(variable) ? sunk : kept).push_back(std::move(stmt));
    }
    loop.body = std::move(kept);
    substitute(sunk, {{loop.counter, plus(loop.end, -1)}});
    return sunk.empty() ? Block() : Block{If{lt(loop.begin, loop.end), std::move(sunk)}};
  }

private:
  bool isFixed(const Expr &expr) const { return isInvariant(expr, effects, addressTaken); }

  /// The variable, if the statement sets it in every iteration or in none, and from the counter.
  Var onlySet(const Stmt &stmt) const {
    if (const auto *branch = stmt.as<If>()) {
      bool isAlike = isFixed(branch->condition) && !mentions(branch->condition, loop.counter);
      return isAlike && branch->then.size() == 1 && branch->otherwise.empty()
                 ? onlySet(branch->then.front())
                 : nullptr;
    }
    const auto *assign = stmt.as<Assign>();
    if (assign == nullptr || !assign->target->type.isInt() || !isFixed(assign->value))
      return nullptr;
    const Var &variable = assign->target->variable;
    return effects.declared.contains(variable) || addressTaken.contains(variable) ? nullptr
                                                                                  : variable;
  }

  For &loop;
  Effects effects;
  const VarSet &addressTaken;
};

} // namespace

void sinkLastValues(Block &body) {
  VarSet addressTaken = effectsOf(body).addressTaken;
  expandEach(body, [&](Stmt stmt, Block &out) {
    auto *loop = stmt.as<For>();
    Block after =
        loop != nullptr && loop->isAutomatic ? Sinker(*loop, addressTaken).run() : Block();
    out.push_back(std::move(stmt));
    // One test for each variable, so that the loop around can move them separately.
    for (const Stmt &test : after)
      for (const Stmt &set : test.as<If>()->then)
        out.emplace_back(If{test.as<If>()->condition, {set}});
  });
}

} // namespace aclang::ir
