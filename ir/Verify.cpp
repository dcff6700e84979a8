#include "ir/Verify.h"

#include "ir/Walk.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>

namespace aclang::ir {
namespace {

bool hasValidOperands(const ExprNode &expr) {
  const std::vector<Expr> &in = expr.operands;
  const Type &type = expr.type;
  auto all = [&](const Type &wanted) {
    return std::ranges::all_of(in, [&](const Expr &operand) { return operand->type == wanted; });
  };
  auto below = [&](uint64_t limit) { return static_cast<uint64_t>(expr.integer) < limit; };
  if (expr.isComparison())
    return in.size() == 2 && all(in[0]->type) && type.lane().isBool();
  if (expr.op >= Op::Add && expr.op <= Op::Or)
    return in.size() == 2 && all(type) && type.lane().isNumber();
  switch (expr.op) {
  case Op::Variable:
    return expr.variable && in.empty();
  case Op::Aggregate:
    return type.isArray() || type.isRecord();
  case Op::Index:
    return in.size() == 2 && (in[0]->type.isPointer() || in[0]->type.isArray()) &&
           in[0]->type.element() == type && in[1]->type.isInt();
  case Op::Member:
    return in.size() == 1 && in[0]->type.isRecord() && below(in[0]->type.record().fields.size()) &&
           in[0]->type.record().fields[expr.integer].type == type;
  case Op::Lanes:
    return in.size() == 1 && in[0]->isPlace() && type.isVector() && all(type.element());
  case Op::AddressOf:
    return in.size() == 1 && in[0]->isPlace() && type.isPointer() && all(type.element());
  case Op::Cast:
    return in.size() == 1 && type.lane().isScalar() && in[0]->type.lane().isScalar();
  case Op::Bitcast:
    return in.size() == 1 && type.size() == in[0]->type.size();
  case Op::Neg:
  case Op::Not:
  case Op::BitNot:
    return in.size() == 1 && all(type) && expr.is(Op::Not) == type.lane().isBool();
  case Op::Select:
    return in.size() == 3 && in[0]->type.lane().isBool() && in[1]->type == type &&
           in[2]->type == type;
  case Op::Math:
    return !expr.name.empty();
  case Op::Broadcast:
  case Op::MakeVector:
    return type.isVector() && in.size() == (expr.is(Op::Broadcast) ? 1 : type.length()) &&
           all(type.element());
  case Op::Lane:
    return in.size() == 1 && in[0]->type.isVector() && below(in[0]->type.length());
  case Op::GrantedThreads:
  case Op::Adjustable:
    return in.size() == 1 && all(type);
  case Op::Watched:
    return in.size() == 2 && in[0]->is(Op::Int) && in[1]->type.isPointer();
  case Op::SameAllocation:
    return in.size() == 2 && in[0]->type.isPointer() && in[1]->type.isPointer();
  default:
    return in.empty();
  }
}

class Verifier {
public:
  Verifier(const Functions &functions, Type result)
      : functions(functions), result(std::move(result)) {}

  void run(const std::vector<Var> &parameters, const Block &body) {
    visible.insert(parameters.begin(), parameters.end());
    check(body);
    Exits exits = exitsOf(body);
    require(!exits.breaks && !exits.continues && exits.labels.empty(), "a jump has no target");
  }

private:
  void require(bool holds, std::string_view what) const {
    if (!holds)
      internalError(concat("invalid IR near ", location.str(), ": ", what));
  }

  void check(const Expr &expr) {
    require(expr != nullptr, "an operand is missing");
    for (const Expr &operand : expr->operands)
      check(operand);
    if (!hasValidOperands(*expr))
      require(false, concat("bad operands for '", nameOf(expr->op), "'"));
    if (const Var &variable = expr->variable; variable && variable->storage == Storage::Automatic &&
                                              variable->symbol.empty() &&
                                              !visible.contains(variable))
      require(false, concat("'", variable->name, "' is out of scope"));
  }

  void check(const Block &block) {
    std::vector<Var> declared;
    checkAndDeclare(block, declared);
    hide(declared);
  }

