#include "clang-ext/lower/BodyLowering.h"

#include "clang-ext/lower/Library.h"
#include "clang-ext/lower/SupportLibrary.h"
#include "clang-ext/openacc/Declarations.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/Basic/SourceManager.h>

namespace aclang::frontend {

using llvm::dyn_cast;
using llvm::isa;

std::string libraryName(const clang::FunctionDecl &function) {
  const clang::SourceManager &sources = function.getASTContext().getSourceManager();
  const clang::FunctionDecl *definition = function.getDefinition();
  if (function.getIdentifier() == nullptr ||
      (!function.isExternC() && function.getBuiltinID() == 0))
    return "";
  llvm::StringRef name = function.getName();
  bool isOwn = definition != nullptr
                   ? !sources.isInSystemHeader(definition->getLocation())
                   : function.getBuiltinID() == 0 && !name.starts_with("omp_") &&
                         !name.starts_with("__aclang_") &&
                         !sources.isInSystemHeader(function.getCanonicalDecl()->getLocation());
  name.consume_front("__builtin_");
  return isOwn ? "" : name.str();
}

ir::Expr BodyLowering::argument(const clang::Expr *expr) {
  return expr->isGLValue() || ModuleLowering::isPassedInMemory(expr->getType()) ? address(expr)
                                                                                : value(expr);
}

ir::Expr BodyLowering::emitCall(const std::string &name, std::vector<ir::Expr> arguments) {
  const ir::Function &callee = unit.lowered(name);
  if (arguments.size() != callee.parameters.size())
    throw ir::UserError(location, concat("'", name, "' takes ", callee.parameters.size(),
                                         " arguments, but is given ", arguments.size()));
  for (auto [given, parameter] : llvm::zip(arguments, callee.parameters))
    given = ir::cast(parameter->type, given);
  ir::Expr result;
  if (!callee.result.isVoid()) {
    result = ir::use(ir::makeVariable(name + "_result", callee.result));
    emit(ir::Decl{result->variable});
  }
  emit(ir::Call{name, result, std::move(arguments)});
  return result;
}

ir::Expr BodyLowering::invoke(std::string_view support, std::vector<ir::Expr> arguments) {
  std::optional<std::string> name = unit.support().function(support);
  if (!name)
    ir::internalError(concat("the support library lacks '", support, "'"));
  return emitCall(*name, std::move(arguments));
}

ir::Expr BodyLowering::invoke(const clang::FunctionDecl &callee, std::vector<ir::Expr> arguments,
                              clang::SourceLocation where) {
  std::string library = libraryName(callee);
  if (isLibraryFunction(library)) {
    ir::Block code;
    ir::Expr result = lowerLibraryFunction(
        {library, unit.type(callee.getReturnType(), where), std::move(arguments)}, code);
    ir::walk(code, [&](ir::Stmt &stmt) { stmt.location = location; });
    emit(std::move(code));
    return result;
  }
  if (auto name = library.empty() ? std::nullopt : unit.support().function(library)) {
    ir::Expr result = emitCall(*name, std::move(arguments));
    return result ? ir::cast(unit.type(callee.getReturnType(), where), result) : nullptr;
  }
  KnownArguments known;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i]->is(ir::Op::Int) && arguments[i]->type.isIntegral())
      known[i] = arguments[i]->integer;
  const clang::FunctionDecl *bound = openacc::boundFunction(callee);
  if (bound == nullptr)
    unit.fail(where,
              concat("'", callee.getNameAsString(), "' must be bound to one function, which ",
                     "this file declares with the same type"));
  return emitCall(unit.function(*bound, where, known), std::move(arguments));
}

