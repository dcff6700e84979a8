#include "codegen/checks/InsertChecks.h"

#include "codegen/checks/LinearAccesses.h"
#include "codegen/checks/Windows.h"
#include "codegen/opencl/AddressSpaces.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <utility>

namespace aclang::codegen::checks {
using namespace ir;

namespace {

/// Storing a bit-field loads its neighbours, which the program may have yet to set.
bool storesBits(const Assign &assign) {
  auto uncast = [](Expr value) {
    while (value->is(Op::Cast))
      value = Expr(value->operands[0]);
    return value;
  };
  Expr value = uncast(assign.value);
  if (value->is(Op::BitOr))
    value = uncast(value->operands[0]);
  return assign.target->type == Type::byte() && value->is(Op::BitAnd) &&
         value->operands[1]->is(Op::Int) && same(uncast(value->operands[0]), assign.target);
}

/// Tests before each condition would nest a long chain deeper than drivers parse.
///
///   if (a) x; else if (b) y;   =>   if (open) if (a) { open = false; x; }
///                                   if (open) if (b) { open = false; y; }
std::optional<Block> flattenLongChain(const Stmt &first) {
  std::vector<const Stmt *> links;
  for (const Stmt *link = &first; link != nullptr; link = link->as<If>()->elseIf())
    links.push_back(link);
  constexpr size_t longestNested = 8;
  if (links.size() <= longestNested || contains<Label, Case>(first))
    return std::nullopt;
  Expr isOpen = use(makeVariable("is_open", Type::boolean()));
  Block code = {Decl{isOpen->variable, boolean(true)}};
  for (const Stmt *link : links) {
    If branch{link->as<If>()->condition, link->as<If>()->then};
    prepend(branch.then, {Assign{isOpen, boolean(false)}});
    if (link == links.back())
      branch.otherwise = link->as<If>()->otherwise;
    code.emplace_back(If{isOpen, {Stmt(std::move(branch), link->location)}});
  }
  return code;
}

class KernelChecker {
public:
  KernelChecker(Function code, const std::vector<Var> &roots, const Functions &functions,
                InsertedChecks &result)
      : kernel(std::move(code)), spaces(kernel, functions),
        windows(kernel.body, roots, result.accesses), result(result), location(kernel.location) {}

  /// Appends the launch to the plan, after what it needs there.
  void run(Stmt launch, Block &plan) {
    Block body = checked(kernel.body);
    prepend(body, std::move(windows.prologue));
    launch.as<Launch>()->body = std::move(body);
    append(plan, std::move(windows.inPlan));
    plan.push_back(std::move(launch));
  }

private:
  bool isWatched(const Expr &place) const {
    return basePointer(place) && spaces.ofPlace(spaces.kernel(), place) == opencl::Space::Global;
  }

  bool loadsWatched(const Expr &expr) const {
    bool loads = false;
    forEachLoad(expr, [&](const Expr &place) { loads = loads || isWatched(place); });
    return loads;
  }

  /// These three append the tests, and return what then stands for their argument.
  Expr locate(const Expr &place, Block &out) {
    std::vector<Expr> operands = place->operands;
    for (Expr &operand : operands) {
      bool holdsIt = operand->isPlace() && !operand->type.isScalar();
      operand = holdsIt ? locate(operand, out) : evaluate(operand, out);
    }
    return rebuild(place, std::move(operands));
  }

  Expr access(const Expr &place, Touch touch, Block &out) {
    Expr located = locate(place, out);
    if (!isWatched(place) || (proven != nullptr && proven->has(place)) || same(place, unread))
      return located;
    Var pointer = makeVariable("at", Type::pointer(place->type));
    declarations.emplace_back(Decl{pointer});
    out.emplace_back(Assign{use(pointer), addressOf(located)});
    append(out, windows.test(place, basePointer(located), use(pointer), touch, location));
    return deref(use(pointer));
  }

