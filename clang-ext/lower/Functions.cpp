// A function's parameters, its result, and its calls to itself.
#include "clang-ext/lower/BodyLowering.h"

#include "ir/Build.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

namespace aclang::frontend {

using llvm::dyn_cast;

namespace {

bool callsLast(const clang::Expr *expr, const clang::FunctionDecl &function) {
  expr = expr->IgnoreParens();
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(expr))
    return callsLast(choice->getTrueExpr(), function) ||
           callsLast(choice->getFalseExpr(), function);
  const auto *call = dyn_cast<clang::CallExpr>(expr);
  return call != nullptr && call->getDirectCallee() != nullptr &&
         call->getDirectCallee()->getCanonicalDecl() == function.getCanonicalDecl() &&
         call->getNumArgs() == function.getNumParams();
}

/// A lambda's conversion to a function pointer leads to a function that Clang leaves empty.
const clang::FunctionDecl *codeOf(const clang::FunctionDecl *function) {
  const auto *invoker = dyn_cast<clang::CXXMethodDecl>(function);
  if (invoker == nullptr || !invoker->isLambdaStaticInvoker())
    return function;
  clang::CXXMethodDecl *call = invoker->getParent()->getLambdaCallOperator();
  if (!invoker->getParent()->isGenericLambda())
    return call;
  void *position = nullptr;
  return call->getDescribedFunctionTemplate()->findSpecialization(
      invoker->getTemplateSpecializationArgs()->asArray(), position);
}

} // namespace

bool isOnlyRead(const clang::VarDecl &variable, const clang::Stmt *stmt) {
  if (const auto *read = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(stmt);
      read != nullptr && read->getCastKind() == clang::CK_LValueToRValue &&
      llvm::isa<clang::DeclRefExpr>(read->getSubExpr()->IgnoreParens()))
    return true;
  if (const auto *name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(stmt))
    return name->getDecl() != &variable;
  return stmt == nullptr || llvm::all_of(stmt->children(), [&](const clang::Stmt *child) {
           return isOnlyRead(variable, child);
         });
}

void BodyLowering::bindParameters(const clang::FunctionDecl &definition,
                                  const KnownArguments &known, ir::Function &function) {
  for (const clang::ParmVarDecl *parameter : definition.parameters()) {
    clang::QualType written = parameter->getType();
    bool isInMemory = ModuleLowering::isPassedInMemory(written);
    ir::Type type = unit.type(written, parameter->getLocation());
    auto constant = known.find(function.parameters.size());
    ir::Expr given = ir::use(function.parameters.emplace_back(ir::makeVariable(
        parameter->getNameAsString(), isInMemory ? ir::Type::pointer(type) : type)));
    parameters.push_back(given->variable);
    // A pointer whose address is taken is stored differently from a parameter.
    if (type.isPointer())
      given = save(parameter->getNameAsString(), given);
    if (constant != known.end() && written->isIntegralOrEnumerationType() &&
        isOnlyRead(*parameter, definition.getBody()))
      given = ir::integer(type, constant->second);
    bindings[parameter->getCanonicalDecl()] =
        written->isReferenceType() || isInMemory
            ? referent(given, written.getNonReferenceType(), parameter->getLocation())
            : given;
    evaluateArrayLengths(written);
  }
}

ir::Function BodyLowering::function(const clang::FunctionDecl &declared, std::string name,
                                    const KnownArguments &known) {
  const clang::FunctionDecl &definition = *codeOf(&declared);
  clang::SourceLocation where = definition.getLocation();
  ir::Function result{.name = std::move(name),
                      .result = unit.type(definition.getReturnType(), where),
                      .isImported = !definition.hasBody()};
  location = result.location = unit.location(where);
  currentFunction = &definition;
  followsConstants = !known.empty();
  auto addPointer = [&](const char *role, const ir::Type &type) {
    return ir::use(result.parameters.emplace_back(ir::makeVariable(role, type)));
  };
  if (ModuleLowering::isPassedInMemory(definition.getReturnType()))
    resultStorage =
        ir::deref(addPointer("result", ir::Type::pointer(std::exchange(result.result, {}))));
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&declared);
  if (method != nullptr && method->isImplicitObjectMemberFunction())
    thisPointer = addPointer("self", unit.type(method->getThisType(), where));

  result.body = collect([&] {
    bindParameters(definition, known, result);
    if (result.isImported)
      return;
    scope(definition.getBody(), [&] {
      if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&definition))
        startConstructor(*constructor);
      else if (const auto *destructor = dyn_cast<clang::CXXDestructorDecl>(&definition))
        startDestructor(*destructor);
      else if (method != nullptr && method->getParent()->isLambda() &&
               method->getOverloadedOperator() == clang::OO_Call)
        startLambda(*method->getParent());
      statement(definition.getBody());
    });
  });
  if (result.isImported)
    result.body.clear();
  if (!restartLabel.empty()) {
    // Each round of the loop uses the same variables again.
    auto isPointer = [](const ir::Var &parameter) { return parameter->type.containsPointer(); };
    if (llvm::any_of(parameters, isPointer) && !ir::effectsOf(result.body).addressTaken.empty())
      unit.fail(where, concat("'", definition.getNameAsString(), "' is recursive and may pass the ",
                              "address of a variable to itself, which a device cannot run; ",
                              "rewrite it as a loop"));
    ir::prepend(result.body, {ir::Label{restartLabel}});
  }
  return result;
}

/// Turns `return f(x)` inside `f` into a jump to its start.
bool BodyLowering::replaceTailCall(const clang::Expr *result) {
  if (followsConstants || thisPointer || resultStorage || !cleanups.empty() ||
      !callsLast(result, *currentFunction))
    return false;
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(result->IgnoreParens())) {
    ir::Expr test = condition(choice->getCond());
    emit(ir::If{test, collect([&] { returnStatement(choice->getTrueExpr()); }),
                collect([&] { returnStatement(choice->getFalseExpr()); })});
    return true;
  }
  std::vector<ir::Expr> arguments;
  for (const clang::Expr *given : llvm::cast<clang::CallExpr>(result->IgnoreParens())->arguments())
    arguments.push_back(save("next", argument(given)));
  for (auto [parameter, next] : llvm::zip(parameters, arguments))
    emit(ir::Assign{ir::use(parameter), ir::cast(parameter->type, next)});
  if (restartLabel.empty())
    restartLabel = ir::freshLabel("again");
  emit(ir::Goto{restartLabel});
  return true;
}

void BodyLowering::returnStatement(const clang::Expr *result) {
  ir::Expr returned;
  if (result != nullptr && replaceTailCall(result))
    return;
  if (resultStorage)
    initialize(resultStorage, result);
  else if (result != nullptr)
    returned =
        currentFunction->getReturnType()->isReferenceType() ? address(result) : value(result);
  if (returned)
    returned = ir::cast(unit.type(currentFunction->getReturnType(), {}), returned);
  if (returned && !cleanups.empty())
    returned = save("result", returned);
  emitCleanups(0);
  emit(ir::Return{returned});
}

} // namespace aclang::frontend
