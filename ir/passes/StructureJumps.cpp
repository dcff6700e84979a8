#include "ir/passes/StructureJumps.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>
#include <utility>

namespace aclang::ir {
namespace {

/// Turns the jumps of this kind that no inner loop catches into `goto`, and returns the label.
template <class Jump> Block labelFor(Block &body) {
  std::string label = freshLabel("skip");
  bool isUsed = false;
  std::function<void(Block &)> visit = [&](Block &block) {
    for (Stmt &stmt : block) {
      isUsed |= stmt.is<Jump>();
      if (stmt.is<Jump>())
        stmt.node = Goto{label};
      else if (!stmt.is<For, While>())
        forEachBlock(stmt, visit);
    }
  };
  visit(body);
  return isUsed ? Block{Label{label}} : Block{};
}

/// Replaces the jumps to one label by a flag, which makes the code up to that label be skipped.
class Skipper {
public:
  explicit Skipper(std::string label) : label(std::move(label)) {}

  bool jumps(const Stmt &stmt) const { return exitsOf(stmt).labels.contains(label); }

  void run(Block &block) const {
    auto first = std::ranges::find_if(block, [&](const Stmt &stmt) { return jumps(stmt); });
    if (first == block.end())
      return;
    Block rest(first + 1, block.end());
    block.erase(first + 1, block.end());
    Stmt &stmt = block.back();
    if (stmt.is<Goto>()) {
      stmt.node = Assign{flag, boolean(true)};
      return;
    }
    // An inner loop's exit stays last, and is harmless once the flag is set.
    Block exit;
    if (!rest.empty() && exitsOf(rest.back()).breaks) {
      exit.push_back(std::move(rest.back()));
      rest.pop_back();
    }
    if (auto *branch = stmt.as<If>(); branch != nullptr && endsInJump(branch->then))
      append(branch->otherwise, std::exchange(rest, {}));
    else if (branch != nullptr && endsInJump(branch->otherwise))
      append(branch->then, std::exchange(rest, {}));
    forEachBlock(stmt, [&](Block &inner) { run(inner); });
    if (Block *body = bodyOfLoop(stmt))
      leaveIfSet(*body);
    run(rest);
    if (!rest.empty())
      block.emplace_back(If{negation(flag), std::move(rest)});
    append(block, std::move(exit));
  }

  const Expr flag = use(makeVariable("skips", Type::boolean()));

private:
  bool endsInJump(const Block &block) const {
    return !block.empty() && block.back().is<Goto>() && jumps(block.back());
  }

  void leaveIfSet(Block &body) const {
    if (auto *exit = body.back().as<If>(); exit != nullptr && exitsOf(body.back()).breaks)
      exit->condition = either(exit->condition, flag);
    else
      body.emplace_back(If{flag, {Break{}}});
  }

  std::string label;
};

/// Declares in `out` what the skipped code declares for the code after the label.
void liftDeclarations(Block &skipped, const VarSet &usedLater, Block &out) {
  Block kept;
  for (Stmt &stmt : skipped) {
    const auto *decl = stmt.as<Decl>();
    if (decl == nullptr || !usedLater.contains(decl->variable)) {
      kept.push_back(std::move(stmt));
      continue;
    }
    out.emplace_back(Decl{decl->variable});
    if (decl->init)
      kept.emplace_back(Assign{use(decl->variable), decl->init}, stmt.location);
  }
  skipped = std::move(kept);
}

void removeLabels(Block &block) {
  Block out;
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    forEachBlock(*stmt, removeLabels);
    const auto *label = stmt->as<Label>();
    if (label == nullptr) {
      out.push_back(std::move(*stmt));
      continue;
    }
    Skipper skipper(label->name);
    auto first = std::ranges::find_if(out, [&](const Stmt &each) { return skipper.jumps(each); });
    Block skipped(first, out.end());
    out.erase(first, out.end());
    liftDeclarations(skipped, effectsOf(Block(stmt, block.end())).mentioned, out);
    skipper.run(skipped);
    out.emplace_back(Decl{skipper.flag->variable, boolean(false)});
    append(out, std::move(skipped));
  }
  block = std::move(out);
}

} // namespace

std::optional<Block> structureJumps(Block iteration) {
  if (!contains<Goto, Label, Break, Continue, Return, Switch>(iteration))
    return iteration;
  if (contains<Switch, Return>(iteration) || exitsOf(iteration).breaks)
    return std::nullopt;
  expandEach(iteration, [](Stmt stmt, Block &out) {
    Block after;
    if (Block *body = bodyOfLoop(stmt)) {
      append(*body, labelFor<Continue>(*body));
      after = labelFor<Break>(*body);
    }
    out.push_back(std::move(stmt));
    append(out, std::move(after));
  });
  append(iteration, labelFor<Continue>(iteration));
  if (!onlyJumpsOnwards(iteration))
    return std::nullopt;
  removeLabels(iteration);
  return iteration;
}

} // namespace aclang::ir
