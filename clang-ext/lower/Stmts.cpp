#include "clang-ext/lower/BodyLowering.h"

#include "clang-ext/lower/HostSemantics.h"
#include "ir/Build.h"
#include "ir/analysis/Jumps.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenACC.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {

using llvm::dyn_cast;
using llvm::isa;

bool hasLabel(const clang::Stmt *stmt) {
  return stmt != nullptr && (isa<clang::LabelStmt, clang::SwitchCase>(stmt) ||
                             llvm::any_of(stmt->children(), hasLabel));
}

void BodyLowering::unsupported(const clang::Stmt *stmt, const std::string &what) {
  const auto *expr = dyn_cast<clang::Expr>(stmt);
  unit.fail(expr != nullptr ? expr->getExprLoc() : stmt->getBeginLoc(),
            what + " is not supported on a device");
}

ir::Block BodyLowering::collect(const std::function<void()> &fill) {
  ir::Block block;
  llvm::SaveAndRestore into(current, &block);
  fill();
  return block;
}

ir::Block BodyLowering::nested(const clang::Stmt *stmt) {
  return collect([&] { scope(stmt, [&] { statement(stmt); }); });
}

ir::Block BodyLowering::loopBody(const clang::Stmt *owner, const std::function<void()> &fill) {
  llvm::SaveAndRestore onBreak(breakDepth, cleanups.size());
  llvm::SaveAndRestore onContinue(continueDepth, cleanups.size());
  return collect([&] { scope(owner, fill); });
}

ir::Expr BodyLowering::save(const std::string &name, const ir::Expr &value) {
  return ir::let(*current, name, value);
}

ir::Expr BodyLowering::declareStorage(const std::string &name, clang::QualType type,
                                      clang::SourceLocation where, uint64_t alignment) {
  ir::Type lowered = unit.type(type, where);
  if (type->isVariableArrayType()) {
    ir::Var pointer = ir::makeVariable(name, ir::Type::pointer(lowered));
    emit(ir::Allocate{pointer, elementCount(type, where)});
    return ir::deref(ir::use(pointer));
  }
  constexpr uint64_t usualAlignment = 16;
  alignment = std::max(alignment, lowered.alignment());
  auto variable = std::make_shared<const ir::Variable>(ir::Variable{
      .name = name, .type = lowered, .alignment = alignment > usualAlignment ? alignment : 0});
  emit(ir::Decl{variable});
  return ir::use(variable);
}

void BodyLowering::variable(const clang::VarDecl &declared) {
  std::string name = declared.getNameAsString();
  clang::QualType type = declared.getType();
  clang::SourceLocation where = declared.getLocation();
  ir::Expr &binding = bindings[declared.getCanonicalDecl()];
  evaluateArrayLengths(type);
  if (type->isReferenceType()) {
    binding = referent(save(name, address(declared.getInit())), type.getNonReferenceType(), where);
    return;
  }
  if (followsConstants && type->isIntegralOrEnumerationType() && declared.hasInit() &&
      !declared.getInit()->HasSideEffects(context) &&
      isOnlyRead(declared, currentFunction->getBody())) {
    binding = save(name, value(declared.getInit()));
    return;
  }

  // Every allocator gives ordinary memory, which all that share the variable can reach.
  uint64_t alignment = declared.getMaxAlignment() / 8;
  if (const auto *allocate = declared.getAttr<clang::OMPAllocateDeclAttr>();
      allocate != nullptr && allocate->getAlignment() != nullptr)
    alignment = std::max(alignment,
                         allocate->getAlignment()->EvaluateKnownConstInt(context).getZExtValue());
  ir::Expr storage = binding = declareStorage(name, type, where, alignment);
  if (declared.hasInit() && type->isVariableArrayType() &&
      !isa<clang::CXXConstructExpr>(declared.getInit()->IgnoreImplicit()))
    unsupported(declared.getInit(), "an initializer for a variable-length array");
  if (declared.hasInit())
    initialize(storage, declared.getInit());
  destroyLater(storage, type, where);
  if (const auto *cleanup = declared.getAttr<clang::CleanupAttr>())
    cleanups.push_back(
        {[=, this] { invoke(*cleanup->getFunctionDecl(), {ir::addressOf(storage)}, where); },
         currentScope});
}

void BodyLowering::declaration(const clang::Decl &decl) {
  if (const auto *alias = dyn_cast<clang::TypedefNameDecl>(&decl))
    return evaluateArrayLengths(alias->getUnderlyingType());
  const auto *declared = dyn_cast<clang::VarDecl>(&decl);
  if (declared != nullptr && declared->isStaticLocal())
    return staticVariable(*declared);
  if (declared == nullptr || !declared->hasLocalStorage())
    return;
  variable(*declared);
  if (const auto *whole = dyn_cast<clang::DecompositionDecl>(declared))
    for (const clang::BindingDecl *part : whole->flat_bindings())
      if (const clang::VarDecl *holder = part->getHoldingVar())
        variable(*holder);
}

