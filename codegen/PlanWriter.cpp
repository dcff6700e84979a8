#include "codegen/PlanWriter.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <bit>
#include <utility>

namespace aclang::codegen {
using namespace ir;

namespace {

using image::Action;
using image::Value;

std::optional<image::Op> directOp(Op op) {
  static const std::map<Op, image::Op> ops = {
      {Op::Add, image::Op::Add},
      {Op::Sub, image::Op::Sub},
      {Op::Mul, image::Op::Mul},
      {Op::Div, image::Op::Div},
      {Op::Rem, image::Op::Rem},
      {Op::Shl, image::Op::Shl},
      {Op::Shr, image::Op::Shr},
      {Op::BitAnd, image::Op::BitAnd},
      {Op::BitOr, image::Op::BitOr},
      {Op::BitXor, image::Op::BitXor},
      {Op::Min, image::Op::Min},
      {Op::Max, image::Op::Max},
      {Op::Eq, image::Op::Eq},
      {Op::Lt, image::Op::Lt},
      {Op::Select, image::Op::Select},
      {Op::SameAllocation, image::Op::SameAllocation},
      {Op::GrantedThreads, image::Op::GrantedThreads},
      {Op::DeviceNumber, image::Op::DeviceNumber},
      {Op::DeviceCount, image::Op::DeviceCount},
      {Op::ComputeUnits, image::Op::ComputeUnits},
      {Op::VectorBytes, image::Op::VectorBytes},
      {Op::L1Bytes, image::Op::L1Bytes},
      {Op::L2Bytes, image::Op::L2Bytes},
      {Op::LocalBytes, image::Op::LocalBytes},
  };
  auto found = ops.find(op);
  return found == ops.end() ? std::nullopt : std::optional(found->second);
}

class PlanWriter {
public:
  PlanWriter(const Region &region, const std::function<uint64_t(Kernel)> &addKernel)
      : region(region), addKernel(addKernel) {
    for (const Var &parameter : region.parameters)
      slotOf(parameter);
  }

  Value valueAtStart(const Expr &expr) {
    Value result = value(expr);
    expect(slots.size() == region.parameters.size(), "a value needs more than the arguments");
    return result;
  }

  image::Plan run() {
    write(region.body, {});
    for (const auto &[step, label] : jumps)
      plan.steps[step].target = labels.at(label);
    plan.slots = slots.size();
    return std::move(plan);
  }

private:
  struct Targets {
    std::string onBreak;
    std::string onContinue;
  };

  uint64_t slotOf(const Var &variable) {
    return slots.try_emplace(variable, slots.size()).first->second;
  }
  std::string newLabel() { return concat("#", labelsMade++); }
  static std::string labelOf(const Stmt &caseLabel) { return concat("#", &caseLabel); }
  void place(const std::string &label) { labels[label] = plan.steps.size(); }

  void jumpUnless(const Expr &condition, const std::string &label,
                  Action action = Action::JumpUnless) {
    jumps.emplace_back(plan.steps.size(), label);
    plan.steps.push_back({action, 0, {value(condition)}});
  }
  void jump(const std::string &label) { jumpUnless(boolean(false), label); }

  void set(const Var &variable, const Expr &to) {
    expect(variable != nullptr, "a launch plan stores to memory");
    plan.steps.push_back({Action::Set, slotOf(variable), {to ? value(to) : Value{}}});
  }

  Value address(const Expr &place) {
    const Expr &base = place->operands.at(0);
    Expr offset =
        place->is(Op::Member)
            ? int64(static_cast<int64_t>(base->type.record().fields[place->integer].offset))
            : times(toInt64(place->operands[1]), static_cast<int64_t>(place->type.size()));
    Value start = base->type.isPointer() ? value(base) : address(base);
    if (isConstant(offset, 0))
      return start;
    return {image::Op::Add, start.type, 0, {start, value(offset)}};
  }

