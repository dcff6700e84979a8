#include "clang-ext/lower/BodyLowering.h"
#include "ir/Build.h"
#include "ir/analysis/Jumps.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {
using llvm::dyn_cast;
using llvm::isa;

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

ir::Expr BodyLowering::save(const std::string &name, const ir::Expr &value) {
  return ir::let(*current, name, value);
}

ir::Function BodyLowering::function(const clang::FunctionDecl &definition, std::string name) {
  clang::SourceLocation where = definition.getLocation();
  ir::Function result{.name = std::move(name),
                      .result = unit.type(definition.getReturnType(), where)};
  location = result.location = unit.location(where);
  returnsReference = definition.getReturnType()->isReferenceType();
  result.body = collect([&] {
    if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&definition);
        method != nullptr && method->isImplicitObjectMemberFunction())
      thisPointer = ir::use(result.parameters.emplace_back(
          ir::makeVariable("self", unit.type(method->getThisType(), where))));
    for (const clang::ParmVarDecl *parameter : definition.parameters()) {
      ir::Type type = unit.type(parameter->getType(), parameter->getLocation());
      ir::Expr given = ir::use(
          result.parameters.emplace_back(ir::makeVariable(parameter->getNameAsString(), type)));
      // A pointer whose address is taken is stored differently from a parameter.
      if (type.isPointer())
        given = save(parameter->getNameAsString(), given);
      bindings[parameter->getCanonicalDecl()] =
          parameter->getType()->isReferenceType() ? ir::deref(given) : given;
      evaluateArrayLengths(parameter->getType());
    }
    statement(definition.getBody());
  });
  result.isImported = !definition.hasBody();
  if (result.isImported)
    result.body.clear();
  return result;
}

ir::Expr BodyLowering::declareStorage(const std::string &name, clang::QualType type,
                                      clang::SourceLocation where) {
  if (type.isDestructedType() != clang::QualType::DK_none)
    unit.fail(where, concat("'", name, "' has a destructor, which is not supported on a device"));
  ir::Type lowered = unit.type(type, where);
  if (type->isVariableArrayType()) {
    ir::Var pointer = ir::makeVariable(name, ir::Type::pointer(lowered));
    emit(ir::Allocate{pointer, elementCount(type, where)});
    return ir::deref(ir::use(pointer));
  }
  ir::Var variable = ir::makeVariable(name, lowered);
  emit(ir::Decl{variable});
  return ir::use(variable);
}

void BodyLowering::declaration(const clang::Decl &decl) {
  if (const auto *alias = dyn_cast<clang::TypedefNameDecl>(&decl))
    return evaluateArrayLengths(alias->getUnderlyingType());
  const auto *variable = dyn_cast<clang::VarDecl>(&decl);
  if (variable == nullptr || !variable->hasLocalStorage())
    return;
  std::string name = variable->getNameAsString();
  if (variable->hasAttr<clang::CleanupAttr>() || variable->hasAttr<clang::OMPAllocateDeclAttr>() ||
      isa<clang::DecompositionDecl>(variable))
    unit.fail(variable->getLocation(),
              concat("this form of declaration of '", name, "' is not supported on a device"));
  evaluateArrayLengths(variable->getType());
  if (variable->getType()->isReferenceType()) {
    bindings[variable->getCanonicalDecl()] =
        ir::deref(save(name, ir::addressOf(place(variable->getInit()))));
    return;
  }
  ir::Expr storage = declareStorage(name, variable->getType(), variable->getLocation());
  bindings[variable->getCanonicalDecl()] = storage;
  if (variable->hasInit() && variable->getType()->isVariableArrayType())
    unsupported(variable->getInit(), "an initializer for a variable-length array");
  if (variable->hasInit())
    initialize(storage, variable->getInit());
}

void BodyLowering::loop(const clang::Expr *test, const clang::Stmt *body, const clang::Expr *step,
                        bool testsFirst) {
  ir::Location start = location;
  ir::Expr holds = ir::boolean(true);
  ir::Block testing = collect([&] { holds = test != nullptr ? condition(test) : holds; });
  if (!testing.empty() || !testsFirst) {
    testing.emplace_back(ir::If{ir::negation(holds), {ir::Break{}}}, start);
    holds = ir::boolean(true);
  }
  ir::Block stepping = collect([&] { discard(step); });
  if (!testsFirst)
    stepping = std::exchange(testing, {});

  ir::Block iteration = collect([&] { statement(body); });
  if (!std::ranges::all_of(stepping, [](const ir::Stmt &stmt) { return stmt.is<ir::Assign>(); }))
    ir::appendToIteration(iteration, std::exchange(stepping, {}));
  ir::prepend(iteration, std::move(testing));
  current->emplace_back(ir::While{holds, std::move(iteration), std::move(stepping)}, start);
}