void BodyLowering::loop(const Loop &header, const clang::Stmt *body) {
  ir::Location start = location;
  ir::Expr holds = ir::boolean(true);
  const clang::VarDecl *tested = header.testedVariable;
  if (tested != nullptr && tested->needsDestruction(context) != clang::QualType::DK_none)
    unsupported(header.whole, "a variable with a destructor in a loop's condition");
  ir::Block testing = collect([&] {
    if (tested != nullptr)
      declaration(*tested);
    holds = header.test != nullptr ? condition(header.test) : holds;
  });
  if (!testing.empty() || !header.testsFirst) {
    testing.emplace_back(ir::If{ir::negation(holds), {ir::Break{}}}, start);
    holds = ir::boolean(true);
  }
  ir::Block stepping = collect([&] { discard(header.step); });
  if (!header.testsFirst)
    stepping = std::exchange(testing, {});
  ir::Block iteration = loopBody(body, [&] {
    statement(header.elementDeclaration);
    statement(body);
  });
  if (tested != nullptr ||
      !std::ranges::all_of(stepping, [](const ir::Stmt &stmt) { return stmt.is<ir::Assign>(); }))
    ir::appendToIteration(iteration, std::exchange(stepping, {}));
  ir::prepend(iteration, std::move(testing));
  current->emplace_back(ir::While{holds, std::move(iteration), std::move(stepping),
                                  isLeftToAnalysis(*this, header.whole)},
                        start);
}

bool BodyLowering::loopStatement(const clang::Stmt *stmt) {
  if (const auto *forLoop = dyn_cast<clang::ForStmt>(stmt)) {
    scope(stmt, [&] {
      statement(forLoop->getInit());
      loop({stmt, forLoop->getCond(), forLoop->getInc(), forLoop->getConditionVariable()},
           forLoop->getBody());
    });
  } else if (const auto *range = dyn_cast<clang::CXXForRangeStmt>(stmt)) {
    scope(stmt, [&] {
      for (const clang::Stmt *part : std::initializer_list<const clang::Stmt *>{
               range->getInit(), range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()})
        statement(part);
      loop({stmt, range->getCond(), range->getInc(), nullptr, range->getLoopVarStmt()},
           range->getBody());
    });
  } else if (const auto *whileLoop = dyn_cast<clang::WhileStmt>(stmt)) {
    loop({stmt, whileLoop->getCond(), nullptr, whileLoop->getConditionVariable()},
         whileLoop->getBody());
  } else if (const auto *doLoop = dyn_cast<clang::DoStmt>(stmt)) {
    // The usual wrapper of a macro is no loop at all.
    ir::Block once = ir::isConstant(unit.tryFold(*doLoop->getCond()), 0)
                         ? loopBody(stmt, [&] { statement(doLoop->getBody()); })
                         : ir::Block{ir::Break{}};
    if (ir::Exits exits = ir::exitsOf(once); !exits.breaks && !exits.continues)
      emit(std::move(once));
    else
      loop({.whole = stmt, .test = doLoop->getCond(), .testsFirst = false}, doLoop->getBody());
  } else {
    return false;
  }
  return true;
}

std::string BodyLowering::labelName(const clang::LabelDecl &label) {
  return labels.try_emplace(&label, ir::freshLabel(label.getName())).first->second;
}