  Value value(const Expr &expr) {
    image::Scalar type = scalarOf(expr->type);
    const std::vector<Expr> &in = expr->operands;
    if (std::optional<image::Op> op = directOp(expr->op)) {
      Value result{*op, type};
      for (const Expr &operand : in)
        result.operands.push_back(value(operand));
      return result;
    }
    switch (expr->op) {
    case Op::Int:
      return {image::Op::Constant, type, expr->integer};
    case Op::Float:
      return {image::Op::Constant, type,
              type.bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(expr->real))
                              : std::bit_cast<int64_t>(expr->real)};
    case Op::Variable:
      return {image::Op::Slot, type, static_cast<int64_t>(slotOf(expr->variable))};
    case Op::Adjustable:
      plan.adjustables.push_back(expr->name);
      return {image::Op::Adjustable, type, std::ssize(plan.adjustables) - 1, {value(in[0])}};
    case Op::Watched:
      return {image::Op::Watched, type, in[0]->integer, {value(in[1])}};
    case Op::NextLaunchFits:
      asksAboutLaunch.push_back(plan.steps.size());
      return {image::Op::Fits, type};
    case Op::Index:
    case Op::Member:
      return {image::Op::Load, type, 0, {address(expr)}};
    case Op::AddressOf:
      return address(in[0]);
    case Op::Cast:
    case Op::Bitcast:
      if (expr->type.isBool())
        return value(ne(in[0], number(in[0]->type, 0)));
      if (expr->type.isPointer() && in[0]->type.isPointer())
        return value(in[0]);
      return {image::Op::Convert, type, 0, {value(in[0])}};
    case Op::Neg:
      return value(sub(number(expr->type, 0), in[0]));
    case Op::BitNot:
      return value(binary(Op::BitXor, in[0], number(expr->type, -1)));
    case Op::Not:
      return value(eq(in[0], boolean(false)));
    case Op::Ne:
      return value(negation(eq(in[0], in[1])));
    case Op::Le:
      return value(negation(lt(in[1], in[0])));
    case Op::And:
      return value(select(in[0], in[1], boolean(false)));
    case Op::Or:
      return value(select(in[0], boolean(true), in[1]));
    default:
      internalError(concat("a launch plan cannot compute '", nameOf(expr->op), "'"));
    }
  }

  void writeLoop(const Expr &condition, const Block &body, const Block &step) {
    std::string head = newLabel();
    Targets targets = {newLabel(), newLabel()};
    place(head);
    jumpUnless(condition, targets.onBreak);
    write(body, targets);
    place(targets.onContinue);
    write(step, targets);
    jump(head);
    place(targets.onBreak);
  }

  void writeBranches(const Expr &condition, Action test, const Block &then, const Block &otherwise,
                     const Targets &targets) {
    std::string other = newLabel();
    std::string end = newLabel();
    jumpUnless(condition, other, test);
    write(then, targets);
    if (!otherwise.empty())
      jump(end);
    place(other);
    write(otherwise, targets);
    place(end);
  }

  void jumpToCases(const Block &block, const Expr &chosen, std::string &otherwise) {
    for (const Stmt &stmt : block) {
      if (const auto *label = stmt.as<Case>(); label != nullptr && label->value)
        jumpUnless(ne(chosen, label->value), labelOf(stmt));
      else if (label != nullptr)
        otherwise = labelOf(stmt);
      else if (!stmt.is<Switch, Launch>())
        forEachBlock(stmt, [&](const Block &inner) { jumpToCases(inner, chosen, otherwise); });
    }
  }

  void writeLaunch(const Launch &launch, const Location &location) {
    Kernel kernel{{.name = concat(region.name, "_", launch.purpose), .body = launch.body},
                  launch.variant,
                  constantOf(launch.groupSize),
                  launch.hasPointersApart};
    kernel.function.location = location ? location : region.location;
    std::vector<Value> values = {value(launch.groups), value(launch.groupSize)};
    for (const Var &variable : effectsOf(launch.body).free())
      if (variable->storage != Storage::Constant) {
        kernel.function.parameters.push_back(variable);
        values.push_back(value(use(variable)));
      }
    std::map<Op, Var> answers;
    rewrite(kernel.function.body, [&](const Expr &expr) -> Expr {
      if (!expr->isPlanQuery())
        return nullptr;
      expect(expr->operands.empty(), "a kernel holds what only its plan can compute");
      Var &answer = answers[expr->op];
      if (!answer) {
        answer = makeVariable(std::string(nameOf(expr->op)), expr->type);
        kernel.function.parameters.push_back(answer);
        values.push_back(value(expr));
      }
      return use(answer);
    });
    plan.steps.push_back({Action::Launch, addKernel(std::move(kernel)), std::move(values)});
    for (size_t step : std::exchange(asksAboutLaunch, {}))
      nameLaunch(plan.steps[step].values.front(), plan.steps.back());
  }

