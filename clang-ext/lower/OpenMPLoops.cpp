#include "clang-ext/lower/OpenMPLoops.h"

#include "ir/Build.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend {
using llvm::dyn_cast;

namespace {

const clang::VarDecl *variableOf(const clang::Expr *expr) {
  const auto *name = dyn_cast<clang::DeclRefExpr>(expr->IgnoreParenImpCasts());
  const auto *variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr ? variable->getCanonicalDecl() : nullptr;
}

bool refersTo(const clang::Stmt *stmt, const clang::VarDecl *variable) {
  if (stmt == nullptr)
    return false;
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(stmt))
    return variableOf(name) == variable;
  return llvm::any_of(stmt->children(),
                      [&](const clang::Stmt *child) { return refersTo(child, variable); });
}

/// `counter = first`, as a declaration or an assignment.
std::pair<const clang::VarDecl *, const clang::Expr *> startOf(const clang::ForStmt &loop) {
  if (const auto *declaration = dyn_cast<clang::DeclStmt>(loop.getInit())) {
    const auto *variable = llvm::cast<clang::VarDecl>(declaration->getSingleDecl());
    return {variable->getCanonicalDecl(), variable->getInit()};
  }
  const auto *assignment =
      dyn_cast<clang::BinaryOperator>(llvm::cast<clang::Expr>(loop.getInit())->IgnoreParens());
  if (assignment == nullptr)
    return {};
  return {variableOf(assignment->getLHS()), assignment->getRHS()};
}

ir::Expr stepOf(BodyLowering &body, const clang::Expr *increment, const clang::VarDecl *counter) {
  increment = increment->IgnoreImplicit()->IgnoreParens();
  if (const auto *byOne = dyn_cast<clang::UnaryOperator>(increment))
    return ir::int64(byOne->isIncrementOp() ? 1 : -1);
  const auto *operation = dyn_cast<clang::BinaryOperator>(increment);
  if (operation != nullptr && operation->getOpcode() == clang::BO_Assign)
    operation = dyn_cast<clang::BinaryOperator>(operation->getRHS()->IgnoreParenImpCasts());
  if (operation == nullptr)
    body.unsupported(increment, "this form of loop increment");
  bool counterIsLeft = variableOf(operation->getLHS()) == counter;
  const clang::Expr *amount = counterIsLeft ? operation->getRHS() : operation->getLHS();
  // Read before conversion, so that a negative step stays negative beside an unsigned counter.
  ir::Expr step = ir::toInt64(body.value(amount->IgnoreParenImpCasts()));
  bool subtracts =
      operation->getOpcode() == clang::BO_Sub || operation->getOpcode() == clang::BO_SubAssign;
  return subtracts ? ir::unary(ir::Op::Neg, step) : step;
}

} // namespace

LoopNest::LoopNest(BodyLowering &body, const clang::OMPLoopDirective &directive) : body(body) {
  innermostBody = directive.getRawStmt();
  while (shared.size() < directive.getLoopsNumber()) {
    const auto *loop = dyn_cast<clang::ForStmt>(innermostBody->IgnoreContainers(true));
    if (loop == nullptr && shared.empty())
      body.unsupported(innermostBody, "this kind of loop under a directive");
    if (loop == nullptr || llvm::any_of(shared, [&](const Counter &outer) {
          return refersTo(loop->getInit(), outer.declaration) ||
                 refersTo(loop->getCond(), outer.declaration) ||
                 refersTo(loop->getInc(), outer.declaration);
        }))
      break;
    addLoop(*loop);
    innermostBody = loop->getBody();
  }
  for (const clang::Expr *counter : directive.counters().drop_front(shared.size()))
    if (const clang::VarDecl *variable = variableOf(counter))
      inner.push_back(variable);
}

void LoopNest::addLoop(const clang::ForStmt &loop) {
  auto [counter, first] = startOf(loop);
  const auto *test = dyn_cast<clang::BinaryOperator>(loop.getCond()->IgnoreParenImpCasts());
  if (counter == nullptr || test == nullptr || !counter->getType()->isScalarType() ||
      (counter->getType()->isPointerType() && counter->getType()->isVariablyModifiedType()))
    body.unsupported(&loop, "a loop directive with this kind of counter");

  ir::Type type = body.unit.type(counter->getType(), counter->getLocation());
  bool counterIsLeft = variableOf(test->getLHS()) == counter;
  clang::BinaryOperatorKind relation =
      counterIsLeft ? test->getOpcode()
                    : clang::BinaryOperator::reverseComparisonOp(test->getOpcode());
  ir::LoopHeader header{.variable = ir::makeVariable(counter->getNameAsString(), type)};
  // The bounds are read once, before any iteration can change what they are computed from.
  auto once = [&](const char *role, const ir::Expr &value) {
    return body.save(header.variable->name + role, value);
  };
  header.first = once("_first", ir::cast(type, body.value(first)));
  ir::Expr limit = body.value(counterIsLeft ? test->getRHS() : test->getLHS());
  // As in Clang's host code, a bound that is not an integer is first converted to the counter's
  // type.
  header.limit =
      once("_limit", limit->type.isInt() && type.isInt() ? limit : ir::cast(type, limit));
  header.step = once("_step", stepOf(body, loop.getInc(), counter));
  header.inclusive = relation == clang::BO_LE || relation == clang::BO_GE;
  header.upwards = relation == clang::BO_LT || relation == clang::BO_LE;
  if (relation == clang::BO_NE) {
    if (!header.step->is(ir::Op::Int))
      body.unsupported(test, "'!=' with a step that is not constant");
    header.upwards = header.step->integer > 0;
  }
  ir::CountedLoop counted = ir::countLoop(header);
  shared.push_back({counter, header.variable, counted.finalValue});
  loops.emplace_back(std::move(counted.loop), body.unit.location(loop.getBeginLoc()));
}

ir::Expr LoopNest::iterationNumber() const {
  ir::Expr number = ir::int64(0);
  for (const ir::Stmt &stmt : loops) {
    const ir::For &loop = *stmt.as<ir::For>();
    number = ir::add(ir::mul(number, ir::tripCount(loop)),
                     ir::sub(ir::toInt64(ir::use(loop.counter)), ir::toInt64(loop.begin)));
  }
  return number;
}

void LoopNest::lowerInto(ir::Workshare &workshare, ir::Block prologue) {
  ir::Block code;
  for (ir::Stmt &loop : loops)
    ir::append(code, std::exchange(loop.as<ir::For>()->body, {}));
  for (const Counter &counter : shared)
    body.bindings[counter.declaration] = ir::use(counter.variable);
  ir::append(code, std::move(prologue));
  ir::append(code, body.collect([&] { body.statement(innermostBody); }));
  for (ir::Stmt &loop : llvm::reverse(loops)) {
    loop.as<ir::For>()->body = std::move(code);
    code = {loop};
  }
  workshare.depth = std::ssize(loops);
  workshare.body = std::move(code);
}

} // namespace aclang::frontend
