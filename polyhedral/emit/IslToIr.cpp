#include "polyhedral/emit/IslToIr.h"

#include "ir/Build.h"

#include <isl/ast.h>
#include <isl/ast_build.h>

namespace aclang::polyhedral {
using namespace ir;

namespace {

std::vector<isl::ast_expr> argumentsOf(const isl::ast_expr &source) {
  auto operation = source.as<isl::ast_expr_op>();
  std::vector<isl::ast_expr> arguments;
  arguments.reserve(operation.n_arg());
  for (unsigned i = 0; i < operation.n_arg(); ++i)
    arguments.push_back(operation.arg(static_cast<int>(i)));
  return arguments;
}

std::string nameOf(const isl::ast_expr &source) {
  return source.as<isl::ast_expr_id>().id().name();
}

/// The number in a name such as `S3` or `t3`.
size_t numberIn(const std::string &name) { return std::stoul(name.substr(1)); }

int64_t toNumber(const isl::ast_expr &source) {
  constexpr long largest = 1L << 62;
  isl::val value = source.as<isl::ast_expr_int>().val();
  if (value.abs().gt(largest))
    throw NotModelled("its bounds hold very large constants");
  return value.num_si();
}

} // namespace

IslToIr::IslToIr(const Scop &scop) : scop(scop) {
  for (Atom atom = 0; atom < scop.roles.size(); ++atom)
    if (scop.roles[atom] == Scop::Role::Parameter)
      bind(concat("a", atom), scop.values[atom]);
}

Expr IslToIr::expr(const isl::ast_expr &source) const {
  if (source.isa<isl::ast_expr_int>())
    return int64(toNumber(source));
  if (source.isa<isl::ast_expr_id>())
    return values.at(nameOf(source));

  std::vector<Expr> in;
  for (const isl::ast_expr &argument : argumentsOf(source))
    in.push_back(expr(argument));
  auto truth = [](const Expr &value) { return cast(Type::boolean(), value); };
  auto fold = [&](Op op) {
    Expr result = in[0];
    for (size_t i = 1; i < in.size(); ++i)
      result = binary(op, result, in[i]);
    return result;
  };
  switch (isl_ast_expr_op_get_type(source.get())) {
  case isl_ast_expr_op_and:
  case isl_ast_expr_op_and_then:
    return both(truth(in[0]), truth(in[1]));
  case isl_ast_expr_op_or:
  case isl_ast_expr_op_or_else:
    return either(truth(in[0]), truth(in[1]));
  case isl_ast_expr_op_max:
    return fold(Op::Max);
  case isl_ast_expr_op_min:
    return fold(Op::Min);
  case isl_ast_expr_op_minus:
    return unary(Op::Neg, in[0]);
  case isl_ast_expr_op_add:
    return fold(Op::Add);
  case isl_ast_expr_op_sub:
    return fold(Op::Sub);
  case isl_ast_expr_op_mul:
    return fold(Op::Mul);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
    return fold(Op::Div);
  case isl_ast_expr_op_fdiv_q:
    return div(select(lt(in[0], int64(0)), sub(in[0], plus(in[1], -1)), in[0]), in[1]);
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return fold(Op::Rem);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return select(truth(in[0]), in[1], in[2]);
  case isl_ast_expr_op_eq:
    return eq(in[0], in[1]);
  case isl_ast_expr_op_le:
    return le(in[0], in[1]);
  case isl_ast_expr_op_lt:
    return lt(in[0], in[1]);
  case isl_ast_expr_op_ge:
    return le(in[1], in[0]);
  case isl_ast_expr_op_gt:
    return lt(in[1], in[0]);
  default:
    internalError("isl generated an unknown operation");
  }
}

/// isl tests a loop with `counter < bound` or `counter <= bound`.
Expr IslToIr::endOf(const isl::ast_expr &condition) const {
  Expr bound = expr(argumentsOf(condition).at(1));
  isl_ast_expr_op_type test = isl_ast_expr_op_get_type(condition.get());
  expect(test == isl_ast_expr_op_lt || test == isl_ast_expr_op_le,
         "isl generated an unknown loop test");
  return test == isl_ast_expr_op_lt ? bound : plus(bound, 1);
}

Block IslToIr::loop(const isl::ast_node_for &source, const Instance &instance,
                    const OnLoop &onLoop) {
  std::string name = nameOf(source.iterator());
  if (source.is_degenerate()) {
    bind(name, expr(source.init()));
    return node(source.body(), instance, onLoop);
  }
  // The counter is named once a statement has shown what it stands for.
  auto counter = std::make_shared<Variable>(Variable{.name = name, .type = Type::int64()});
  For generated{counter, expr(source.init()), endOf(source.cond())};
  generated.step = toNumber(source.inc());
  bind(name, use(counter));
  generated.body = node(
      source.body(),
      [&](size_t statement, const std::vector<Expr> &counters) {
        const std::vector<size_t> &loops = scop.statements[statement].loops;
        for (size_t depth = 0; depth < counters.size(); ++depth)
          if (counters[depth] && counters[depth]->variable == counter)
            counter->name = scop.loops[loops[depth]].counter->name;
        return instance(statement, counters);
      },
      onLoop);
  return onLoop(std::move(generated), numberIn(name), lastStatement);
}

Block IslToIr::node(const isl::ast_node &source, const Instance &instance, const OnLoop &onLoop) {
  if (source.isa<isl::ast_node_for>())
    return loop(source.as<isl::ast_node_for>(), instance, onLoop);
  if (source.isa<isl::ast_node_if>()) {
    auto branch = source.as<isl::ast_node_if>();
    return {If{cast(Type::boolean(), expr(branch.cond())),
               node(branch.then_node(), instance, onLoop),
               branch.has_else_node() ? node(branch.else_node(), instance, onLoop) : Block()}};
  }
  if (source.isa<isl::ast_node_block>()) {
    Block code;
    isl::ast_node_list children = source.as<isl::ast_node_block>().children();
    for (unsigned i = 0; i < children.size(); ++i)
      append(code, node(children.at(static_cast<int>(i)), instance, onLoop));
    return code;
  }
  std::vector<isl::ast_expr> call = argumentsOf(source.as<isl::ast_node_user>().expr());
  std::vector<Expr> counters;
  for (size_t i = 1; i < call.size(); ++i)
    counters.push_back(expr(call[i]));
  lastStatement = numberIn(nameOf(call.front()));
  return instance(lastStatement, counters);
}

Block IslToIr::scan(const isl::union_map &schedule, const isl::set &context, size_t dimensions,
                    std::optional<size_t> separated, const Instance &instance,
                    const OnLoop &onLoop) {
  isl::ctx owner = context.ctx();
  isl::id_list names(owner, static_cast<int>(dimensions));
  std::string tuple;
  for (size_t d = 0; d < dimensions; ++d) {
    names = names.add(concat("t", d));
    tuple += concat(d == 0 ? "t" : ", t", d);
  }
  // Elsewhere each statement is generated once, which keeps the kernel small.
  std::string apart = separated ? concat(*separated) : "-1";
  isl::union_map options(owner, concat("{ [", tuple, "] -> separate[", apart, "]; [", tuple,
                                       "] -> atomic[x] : x < ", apart, " or x > ", apart, " }"));
  isl_ast_build *build =
      isl_ast_build_set_iterators(isl::ast_build::from_context(context).release(), names.release());
  build = isl_ast_build_set_options(build, options.release());
  return node(isl::manage(build).node_from_schedule_map(schedule), instance, onLoop);
}

} // namespace aclang::polyhedral