  static void nameLaunch(Value &question, const image::Step &launch) {
    for (Value &operand : question.operands)
      nameLaunch(operand, launch);
    if (question.op == image::Op::Fits)
      question = {
          image::Op::Fits, question.type, static_cast<int64_t>(launch.target), {launch.values[1]}};
  }

  void write(const Block &block, const Targets &targets) {
    for (const Stmt &stmt : block)
      write(stmt, targets);
  }

  void write(const Stmt &stmt, const Targets &targets) {
    if (const auto *decl = stmt.as<Decl>()) {
      set(decl->variable, decl->init);
    } else if (const auto *assign = stmt.as<Assign>()) {
      set(assign->target->variable, assign->value);
    } else if (const auto *allocate = stmt.as<Allocate>()) {
      auto size = static_cast<int64_t>(allocate->pointer->type.element().size());
      plan.steps.push_back(
          {Action::Allocate, slotOf(allocate->pointer), {value(times(allocate->count, size))}});
    } else if (const auto *launch = stmt.as<Launch>()) {
      writeLaunch(*launch, stmt.location);
    } else if (const auto *branch = stmt.as<If>()) {
      writeBranches(branch->condition, Action::JumpUnless, branch->then, branch->otherwise,
                    targets);
    } else if (const auto *guard = stmt.as<Guard>()) {
      plan.steps.push_back({Action::BeginTrial});
      write(guard->setup, targets);
      writeBranches(guard->condition, Action::EndTrial, guard->fast, guard->general, targets);
    } else if (const auto *counted = stmt.as<For>()) {
      Expr counter = use(counted->counter);
      set(counted->counter, counted->begin);
      writeLoop(lt(counter, counted->end), counted->body,
                {Assign{counter, plus(counter, counted->step)}});
    } else if (const auto *loop = stmt.as<While>()) {
      writeLoop(loop->condition, loop->body, loop->step);
    } else if (const auto *choice = stmt.as<Switch>()) {
      std::string end = newLabel();
      std::string otherwise = end;
      jumpToCases(choice->body, choice->value, otherwise);
      jump(otherwise);
      write(choice->body, {end, targets.onContinue});
      place(end);
    } else if (stmt.is<Case, Label>()) {
      place(stmt.is<Case>() ? labelOf(stmt) : stmt.as<Label>()->name);
    } else if (const auto *leap = stmt.as<Goto>()) {
      jump(leap->label);
    } else {
      expect(stmt.is<Break, Continue>(), "device code was left in a launch plan");
      jump(stmt.is<Break>() ? targets.onBreak : targets.onContinue);
    }
  }

  const Region &region;
  std::function<uint64_t(Kernel)> addKernel;
  image::Plan plan;
  std::map<Var, uint64_t> slots;
  std::map<std::string, uint64_t> labels;
  std::vector<std::pair<size_t, std::string>> jumps;
  /// Steps that wait to learn which kernel comes next.
  std::vector<size_t> asksAboutLaunch;
  unsigned labelsMade = 0;
};

} // namespace

image::Scalar scalarOf(const Type &type) {
  return {type.size(), type.isSigned(), type.isPointer()};
}

image::Plan writePlan(const Region &region, const std::function<uint64_t(Kernel)> &addKernel) {
  return PlanWriter(region, addKernel).run();
}

image::Value writeValue(const Region &region, const Expr &expr) {
  return PlanWriter(region, nullptr).valueAtStart(expr);
}

} // namespace aclang::codegen