  Expr evaluate(const Expr &expr, Block &out) {
    if (expr->isPlace())
      return access(expr, expr->type.isScalar() ? Touch::Read : Touch::Copy, out);
    if (expr->is(Op::AddressOf))
      return addressOf(locate(expr->operands[0], out));
    bool isLazy = expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
    std::vector<Expr> operands = expr->operands;
    for (size_t i = 0; i < operands.size(); ++i) {
      Block tests;
      operands[i] = evaluate(operands[i], isLazy && i > 0 ? tests : out);
      if (!tests.empty())
        out.emplace_back(
            If{expr->is(Op::Or) || i == 2 ? negation(operands[0]) : operands[0], std::move(tests)});
    }
    return rebuild(expr, std::move(operands));
  }

  void checkOwnAccesses(Stmt &stmt, Block &tests) {
    if (auto *assign = stmt.as<Assign>()) {
      unread = storesBits(*assign) ? assign->target : nullptr;
      bool copiesByte = assign->value->isPlace() && assign->value->type == Type::byte();
      assign->value = copiesByte ? access(assign->value, Touch::CopyByte, tests)
                                 : evaluate(assign->value, tests);
      unread = nullptr;
      assign->target = access(assign->target, Touch::Write, tests);
    } else if (auto *atomic = stmt.as<Atomic>()) {
      checkAtomic(*atomic, tests);
    } else if (auto *call = stmt.as<Call>()) {
      for (Expr &argument : call->arguments) {
        result.isComplete &= !argument->type.containsPointer();
        argument = evaluate(argument, tests);
      }
      if (call->result)
        call->result = access(call->result, Touch::Write, tests);
    } else {
      forEachExpr(stmt, [&](Expr &expr) { expr = evaluate(expr, tests); });
    }
  }

  /// What an update loads under a condition on the old value cannot be tested before it.
  void checkAtomic(Atomic &atomic, Block &tests) {
    bool onlyWrites = atomic.update && !mentions(atomic.update, atomic.old);
    if (onlyWrites)
      atomic.update = evaluate(atomic.update, tests);
    else if (atomic.update && atomic.update->operands.size() == 2 &&
             !mentions(atomic.update->operands[1], atomic.old) && !atomic.update->is(Op::And) &&
             !atomic.update->is(Op::Or))
      atomic.update = rebuild(
          atomic.update, {atomic.update->operands[0], evaluate(atomic.update->operands[1], tests)});
    atomic.target = access(atomic.target, onlyWrites ? Touch::Write : Touch::Read, tests);
  }

  /// `for (; c; step) body` becomes `for (;;) { if (again) step; again = true; if (!c) break; body
  /// }`
  Block withHeadInside(While loop) const {
    Var again = makeVariable("again", Type::boolean());
    Block body = {Stmt(If{use(again), std::move(loop.step)}, location),
                  Assign{use(again), boolean(true)},
                  Stmt(If{negation(loop.condition), {Break{}}}, location)};
    append(body, std::move(loop.body));
    return {Decl{again, boolean(false)}, While{boolean(true), std::move(body)}};
  }

  bool accessesInHead(const While &loop) const {
    return loadsWatched(loop.condition) || containsExpr(loop.step, [&](const Expr &expr) {
             return expr->isPlace() && isWatched(expr);
           });
  }

  bool checkInTwoVersions(const Stmt &stmt, Block &out) {
    const For &loop = *stmt.as<For>();
    LinearAccesses linear(
        loop, [&](const Expr &place) { return isWatched(place); },
        [&](const Var &variable) { return spaces.kernel().addressTaken.contains(variable); });
    if (linear.spans.empty())
      return false;
    Var isSafe = makeVariable("is_safe", Type::boolean());
    out.emplace_back(Decl{isSafe, lt(loop.begin, loop.end)});
    for (const LinearAccesses::Span &span : linear.spans)
      append(out, windows.testRange(loop, span, use(isSafe)));
    Stmt quick = stmt;
    Stmt careful = stmt;
    proven = &linear;
    quick.as<For>()->body = checked(loop.body);
    proven = nullptr;
    careful.as<For>()->body = checked(loop.body);
    out.emplace_back(If{use(isSafe), cloneWithFreshVariables({quick}), {careful}});
    return true;
  }