void BodyLowering::returnStatement(const clang::Expr *result) {
  if (result == nullptr)
    return emit(ir::Return{});
  emit(ir::Return{returnsReference ? ir::addressOf(place(result)) : value(result)});
}

std::string BodyLowering::labelName(const clang::LabelDecl &label) {
  return labels.try_emplace(&label, ir::freshLabel(label.getName())).first->second;
}

void BodyLowering::statement(const clang::Stmt *stmt) {
  if (stmt == nullptr || isa<clang::NullStmt>(stmt))
    return;
  llvm::SaveAndRestore at(location, unit.location(stmt->getBeginLoc()));
  auto block = [&](const clang::Stmt *inner) { return collect([&] { statement(inner); }); };

  if (const auto *expr = dyn_cast<clang::Expr>(stmt)) {
    discard(expr);
  } else if (const auto *compound = dyn_cast<clang::CompoundStmt>(stmt)) {
    for (const clang::Stmt *inner : compound->body())
      statement(inner);
  } else if (const auto *declarations = dyn_cast<clang::DeclStmt>(stmt)) {
    for (const clang::Decl *decl : declarations->decls())
      declaration(*decl);
  } else if (const auto *branch = dyn_cast<clang::IfStmt>(stmt);
             branch != nullptr && !branch->isConsteval()) {
    statement(branch->getInit());
    statement(branch->getConditionVariableDeclStmt());
    ir::Expr test = condition(branch->getCond());
    // Code for the host alone is often behind a constant test, and need not be fit for a device.
    const clang::Stmt *skipped = ir::isConstant(test, 1) ? branch->getElse() : branch->getThen();
    std::function<bool(const clang::Stmt *)> hasLabel = [&](const clang::Stmt *inner) {
      return inner != nullptr && (isa<clang::LabelStmt, clang::SwitchCase>(inner) ||
                                  llvm::any_of(inner->children(), hasLabel));
    };
    if (test->is(ir::Op::Int) && !hasLabel(skipped))
      statement(skipped == branch->getThen() ? branch->getElse() : branch->getThen());
    else
      emit(ir::If{test, block(branch->getThen()), block(branch->getElse())});
  } else if (const auto *forLoop = dyn_cast<clang::ForStmt>(stmt);
             forLoop != nullptr && forLoop->getConditionVariable() == nullptr) {
    statement(forLoop->getInit());
    loop(forLoop->getCond(), forLoop->getBody(), forLoop->getInc(), true);
  } else if (const auto *whileLoop = dyn_cast<clang::WhileStmt>(stmt);
             whileLoop != nullptr && whileLoop->getConditionVariable() == nullptr) {
    loop(whileLoop->getCond(), whileLoop->getBody(), nullptr, true);
  } else if (const auto *doLoop = dyn_cast<clang::DoStmt>(stmt)) {
    // The usual wrapper of a macro is no loop at all.
    ir::Expr repeats = unit.tryFold(*doLoop->getCond());
    ir::Block once = ir::isConstant(repeats, 0) ? block(doLoop->getBody()) : ir::Block{ir::Break{}};
    if (ir::Exits exits = ir::exitsOf(once); !exits.breaks && !exits.continues)
      emit(std::move(once));
    else
      loop(doLoop->getCond(), doLoop->getBody(), nullptr, false);
  } else if (const auto *choice = dyn_cast<clang::SwitchStmt>(stmt)) {
    statement(choice->getInit());
    statement(choice->getConditionVariableDeclStmt());
    ir::Expr chosen = value(choice->getCond());
    emit(ir::Switch{chosen, block(choice->getBody())});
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
    emit(ir::Label{labelName(*named->getDecl())});
    statement(named->getSubStmt());
  } else if (const auto *jump = dyn_cast<clang::GotoStmt>(stmt)) {
    emit(ir::Goto{labelName(*jump->getLabel())});
  } else if (const auto *control = dyn_cast<clang::LoopControlStmt>(stmt);
             control != nullptr && !control->hasLabelTarget()) {
    isa<clang::BreakStmt>(stmt) ? emit(ir::Break{}) : emit(ir::Continue{});
  } else if (const auto *exit = dyn_cast<clang::ReturnStmt>(stmt)) {
    returnStatement(exit->getRetValue());
  } else if (const auto *attributed = dyn_cast<clang::AttributedStmt>(stmt)) {
    statement(attributed->getSubStmt());
  } else if (const auto *captured = dyn_cast<clang::CapturedStmt>(stmt)) {
    statement(captured->getCapturedStmt());
  } else if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(stmt)) {
    lowerDirective(*this, *directive);
  } else {
    unsupported(stmt, isa<clang::AsmStmt>(stmt)
                          ? "inline assembly"
                          : concat("this statement (", stmt->getStmtClassName(), ")"));
  }
}

} // namespace aclang::frontend
