#include "clang-ext/porting/HostFile.h"

#include "clang-ext/Identifiers.h"
#include "clang-ext/ast/Walk.h"
#include "clang-ext/automatic/Lowering.h"
#include "clang-ext/lower/HostSemantics.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>

namespace aclang::frontend::porting {

using automatic::Capture;
using translate::Translation;

namespace {

class HostAction : public clang::ASTFrontendAction {
public:
  HostAction(std::shared_ptr<const translate::Reading> reading, ir::Diagnostics &diagnostics,
             const std::function<void(Translation &)> &step)
      : reading(std::move(reading)), diagnostics(diagnostics), step(step) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::ASTFrontendAction::ExecuteAction();
    clang::CompilerInstance &compiler = getCompilerInstance();
    if (compiler.getDiagnostics().hasErrorOccurred())
      return;
    ModuleLowering unit(compiler.getASTContext());
    Translation file{
        .compiler = compiler,
        .context = unit.context,
        .editor = {*reading, compiler.getPreprocessor()},
        .definitions = findDefinitions(unit.context),
        .symbolOf = [&](const clang::NamedDecl &named) { return unit.symbolOf(named); }};
    // No exception may unwind through Clang.
    try {
      step(file);
    } catch (const pragmas::Fault &fault) {
      diagnostics.error({unit.location(fault.where), fault.message});
    } catch (const ir::UserError &error) {
      diagnostics.error(error);
    } catch (const std::exception &error) {
      diagnostics.error({{}, concat("internal error: ", error.what())});
    }
  }

  std::shared_ptr<const translate::Reading> reading;
  ir::Diagnostics &diagnostics;
  const std::function<void(Translation &)> &step;
};

class Namer {
public:
  Namer(const Translation &file, BodyLowering &body, const clang::FunctionDecl &function,
        const std::vector<Capture> &captures)
      : file(file), context(file.context), body(body), function(function), captures(captures) {}

  /// A length that is still the value of its expression is the same as the loops' bounds.
  void useSizeExpressions() {
    for (const Capture &capture : captures)
      if (const clang::Expr *size =
              capture.array != nullptr ? capture.array->getSizeExpr() : nullptr;
          size != nullptr && isUnchanged(size, function) && isCaptured(size))
        body.collect([&] { body.arrayLengths[size] = ir::toInt64(body.value(size)); });
  }

  ir::HostName nameOf(const Capture &capture) const {
    if (capture.array != nullptr)
      return {lengthText(*capture.array)};
    if (capture.self != nullptr)
      return nameOf("this", capture.self->getType());
    return nameOf(*capture.variable, capture.kind != Capture::Kind::Value);
  }

  ir::HostName nameOf(const clang::ValueDecl &variable, bool isAddress) const {
    if (clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&variable))
      throw ir::UserError({}, concat("'", variable.getNameAsString(),
                                     "' is 'declare target', so the device has its own"));
    clang::QualType type = variable.getType().getNonReferenceType();
    if (type->isIncompleteType())
      throw ir::UserError({}, concat("the size of '", variable.getNameAsString(),
                                     "' is not declared in this file"));
    ir::HostName name = nameOf(nameIn(file, function, variable), type);
    name.isAddress = isAddress && !type->isVariableArrayType();
    name.isReference = variable.getType()->isReferenceType();
    return name;
  }

private:
  ir::HostName nameOf(std::string text, clang::QualType type) const {
    const clang::ArrayType *array = context.getAsArrayType(type);
    clang::QualType element = array != nullptr ? array->getElementType() : type->getPointeeType();
    ir::HostName name{.text = std::move(text), .isArray = array != nullptr};
    if (element.isNull() || !element->isObjectType() || element->isIncompleteType())
      return name;
    name.hasRows = element->isArrayType();
    try {
      name.elementBytes = ir::times(body.elementCount(element, {}),
                                    static_cast<int64_t>(body.unit.type(element, {}).size()));
    } catch (const ir::UserError &) {
      name.elementBytes = nullptr;
    }
    return name;
  }

  bool isCaptured(const clang::Expr *size) const {
    return llvm::all_of(openacc::usesOf(size, context).variables, [&](const auto &used) {
      return llvm::is_contained(llvm::map_range(captures, std::mem_fn(&Capture::variable)),
                                used.first);
    });
  }

  std::string lengthText(const clang::VariableArrayType &array) const {
    for (const Capture &capture : captures) {
      std::string row = capture.variable != nullptr ? capture.variable->getNameAsString() : "";
      for (clang::QualType type = row.empty() ? clang::QualType() : capture.variable->getType();
           !type.isNull() && type->isVariablyModifiedType(); row += "[0]") {
        const clang::ArrayType *inner = context.getAsArrayType(type);
        if (const auto *variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(inner);
            variable != nullptr && variable->getSizeExpr() == array.getSizeExpr())
          return concat("(long)(sizeof ", row, " / sizeof ", row, "[0])");
        type = inner != nullptr ? inner->getElementType() : type->getPointeeType();
      }
    }
    throw ir::UserError({},
                        "it uses an array type of run-time length that none of its variables has");
  }

  const Translation &file;
  clang::ASTContext &context;
  BodyLowering &body;
  const clang::FunctionDecl &function;
  const std::vector<Capture> &captures;
};

} // namespace

bool withHostFile(clang::CompilerInstance &compiler, ir::Diagnostics &diagnostics,
                  const std::function<void(Translation &)> &step) {
  HostAction action(translate::record(compiler), diagnostics, step);
  return compiler.ExecuteAction(action) && !diagnostics.hasErrors();
}

ir::Location locationOf(const Translation &file, clang::SourceLocation where) {
  return ModuleLowering(file.context).location(where);
}

