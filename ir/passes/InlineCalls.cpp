#include "ir/passes/InlineCalls.h"

#include "ir/Build.h"
#include "ir/Limits.h"
#include "ir/Walk.h"
#include "ir/analysis/Automatic.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "ir/passes/RemoveAbstractions.h"

#include <algorithm>

namespace aclang::ir {
namespace {

bool needsItsKernel(const Function &function) {
  if (usesKernelFeatures(function.body) || contains<Configure>(function.body))
    return true;
  bool hasAutomaticLoop = false;
  walk(function.body, [&](const Stmt &stmt) { hasAutomaticLoop |= isAutomaticLoop(stmt); });
  if (hasAutomaticLoop)
    return true;
  // Only a kernel's own variables can be moved off the stack.
  constexpr uint64_t largeVariable = 2048;
  return std::ranges::any_of(effectsOf(function.body).declared, [](const Var &variable) {
    return variable->type.size() > largeVariable;
  });
}

/// Such a scalar may be a temporary that needs to be made private, which takes seeing its uses.
bool passesScalarByAddress(const Call &call) {
  return std::ranges::any_of(call.arguments, [](const Expr &argument) {
    return argument->is(Op::AddressOf) && argument->operands[0]->variable &&
           argument->operands[0]->type.isScalar();
  });
}

bool endsInReturn(const Block &block) { return !block.empty() && block.back().is<Return>(); }

/// Turns the returns that end a block into assignments, so that most functions need no goto.
///
///   if (c) return a; return b;   =>   if (c) result = a; else result = b;
void replaceTailReturns(Block &block, const Expr &result) {
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    auto *branch = stmt->as<If>();
    if (branch != nullptr && endsInReturn(branch->then)) {
      append(branch->otherwise, Block(stmt + 1, block.end()));
      block.erase(stmt + 1, block.end());
      break;
    }
  }
  if (block.empty())
    return;
  if (auto *branch = block.back().as<If>()) {
    replaceTailReturns(branch->then, result);
    replaceTailReturns(branch->otherwise, result);
  } else if (const auto *exit = block.back().as<Return>()) {
    if (result && exit->value)
      block.back().node = Assign{result, exit->value};
    else
      block.pop_back();
  }
}

Block expansionOf(const Stmt &site, const Function &callee) {
  const Call &call = *site.as<Call>();
  Block code;
  for (const Var &parameter : callee.parameters)
    code.emplace_back(Decl{parameter});
  append(code, callee.body);
  code = cloneWithFreshVariables(code);
  renameLabels(code);
  walk(code, [&](Stmt &stmt) { stmt.location = stmt.location ? stmt.location : site.location; });
  for (size_t i = 0; i < call.arguments.size(); ++i)
    code[i].as<Decl>()->init = call.arguments[i];

  if (!contains<Label>(code))
    replaceTailReturns(code, call.result);
  if (!contains<Return>(code))
    return code;
  std::string end = freshLabel("end_of_" + callee.name);
  expandEach(code, [&](Stmt stmt, Block &out) {
    if (const auto *exit = stmt.as<Return>()) {
      if (call.result && exit->value)
        out.emplace_back(Assign{call.result, exit->value}, stmt.location);
      stmt.node = Goto{end};
    }
    out.push_back(std::move(stmt));
  });
  code.emplace_back(Label{end});
  return code;
}

class Inliner {
public:
  Inliner(Functions &functions, size_t smallSize) : functions(functions), smallSize(smallSize) {}

  void inlineInto(Block &block, const Location &where) {
    size_t added = 0;
    expandEach(block, [&](Stmt stmt, Block &out) {
      const auto *call = stmt.as<Call>();
      if (call == nullptr || !(shouldInline(call->callee) || passesScalarByAddress(*call)))
        return out.push_back(std::move(stmt));
      const Function &callee = functions.at(call->callee);
      added += statementCount(callee.body);
      if (added > mostStatements)
        refuseSize(where);
      append(out, expansionOf(stmt, callee));
    });
  }

  /// A call in a parallel loop keeps that loop from being vectorized, so far more is worth
  /// inlining.
  void inlineIntoParallelCode(Block &block) {
    for (Stmt &stmt : block)
      forEachBlock(stmt, [&](Block &inner) {
        size_t budget = 16 * smallSize;
        if (stmt.is<Fork, Workshare>() || isAutomaticLoop(stmt))
          inlineWithin(inner, budget);
        else
          inlineIntoParallelCode(inner);
      });
  }

private:
  void inlineWithin(Block &block, size_t &budget) {
    expandEach(block, [&](Stmt stmt, Block &out) {
      const auto *call = stmt.as<Call>();
      if (call == nullptr || statementCount(functions.at(call->callee).body) > budget)
        return out.push_back(std::move(stmt));
      Block code = expansionOf(stmt, functions.at(call->callee));
      budget -= statementCount(functions.at(call->callee).body);
      inlineWithin(code, budget);
      append(out, std::move(code));
    });
  }

  bool shouldInline(const std::string &name) {
    if (auto known = decisions.find(name); known != decisions.end())
      return known->second;
    Function &function = functions.at(name);
    inlineInto(function.body, function.location);
    removeAbstractions(function.body);
    return decisions[name] = statementCount(function.body) <= smallSize || needsItsKernel(function);
  }

  Functions &functions;
  size_t smallSize;
  std::map<std::string, bool> decisions;
};

} // namespace

void inlineCalls(Module &module, size_t smallSize) {
  Inliner inliner(module.functions, smallSize);
  for (Region &region : module.regions) {
    inliner.inlineInto(region.body, region.location);
    inliner.inlineIntoParallelCode(region.body);
    for (const Var &variable : effectsOf(region.body).mentioned)
      if (!variable->symbol.empty())
        region.parameters.push_back(variable);
  }
}

} // namespace aclang::ir