  void hide(const std::vector<Var> &variables) {
    for (const Var &variable : variables)
      visible.erase(visible.find(variable));
  }

  void checkAndDeclare(const Block &block, std::vector<Var> &declared) {
    for (const Stmt &stmt : block) {
      if (stmt.location)
        location = stmt.location;
      std::vector<Var> own;
      forEachDeclared(stmt, [&](const Var &variable) {
        visible.insert(variable);
        (stmt.is<Decl, Allocate, Atomic>() ? declared : own).push_back(variable);
      });
      // What these two blocks declare stays visible in the rest of their statement.
      const Block *prologue = nullptr;
      if (const auto *workshare = stmt.as<Workshare>())
        prologue = &workshare->privates;
      if (const auto *guard = stmt.as<Guard>())
        prologue = &guard->setup;
      if (prologue != nullptr)
        checkAndDeclare(*prologue, own);
      forEachExpr(stmt, [&](const Expr &expr) { check(expr); });
      if (!std::visit([&](const auto &node) { return isValid(node); }, stmt.node))
        require(false, concat("malformed '",
                              std::visit([](auto &n) { return n.keyword; }, stmt.node), "'"));
      forEachBlock(stmt, [&](const Block &inner) {
        if (&inner != prologue)
          check(inner);
      });
      hide(own);
    }
  }

  static bool has(const Expr &expr, const Type &type) { return expr && expr->type == type; }
  static bool isPlace(const Expr &expr) { return expr && expr->isPlace(); }

  template <class Node> static bool isValid(const Node &) { return true; }
  static bool isValid(const Decl &decl) {
    return !decl.init || has(decl.init, decl.variable->type);
  }
  static bool isValid(const Allocate &allocate) {
    return allocate.pointer->type.isPointer() && has(allocate.count, Type::int64());
  }
  static bool isValid(const Assign &assign) {
    return isPlace(assign.target) && has(assign.value, assign.target->type);
  }
  static bool isValid(const If &branch) { return has(branch.condition, Type::boolean()); }
  static bool isValid(const Guard &guard) { return has(guard.condition, Type::boolean()); }
  static bool isValid(const Switch &choice) { return choice.value && choice.value->type.isInt(); }
  static bool isValid(const While &loop) {
    return has(loop.condition, Type::boolean()) &&
           std::ranges::all_of(loop.step, [](const Stmt &stmt) { return stmt.is<Assign>(); });
  }
  static bool isValid(const For &loop) {
    const Type &type = loop.counter->type;
    return type.isInt() && has(loop.begin, type) && has(loop.end, type) && loop.step > 0;
  }
  static bool isValid(const Atomic &atomic) {
    return isPlace(atomic.target) && has(atomic.target, atomic.old->type) &&
           (!atomic.update || has(atomic.update, atomic.old->type));
  }
  static bool isValid(const Workshare &workshare) {
    return workshare.depth > 0 && workshare.body.size() == 1 && workshare.body.front().is<For>();
  }
  static bool isValid(const Launch &launch) {
    return has(launch.groups, Type::int64()) && has(launch.groupSize, Type::int64());
  }
  static bool isValid(const Tasks &tasks) { return has(tasks.count, Type::int64()); }
  bool isValid(const Return &exit) const {
    return exit.value ? has(exit.value, result) : result.isVoid();
  }
  bool isValid(const Call &call) const {
    auto callee = functions.find(call.callee);
    return callee != functions.end() &&
           (!call.result || (isPlace(call.result) && has(call.result, callee->second.result))) &&
           std::ranges::equal(call.arguments, callee->second.parameters,
                              [](const Expr &a, const Var &p) { return has(a, p->type); });
  }

  const Functions &functions;
  Type result;
  std::multiset<Var> visible;
  Location location;
};

} // namespace

void verify(const Region &region, const Functions &functions) {
  Verifier(functions, Type()).run(region.parameters, region.body);
}

void verify(const Module &module) {
  for (const auto &[name, function] : module.functions)
    Verifier(module.functions, function.result).run(function.parameters, function.body);
  for (const Region &region : module.regions)
    verify(region, module.functions);
}

} // namespace aclang::ir
