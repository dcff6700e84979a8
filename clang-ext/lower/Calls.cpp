#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/lower/Library.h"
#include "ir/Build.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace aclang::frontend {
using llvm::dyn_cast;
using llvm::isa;

namespace {

std::optional<std::string> literalText(const clang::Expr *expr) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto *predefined = dyn_cast<clang::PredefinedExpr>(expr))
    expr = predefined->getFunctionName();
  const auto *literal = dyn_cast<clang::StringLiteral>(expr);
  if (literal == nullptr || literal->getCharByteWidth() != 1)
    return std::nullopt;
  return literal->getString().split('\0').first.str();
}

void lowerPrintfCall(BodyLowering &body, const clang::CallExpr &call, unsigned formatPosition) {
  std::optional<std::string> format = literalText(call.getArg(formatPosition));
  if (!format)
    body.unsupported(&call, "printf with a format that is not a string literal");
  std::vector<PrintArgument> arguments;
  for (unsigned i = formatPosition + 1; i < call.getNumArgs(); ++i) {
    std::optional<std::string> text = literalText(call.getArg(i));
    arguments.push_back({text ? nullptr : body.value(call.getArg(i)), text});
  }
  body.emit(lowerPrintf(*format, arguments, body.unit.location(call.getExprLoc())));
}

/// Lowers a call to the C library, the OpenMP runtime or a builtin. Returns false for any other.
bool lowerLibraryCall(BodyLowering &body, const clang::CallExpr &call, ir::Expr &result) {
  const clang::FunctionDecl &callee = *call.getDirectCallee();
  const clang::FunctionDecl *definition = callee.getDefinition();
  bool isOwn = definition != nullptr
                   ? !body.context.getSourceManager().isInSystemHeader(definition->getLocation())
                   : callee.getBuiltinID() == 0 && !callee.getNameAsString().starts_with("omp_") &&
                         !body.context.getSourceManager().isInSystemHeader(
                             callee.getCanonicalDecl()->getLocation());
  if (isOwn || callee.getIdentifier() == nullptr ||
      (!callee.isExternC() && callee.getBuiltinID() == 0))
    return false;
  llvm::StringRef name = callee.getName();
  name.consume_front("__builtin_");
  if (name == "printf" || name == "__printf_chk") {
    lowerPrintfCall(body, call, name == "printf" ? 0 : 1);
    result = ir::number(body.typeOf(&call), 0);
    return true;
  }
  if (!isLibraryFunction(name))
    return (result = body.unit.tryFold(call)) != nullptr;

  LibraryCall lowered{name.str(), body.typeOf(&call)};
  for (const clang::Expr *argument : call.arguments())
    lowered.arguments.push_back(body.value(argument));
  ir::Block code;
  result = lowerLibraryFunction(lowered, code);
  body.emit(std::move(code));
  return true;
}

} // namespace

ir::Expr BodyLowering::call(const clang::CallExpr &expr) {
  const clang::FunctionDecl *callee = expr.getDirectCallee();
  if (callee == nullptr)
    unsupported(&expr, "a call through a function pointer");
  if (ir::Expr result; lowerLibraryCall(*this, expr, result))
    return result;

  std::vector<ir::Expr> arguments;
  llvm::ArrayRef<const clang::Expr *> given(expr.getArgs(), expr.getNumArgs());
  const auto *method = dyn_cast<clang::CXXMethodDecl>(callee);
  if (method != nullptr && method->isImplicitObjectMemberFunction()) {
    if (method->isVirtual())
      unsupported(&expr, concat("the virtual function '", method->getNameAsString(), "'"));
    const auto *memberCall = dyn_cast<clang::CXXMemberCallExpr>(&expr);
    const clang::Expr *object =
        memberCall != nullptr ? memberCall->getImplicitObjectArgument() : given.consume_front();
    arguments.push_back(object->getType()->isPointerType() ? value(object)
                                                           : ir::addressOf(place(object)));
    if (method->isTrivial() &&
        (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator())) {
      if (!context.hasUniqueObjectRepresentations(object->getType()) &&
          !method->getParent()->isPOD())
        unsupported(&expr, "assigning an object of this class");
      ir::Expr target = save("target", arguments.front());
      emit(ir::Assign{ir::deref(target), place(given.front())});
      return target;
    }
  } else if (method != nullptr && isa<clang::CXXOperatorCallExpr>(expr)) {
    unsupported(&expr, "this form of operator");
  }

  std::string name = unit.function(*callee, expr.getExprLoc());
  const clang::FunctionDecl *definition =
      callee->hasBody() ? callee->getDefinition() : callee->getMostRecentDecl();
  if (given.size() != definition->getNumParams())
    unit.fail(expr.getExprLoc(),
              concat("'", callee->getNameAsString(), "' takes ", definition->getNumParams(),
                     " arguments, but is given ", given.size()));
  for (size_t i = 0; i < given.size(); ++i) {
    clang::QualType type = definition->getParamDecl(i)->getType();
    ir::Expr argument = type->isReferenceType() ? ir::addressOf(place(given[i])) : value(given[i]);
    arguments.push_back(ir::cast(unit.type(type, given[i]->getExprLoc()), argument));
  }

  ir::Type type = unit.type(definition->getReturnType(), expr.getExprLoc());
  ir::Expr result;
  if (!type.isVoid()) {
    result = ir::use(ir::makeVariable(name + "_result", type));
    emit(ir::Decl{result->variable});
  }
  emit(ir::Call{name, result, std::move(arguments)});
  return result;
}

} // namespace aclang::frontend