ir::Expr BodyLowering::callMethod(const clang::CXXMethodDecl &method, const clang::CallExpr &expr,
                                  const ir::Expr &storage) {
  llvm::ArrayRef<const clang::Expr *> given(expr.getArgs(), expr.getNumArgs());
  const auto *memberCall = dyn_cast<clang::CXXMemberCallExpr>(&expr);
  const clang::Expr *object =
      memberCall != nullptr ? memberCall->getImplicitObjectArgument() : given.consume_front();
  // An assignment evaluates its right side first.
  const auto *operation = dyn_cast<clang::CXXOperatorCallExpr>(&expr);
  std::vector<ir::Expr> arguments;
  if (operation != nullptr && operation->isAssignmentOp())
    arguments.push_back(save("right", argument(given.consume_front())));
  ir::Expr self = object->getType()->isPointerType() ? value(object) : address(object);
  if (llvm::any_of(given, [&](const clang::Expr *each) { return each->HasSideEffects(context); }))
    self = save("object", self);
  for (const clang::Expr *each : given)
    arguments.push_back(argument(each));

  if (method.isTrivial() && isa<clang::CXXDestructorDecl>(method))
    return nullptr;
  if (method.isTrivial() &&
      (method.isCopyAssignmentOperator() || method.isMoveAssignmentOperator())) {
    self = save("target", self);
    copyObject(ir::deref(self), ir::deref(arguments.front()),
               context.getCanonicalTagType(method.getParent()));
    return self;
  }

  Invoker invoker = [&](BodyLowering &body, const clang::FunctionDecl &own, const ir::Expr &at) {
    std::vector<ir::Expr> all = arguments;
    if (!method.isStatic())
      all.insert(all.begin(), at);
    if (storage)
      all.insert(all.begin(), ir::addressOf(storage));
    return body.invoke(own, std::move(all), expr.getExprLoc());
  };
  const auto *member = dyn_cast<clang::MemberExpr>(expr.getCallee()->IgnoreParens());
  if (method.isVirtual() && (member == nullptr || !member->hasQualifier()) &&
      method.getDevirtualizedMethod(object, false) != &method)
    return callVirtual(method, self, expr.getExprLoc(), invoker);
  return invoker(*this, method, self);
}

ir::Expr BodyLowering::call(const clang::CallExpr &expr, const ir::Expr &storage) {
  const clang::Expr *called = expr.getCallee()->IgnoreParens();
  if (const auto *pseudo = dyn_cast<clang::CXXPseudoDestructorExpr>(called)) {
    discard(pseudo->getBase());
    return nullptr;
  }
  const clang::FunctionDecl *callee = expr.getDirectCallee();
  if (const auto *access = dyn_cast<clang::BinaryOperator>(called);
      access != nullptr && called->hasPlaceholderType(clang::BuiltinType::BoundMember))
    return callThroughMember(*access, expr, storage);
  if (callee == nullptr && !called->getType()->isFunctionPointerType())
    unsupported(&expr, "this kind of call");
  if (callee != nullptr) {
    if (ir::Expr result; lowerBuiltin(expr, result))
      return result;
    if (expr.isPRValue() && (callee->isConstexpr() || callee->getBuiltinID() != 0))
      if (ir::Expr folded = unit.tryFold(expr))
        return folded;
    const auto *method = dyn_cast<clang::CXXMethodDecl>(callee);
    if (method != nullptr && (method->isImplicitObjectMemberFunction() ||
                              (method->isStatic() && isa<clang::CXXOperatorCallExpr>(expr))))
      return callMethod(*method, expr, storage);
  }

  ir::Expr pointer = callee == nullptr ? value(called) : nullptr;
  if (const auto *member = dyn_cast<clang::MemberExpr>(called->IgnoreImpCasts());
      callee != nullptr && member != nullptr && member->getBase()->HasSideEffects(context))
    discard(member->getBase());
  std::vector<ir::Expr> arguments;
  if (storage)
    arguments.push_back(ir::addressOf(storage));
  for (const clang::Expr *given : expr.arguments())
    arguments.push_back(argument(given));
  return pointer ? callThroughPointer(pointer, expr, arguments)
                 : invoke(*callee, std::move(arguments), expr.getExprLoc());
}

} // namespace aclang::frontend