std::string nameIn(const Translation &file, const clang::FunctionDecl &function,
                   const clang::ValueDecl &variable) {
  if (variable.getLexicalDeclContext()->isFunctionOrMethod())
    return variable.getNameAsString();
  auto hides = [&](const clang::Decl *other) {
    const auto *named = llvm::dyn_cast<clang::NamedDecl>(other);
    return named != nullptr && named->getDeclName() == variable.getDeclName();
  };
  bool isHidden = llvm::any_of(function.parameters(), hides);
  for (const clang::DeclContext *scope = &function; !scope->isTranslationUnit();
       scope = scope->getParent())
    isHidden |= !scope->Equals(variable.getDeclContext()) && llvm::any_of(scope->decls(), hides);
  return (isHidden && file.context.getLangOpts().CPlusPlus ? "::" : "") +
         file.qualifiedName(variable);
}

std::string macroIn(const Translation &file, llvm::StringRef code, clang::SourceLocation where) {
  clang::Preprocessor &preprocessor = file.compiler.getPreprocessor();
  while (!(code = code.drop_until(isOfName)).empty()) {
    llvm::StringRef name = code.take_while(isOfName);
    const clang::MacroInfo *macro =
        preprocessor.getMacroDefinitionAtLoc(preprocessor.getIdentifierInfo(name), where)
            .getMacroInfo();
    if (macro != nullptr && macro->isObjectLike() && macro->getNumTokens() != 1)
      return name.str();
    code = code.drop_front(name.size());
  }
  return "";
}

bool isUnchanged(const clang::Expr *size, const clang::FunctionDecl &function) {
  automatic::CaptureFinder finder(function);
  bool holds = size != nullptr;
  ast::walk(size, [&](const clang::Stmt &part) {
    if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&part))
      holds &= binary->isAdditiveOp() || binary->getOpcode() == clang::BO_Mul;
    else if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part))
      holds &=
          name->getDecl()->getDeclContext() == &function && finder.isConstant(*name->getDecl());
    else
      holds &= llvm::isa<clang::ParenExpr, clang::CastExpr, clang::IntegerLiteral>(part);
  });
  return holds;
}

ir::HostLoop lowerHostLoop(const Translation &file, const clang::FunctionDecl &function,
                           const clang::Stmt &stmt, const std::vector<Capture> &captures,
                           llvm::ArrayRef<const clang::Expr *> skipped) {
  HostSemantics semantics;
  ModuleLowering unit(file.context);
  unit.forHost = &semantics;
  unit.sharesHostMemory = true;
  BodyLowering body(unit);
  std::vector<ir::Var> parameters = automatic::bindCaptures(body, captures);
  Namer namer(file, body, function, captures);
  namer.useSizeExpressions();
  for (const clang::Expr *expr : skipped)
    body.standIns[expr] =
        ir::number(expr->getType()->isArithmeticType() ? body.typeOf(expr) : ir::Type::int32(), 0);
  ir::HostLoop loop;
  for (const Capture &capture : captures)
    loop.names.push_back(namer.nameOf(capture));
  ir::Region region = automatic::lowerHostCode(body, stmt, parameters);
  if (!semantics.endings.empty())
    throw ir::UserError({}, "it may end the program, which a standard 'target' region cannot");

  std::map<std::string, const clang::VarDecl *> globals;
  ast::walk(&stmt, [&](const clang::Stmt &part) {
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part);
    if (const auto *variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
        variable != nullptr && variable->isFileVarDecl())
      globals[unit.symbolOf(*variable)] = variable;
  });
  for (const ir::Var &variable : ir::effectsOf(region.body).free()) {
    if (variable->symbol.empty())
      continue;
    if (!globals.contains(variable->symbol))
      throw ir::UserError({},
                          variable->symbol.starts_with("__oclrt_heap")
                              ? "it allocates or frees memory"
                              : concat("it needs the host's address of '", variable->name, "'"));
    // As a parameter, it is passed like any other variable.
    region.parameters.push_back(
        ir::makeVariable(variable->name, variable->type, ir::Storage::Mapped));
    ir::substitute(region.body, {{variable, ir::use(region.parameters.back())}});
    loop.names.push_back(namer.nameOf(*globals[variable->symbol], true));
  }
  unit.addRegion(std::move(region), function);
  loop.module = unit.takeModule();
  return loop;
}

std::map<std::string, size_t> constantsOfCallees(const Translation &file, const clang::Stmt &stmt) {
  std::map<std::string, size_t> constants;
  llvm::SetVector<const clang::Stmt *> code;
  code.insert(&stmt);
  for (size_t i = 0; i < code.size(); ++i)
    ast::walk(code[i], [&](const clang::Stmt &part) {
      const auto *call = llvm::dyn_cast<clang::CallExpr>(&part);
      if (call != nullptr && call->getDirectCallee() != nullptr)
        code.insert(call->getDirectCallee()->getBody());
      const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part);
      const auto *variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
      variable = variable != nullptr ? variable->getInitializingDeclaration() : nullptr;
      if (i == 0 || variable == nullptr || name->isNonOdrUse() != clang::NOUR_None ||
          !variable->getDeclContext()->isFileContext() ||
          !file.editor.isUsers(variable->getLocation()) ||
          clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable))
        return;
      size_t end = file.editor.at(variable->getEndLoc());
      while (file.editor.tokens().at(end).isNot(clang::tok::semi))
        ++end;
      constants[file.qualifiedName(*variable)] = end;
    });
  return constants;
}

std::string describeCause(const ir::UserError &cause, const ir::Location &loop) {
  return cause.location && cause.location.line != loop.line
             ? concat(cause.message, " (", cause.location.str(), ")")
             : cause.message;
}

} // namespace aclang::frontend::porting