  Block checked(const Block &block) {
    Block out;
    for (Stmt stmt : block) {
      location = stmt.location ? stmt.location : location;
      if (stmt.is<Hint>() || (stmt.is<For>() && checkInTwoVersions(stmt, out)))
        continue;
      if (auto *loop = stmt.as<While>(); loop != nullptr && accessesInHead(*loop)) {
        append(out, checked(withHeadInside(std::move(*loop))));
        continue;
      }
      if (std::optional<Block> flat = stmt.is<If>() ? flattenLongChain(stmt) : std::nullopt) {
        append(out, checked(*flat));
        continue;
      }
      Block tests;
      checkOwnAccesses(stmt, tests);
      append(out, std::exchange(declarations, {}));
      append(out, std::move(tests));
      forEachBlock(stmt, [&](Block &inner) { inner = checked(inner); });
      out.push_back(std::move(stmt));
    }
    return out;
  }

  Function kernel;
  opencl::AddressSpaces spaces;
  Windows windows;
  InsertedChecks &result;
  Location location;
  /// Of the current statement's pointers, whose tests may be under conditions.
  Block declarations;
  const LinearAccesses *proven = nullptr;
  /// The word around a bit-field that the current statement stores.
  Expr unread;
};

class PlanChecker {
public:
  PlanChecker(const Region &region, const Functions &functions)
      : functions(functions), roots(region.body, region.parameters), location(region.location) {}

  void run(Block &plan) {
    Block out;
    for (Stmt &stmt : plan) {
      location = stmt.location ? stmt.location : location;
      auto *guard = stmt.as<Guard>();
      if (guard == nullptr)
        checkLoads(stmt, out);
      if (stmt.is<Launch>()) {
        checkKernel(std::move(stmt), out);
        continue;
      }
      auto *loop = stmt.as<While>();
      forEachBlock(stmt, [&](Block &inner) {
        if ((guard == nullptr || &inner != &guard->setup) &&
            (loop == nullptr || &inner != &loop->step))
          run(inner);
      });
      out.push_back(std::move(stmt));
    }
    plan = std::move(out);
  }

  InsertedChecks result;

private:
  /// A plan loads from device memory too, so a kernel tries the same loads first.
  void checkLoads(const Stmt &stmt, Block &out) {
    Block loads;
    forEachExpr(stmt, [&](const Expr &whole) {
      const Expr &expr = whole->is(Op::GrantedThreads) ? whole->operands[0] : whole;
      if (readsMemory(expr) && !anyOf(expr, [](const Expr &node) { return node->isPlanQuery(); }))
        loads.emplace_back(Decl{makeVariable("loaded", expr->type), expr}, location);
    });
    if (!loads.empty())
      checkKernel({Launch{"check", int64(1), int64(1), "", std::move(loads)}, location}, out);
  }

  void checkKernel(Stmt launch, Block &out) {
    Function kernel{.body = launch.as<Launch>()->body, .location = location};
    std::vector<Var> known;
    for (const Var &variable : effectsOf(kernel.body).free()) {
      if (variable->storage == Storage::Constant)
        continue;
      kernel.parameters.push_back(variable);
      if (variable->type.isPointer() && roots.isRooted(use(variable)))
        known.push_back(variable);
    }
    KernelChecker(std::move(kernel), known, functions, result).run(std::move(launch), out);
  }

  const Functions &functions;
  PointerRoots roots;
  Location location;
};

} // namespace

InsertedChecks insertChecks(Region &region, const Functions &functions) {
  PlanChecker checker(region, functions);
  checker.run(region.body);
  return std::move(checker.result);
}

} // namespace aclang::codegen::checks
