#include "clang-ext/lower/LoopNest.h"

#include "ir/Build.h"

#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend {
using llvm::dyn_cast;

namespace {

const clang::VarDecl *variableOf(const clang::Expr *expr) {
  const auto *name = dyn_cast<clang::DeclRefExpr>(expr->IgnoreParenImpCasts());
  const auto *variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  return variable != nullptr ? variable->getCanonicalDecl() : nullptr;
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

bool refersTo(const clang::Stmt *stmt, const clang::VarDecl *variable) {
  if (stmt == nullptr)
    return false;
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(stmt))
    return variableOf(name) == variable;
  return llvm::any_of(stmt->children(),
                      [&](const clang::Stmt *child) { return refersTo(child, variable); });
}

TransformedLoops transformedLoops(const clang::Stmt *stmt) {
  auto of = [](const auto &directive) -> TransformedLoops {
    if (directive.getTransformedStmt() == nullptr)
      return {nullptr, directive.getRawStmt()};
    return {directive.getPreInits(), directive.getTransformedStmt()};
  };
  if (const auto *nest = dyn_cast<clang::OMPCanonicalLoopNestTransformationDirective>(stmt))
    return of(*nest);
  const auto *sequence = dyn_cast<clang::OMPCanonicalLoopSequenceTransformationDirective>(stmt);
  return sequence != nullptr ? of(*sequence) : TransformedLoops{};
}

void lowerSetup(BodyLowering &body, const clang::Stmt *setup) {
  const auto *several = llvm::dyn_cast_or_null<clang::CompoundStmt>(setup);
  if (several == nullptr)
    return body.statement(setup);
  for (const clang::Stmt *part : several->body())
    body.statement(part);
}

LoopNest::LoopNest(BodyLowering &body, const clang::OMPLoopDirective &directive) : body(body) {
  innermostBody = directive.getRawStmt();
  while (shared.size() < directive.getLoopsNumber()) {
    enterTransformation();
    const auto *loop = dyn_cast<clang::ForStmt>(innermostBody->IgnoreContainers(true));
    bool isPlain = loop != nullptr && startOf(*loop).first != nullptr &&
                   startOf(*loop).first->getType()->isScalarType();
    if (!isPlain && shared.empty()) {
      addIteratorLoops(directive);
      return;
    }
    if (!isPlain || dependsOnCounters(*loop))
      break;
    addLoop(*loop);
    innermostBody = loop->getBody();
  }
  for (const clang::Expr *counter : directive.counters().drop_front(shared.size()))
    if (const clang::VarDecl *variable = variableOf(counter))
      inner.push_back(variable);
}

LoopNest::LoopNest(BodyLowering &body, llvm::ArrayRef<const clang::ForStmt *> nest) : body(body) {
  for (const clang::ForStmt *loop : nest) {
    if (!shared.empty() && (innermostBody->IgnoreContainers() != loop || dependsOnCounters(*loop)))
      break;
    addLoop(*loop);
    innermostBody = loop->getBody();
  }
}

bool LoopNest::dependsOnCounters(const clang::ForStmt &loop) const {
  return llvm::any_of(shared, [&](const Counter &outer) {
    return refersTo(loop.getInit(), outer.declaration) ||
           refersTo(loop.getCond(), outer.declaration) ||
           refersTo(loop.getInc(), outer.declaration);
  });
}

/// The counters of the loops as they were written become variables of each iteration.
void LoopNest::enterTransformation() {
  const clang::Stmt *stmt = innermostBody->IgnoreContainers(true);
  auto [setup, transformed] = transformedLoops(stmt);
  if (transformed == nullptr)
    return;
  innermostBody = transformed;
  lowerSetup(body, setup);

  std::function<void(const clang::Stmt *)> declareCounters = [&](const clang::Stmt *inside) {
    const auto *directive = dyn_cast<clang::OMPLoopBasedDirective>(inside->IgnoreContainers(true));
    inside = directive != nullptr ? directive->getRawStmt() : nullptr;
    for (unsigned depth = 0; inside != nullptr && depth < directive->getLoopsNumber(); ++depth) {
      const auto *loop = dyn_cast<clang::ForStmt>(inside->IgnoreContainers(true));
      if (loop == nullptr && transformedLoops(inside->IgnoreContainers(true)).loops != nullptr)
        return declareCounters(inside);
      if (loop == nullptr || startOf(*loop).first == nullptr)
        body.unsupported(inside, "sharing out a transformed loop of this kind");
      iterationSetup.emplace_back([this, counter = startOf(*loop).first] {
        body.bindings[counter] = body.declareStorage(counter->getNameAsString(), counter->getType(),
                                                     counter->getLocation());
      });
      inside = loop->getBody();
    }
  };
  if (!llvm::isa<clang::OMPLoopBasedDirective>(stmt))
    body.unsupported(stmt, "sharing out fused loops");
  declareCounters(stmt);
}

/// For loops over a range or with a class as their counter. Clang has written expressions that
/// count the iterations of the whole nest, and that set the counters from an iteration's number.
void LoopNest::addIteratorLoops(const clang::OMPLoopDirective &directive) {
  std::vector<const clang::Stmt *> elements;
  for (unsigned depth = 0; depth < directive.getLoopsNumber(); ++depth) {
    const clang::Stmt *loop = innermostBody->IgnoreContainers(true);
    if (const auto *range = dyn_cast<clang::CXXForRangeStmt>(loop)) {
      body.statement(range->getInit());
      body.statement(range->getRangeStmt());
      body.statement(range->getEndStmt());
      elements.push_back(range->getLoopVarStmt());
      innermostBody = range->getBody();
    } else if (const auto *plain = dyn_cast<clang::ForStmt>(loop);
               plain != nullptr && directive.finals_conditions()[depth] == nullptr) {
      innermostBody = plain->getBody();
    } else {
      body.unsupported(loop, "a nest with iterators that is not perfect and rectangular");
    }
  }
  for (const auto *clause : directive.getClausesOfKind<clang::OMPLastprivateClause>())
    for (const clang::Expr *item : clause->varlist())
      if (llvm::any_of(directive.counters(), [&](const clang::Expr *counter) {
            return variableOf(counter) == variableOf(item);
          }))
        body.unsupported(item, "'lastprivate' of a counter in a nest with iterators");

  lowerSetup(body, directive.getPreInits());
  ir::Expr trips = ir::use(ir::makeVariable("iterations", ir::Type::int64()));
  body.emit(ir::Decl{trips->variable, ir::int64(0)});
  ir::Expr runs = body.condition(directive.getPreCond());
  body.emit(ir::If{runs, body.collect([&] {
                     body.emit(
                         ir::Assign{trips, ir::toInt64(body.value(directive.getNumIterations()))});
                   })});
  ir::Var number = ir::makeVariable("iteration", ir::Type::int64());
  loops.emplace_back(ir::For{number, ir::int64(0), body.save("count", trips)}, body.location);

  iterationSetup.emplace_back([this, &directive, number, elements] {
    const clang::Expr *logical = directive.getIterationVariable();
    body.bindings[variableOf(logical)] =
        body.save("logical", ir::cast(body.typeOf(logical), ir::use(number)));
    for (auto [counter, update] : llvm::zip(directive.counters(), directive.updates())) {
      const clang::VarDecl *variable = variableOf(counter);
      if (variable->needsDestruction(body.context) != clang::QualType::DK_none)
        body.unsupported(counter, "a loop counter with a destructor");
      body.bindings[variable] = body.declareStorage(variable->getNameAsString(), counter->getType(),
                                                    variable->getLocation());
      body.discard(update);
    }
    for (const clang::Stmt *element : elements)
      body.statement(element);
  });
}

void LoopNest::addLoop(const clang::ForStmt &loop) {
  auto [counter, first] = startOf(loop);
  const auto *test = dyn_cast<clang::BinaryOperator>(loop.getCond()->IgnoreParenImpCasts());
  if (test == nullptr ||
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

ir::Expr LoopNest::iterationCount() const {
  ir::Expr count = ir::int64(1);
  for (const ir::Stmt &stmt : loops)
    count = ir::mul(count, ir::tripCount(*stmt.as<ir::For>()));
  return count;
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
  ir::append(code, body.loopBody(innermostBody, [&] {
    for (const std::function<void()> &step : iterationSetup)
      step();
    body.statement(innermostBody);
  }));
  for (ir::Stmt &loop : llvm::reverse(loops)) {
    loop.as<ir::For>()->body = std::move(code);
    code = {loop};
  }
  workshare.depth = std::ssize(loops);
  workshare.body = std::move(code);
}

} // namespace aclang::frontend