/// Jumps, and the places that they lead to.
bool BodyLowering::jumpStatement(const clang::Stmt *stmt) {
  if (const auto *choice = dyn_cast<clang::SwitchStmt>(stmt)) {
    scope(stmt, [&] {
      statement(choice->getInit());
      statement(choice->getConditionVariableDeclStmt());
      ir::Expr chosen = value(choice->getCond());
      llvm::SaveAndRestore onBreak(breakDepth, cleanups.size());
      emit(ir::Switch{chosen, nested(choice->getBody())});
    });
  } else if (const auto *label = dyn_cast<clang::SwitchCase>(stmt)) {
    const auto *valued = dyn_cast<clang::CaseStmt>(label);
    ir::Expr first = valued != nullptr ? value(valued->getLHS()) : nullptr;
    emit(ir::Case{first});
    if (valued != nullptr && valued->getRHS() != nullptr) {
      constexpr int64_t widestRange = 1024;
      int64_t last = value(valued->getRHS())->integer;
      if (last - first->integer > widestRange)
        unsupported(stmt, "so wide a range of cases");
      for (int64_t next = first->integer; next < last; ++next)
        emit(ir::Case{ir::integer(first->type, next + 1)});
    }
    statement(label->getSubStmt());
  } else if (const auto *named = dyn_cast<clang::LabelStmt>(stmt)) {
    labelDepths[named->getDecl()] = cleanups.size();
    emit(ir::Label{labelName(*named->getDecl())});
    statement(named->getSubStmt());
  } else if (const auto *jump = dyn_cast<clang::GotoStmt>(stmt)) {
    emitCleanups(cleanupDepthAt(*jump->getLabel()));
    emit(ir::Goto{labelName(*jump->getLabel())});
  } else if (const auto *control = dyn_cast<clang::LoopControlStmt>(stmt);
             control != nullptr && !control->hasLabelTarget()) {
    emitCleanups(isa<clang::BreakStmt>(stmt) ? breakDepth : continueDepth);
    isa<clang::BreakStmt>(stmt) ? emit(ir::Break{}) : emit(ir::Continue{});
  } else if (const auto *exit = dyn_cast<clang::ReturnStmt>(stmt)) {
    returnStatement(exit->getRetValue());
  } else {
    return false;
  }
  return true;
}

void BodyLowering::compound(const clang::CompoundStmt &stmt) {
  const auto *pastLabels = std::find_if(stmt.body_rbegin(), stmt.body_rend(), hasLabel).base();
  for (const auto *next = stmt.body_begin(); next != stmt.body_end(); ++next) {
    if (unit.forHost != nullptr && next >= pastLabels &&
        lowerErrorPath(*this, {next, stmt.body_end()}))
      break;
    size_t before = current->size();
    statement(*next);
    // What follows may be the step of a recursion that has just ended.
    if (current->size() > before && current->back().is<ir::Return>() && next + 1 >= pastLabels)
      break;
  }
}

void BodyLowering::branch(const clang::IfStmt &stmt) {
  if (stmt.isConsteval())
    return emit(nested(stmt.isNegatedConsteval() ? stmt.getThen() : stmt.getElse()));
  statement(stmt.getInit());
  statement(stmt.getConditionVariableDeclStmt());
  ir::Expr test = condition(stmt.getCond());
  // Code for the host alone is often behind a constant test, and need not be fit for a device.
  const clang::Stmt *skipped = ir::isConstant(test, 1) ? stmt.getElse() : stmt.getThen();
  if (test->is(ir::Op::Int) && !hasLabel(skipped))
    emit(nested(skipped == stmt.getThen() ? stmt.getElse() : stmt.getThen()));
  else
    emit(ir::If{test, nested(stmt.getThen()), nested(stmt.getElse())});
}

void BodyLowering::statement(const clang::Stmt *stmt) {
  if (unit.forHost != nullptr)
    stmt = withoutAttempt(stmt);
  if (stmt == nullptr || isa<clang::NullStmt>(stmt))
    return;
  auto level = unit.descend(*stmt);
  llvm::SaveAndRestore at(location, unit.location(stmt->getBeginLoc()));
  llvm::SaveAndRestore<ir::Block *> outsideExpression(expressionBlock, nullptr);

  if (const auto *expr = dyn_cast<clang::Expr>(stmt)) {
    discard(expr);
  } else if (const auto *block = dyn_cast<clang::CompoundStmt>(stmt)) {
    scope(stmt, [&] { compound(*block); });
  } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    for (const clang::Decl *decl : declarations->decls())
      declaration(*decl);
  } else if (const auto *choice = dyn_cast<clang::IfStmt>(stmt)) {
    scope(stmt, [&] { branch(*choice); });
  } else if (const auto *attributed = dyn_cast<clang::AttributedStmt>(stmt)) {
    statement(attributed->getSubStmt());
  } else if (const auto *captured = dyn_cast<clang::CapturedStmt>(stmt)) {
    statement(captured->getCapturedStmt());
  } else if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(stmt)) {
    lowerDirective(*this, *directive);
  } else if (const auto *construct = dyn_cast<clang::OpenACCConstructStmt>(stmt)) {
    lowerDirective(*this, *construct);
  } else if (isa<clang::AsmStmt>(stmt)) {
    unsupported(stmt, "inline assembly");
  } else if (isa<clang::CXXTryStmt>(stmt)) {
    unsupported(stmt, "catching an exception");
  } else if (!loopStatement(stmt) && !jumpStatement(stmt)) {
    unsupported(stmt, concat("this statement (", stmt->getStmtClassName(), ")"));
  }
}

} // namespace aclang::frontend
