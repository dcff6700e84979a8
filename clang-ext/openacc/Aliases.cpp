#include "clang-ext/openacc/Aliases.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/Syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace aclang::frontend::openacc {

using llvm::dyn_cast;
using llvm::isa;

namespace {

bool isArithmetic(const clang::FunctionDecl &function) {
  return function.getBuiltinID() != 0 && !function.isVariadic() &&
         llvm::all_of(function.parameters(), [](const clang::ParmVarDecl *each) {
           return each->getType()->isArithmeticType();
         });
}

/// The code that some code runs through calls, constructors and destructors.
struct CalledCode {
  explicit CalledCode(const clang::Stmt &code) {
    auto visit = [&](const clang::Stmt &part) { note(part); };
    ast::walk(&code, visit);
    for (size_t done = 0; done < bodies.size();)
      ast::walk(bodies[done++], visit);
  }

  llvm::SetVector<const clang::Stmt *> bodies;
  bool callsOtherFiles = false;
  /// Through a pointer or a virtual table, or as a destructor is.
  bool callsIndirectly = false;
  /// Library functions that are given a pointer.
  bool passesPointers = false;

private:
  void note(const clang::Stmt &part) {
    if (const auto *call = dyn_cast<clang::CallExpr>(&part))
      add(call->getDirectCallee());
    else if (const auto *made = dyn_cast<clang::CXXConstructExpr>(&part))
      addObject(*made->getConstructor());
    else if (const auto *argument = dyn_cast<clang::CXXDefaultArgExpr>(&part))
      bodies.insert(argument->getExpr());
    else if (const auto *initial = dyn_cast<clang::CXXDefaultInitExpr>(&part))
      bodies.insert(initial->getExpr());
    callsIndirectly |= isa<clang::CXXDeleteExpr>(part);
    passesPointers |= isa<clang::AtomicExpr, clang::CXXNewExpr>(part);
    if (const auto *list = dyn_cast<clang::InitListExpr>(&part))
      addDestructor(list->getType()->getAsCXXRecordDecl());
  }

  void addObject(const clang::CXXConstructorDecl &constructor) {
    if (!constructor.isTrivial())
      add(&constructor);
    addDestructor(constructor.getParent());
  }

  void addDestructor(const clang::CXXRecordDecl *record) {
    callsIndirectly |= record != nullptr && record->hasNonTrivialDestructor();
  }

  void add(const clang::FunctionDecl *callee) {
    const auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
    if (callee == nullptr || (method != nullptr && method->isVirtual())) {
      callsIndirectly = true;
    } else if (const clang::FunctionDecl *definition = nullptr;
               const clang::Stmt *body = callee->getBody(definition)) {
      bodies.insert(body);
      // Assigning a whole struct has no statement for each member.
      passesPointers |= method != nullptr && method->isTrivial();
      if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(definition))
        for (const clang::CXXCtorInitializer *each : constructor->inits())
          bodies.insert(each->getInit());
    } else if (!isArithmetic(*callee)) {
      (callee->getBuiltinID() != 0 ? passesPointers : callsOtherFiles) = true;
    }
  }
};

/// Whether this object may be, or hold, a variable of that type that it does not name.
bool mayOverlap(const clang::Expr *object, clang::QualType scalar,
                const clang::ASTContext &context) {
  object = object->IgnoreParens();
  if (const clang::ValueDecl *named = nameOf(object);
      llvm::isa_and_nonnull<clang::VarDecl>(named) && !named->getType()->isReferenceType())
    return false;
  clang::QualType type = object->getType();
  if (!type->isScalarType() || type->isAnyComplexType() || type->isCharType() ||
      type->isStdByteType())
    return true;
  return context.getTypeSize(type) == context.getTypeSize(scalar) &&
         type->isFloatingType() == scalar->isFloatingType() &&
         type->isPointerType() == scalar->isPointerType();
}

/// What the statement itself stores to, or also loads from.
std::vector<const clang::Expr *> objectsOf(const clang::Stmt &part, bool withLoads) {
  if (const auto *binary = dyn_cast<clang::BinaryOperator>(&part);
      binary != nullptr && binary->isAssignmentOp())
    return {binary->getLHS()};
  if (const auto *unary = dyn_cast<clang::UnaryOperator>(&part);
      unary != nullptr && unary->isIncrementDecrementOp())
    return {unary->getSubExpr()};
  if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(&part);
      withLoads && cast != nullptr && cast->getCastKind() == clang::CK_LValueToRValue)
    return {cast->getSubExpr()};
  return {};
}

bool mayAccess(const clang::Stmt &code, const CalledCode &called, clang::QualType scalar,
               bool withLoads, const clang::ASTContext &context) {
  bool found = called.callsIndirectly || called.callsOtherFiles || called.passesPointers;
  auto visit = [&](const clang::Stmt &part) {
    for (const clang::Expr *object : objectsOf(part, withLoads))
      found = found || mayOverlap(object, scalar, context);
  };
  ast::walk(&code, visit);
  for (const clang::Stmt *body : called.bodies)
    ast::walk(body, visit);
  return found;
}

/// A parent is visited first, and excuses the names that it only reads, sets or lends.
class PointerFinder : public clang::ConstDynamicRecursiveASTVisitor {
public:
  explicit PointerFinder(const clang::SourceManager &sources) : sources(sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(const clang::Decl *decl) override {
    return decl == nullptr || sources.isInSystemHeader(decl->getLocation()) ||
           DynamicRecursiveASTVisitorBase::TraverseDecl(decl);
  }

  /// The passes see what a region itself does with an address.
  bool dataTraverseStmtPre(const clang::Stmt *stmt) override {
    // Clauses are traversed before their directive is visited.
    if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(stmt))
      for (const clang::OMPClause *clause : directive->clauses())
        excused.insert_range(clause->children());
    if (const auto *construct = dyn_cast<Construct>(stmt))
      for (const clang::OpenACCClause *clause : construct->clauses())
        excused.insert_range(itemsOf(*clause));
    const auto *expr = dyn_cast<clang::Expr>(stmt);
    return computeKindOf(stmt) == Compute::None && (expr == nullptr || !expr->isTypeDependent());
  }

  bool VisitStmt(const clang::Stmt *stmt) override {
    excused.insert_range(llvm::map_range(objectsOf(*stmt, true), stripped));
    if (const auto *call = dyn_cast<clang::CallExpr>(stmt))
      excuseArguments(*call);
    else if (const auto *captured = dyn_cast<clang::CapturedStmt>(stmt))
      excused.insert_range(captured->capture_inits());
    else if (const auto *lambda = dyn_cast<clang::LambdaExpr>(stmt))
      excused.insert_range(lambda->capture_inits());
    const auto *name = dyn_cast<clang::DeclRefExpr>(stmt);
    if (name != nullptr && name->isNonOdrUse() != clang::NOUR_Unevaluated &&
        !excused.contains(name))
      found.insert(nameOf(name));
    return true;
  }

  Variables found;

private:
  static const clang::Expr *stripped(const clang::Expr *expr) { return expr->IgnoreParenCasts(); }

  void excuseArguments(const clang::CallExpr &call) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    if (callee == nullptr)
      return;
    bool isLibrary = callee->getBuiltinID() != 0 || sources.isInSystemHeader(callee->getLocation());
    bool keepsNothing =
        isLibrary && (call.getType()->isArithmeticType() || call.getType()->isVoidType() ||
                      callee->getOverloadedOperator() == clang::OO_GreaterGreater);
    for (const clang::Expr *argument : call.arguments()) {
      const clang::Expr *lent = stripped(argument);
      if (const auto *unary = dyn_cast<clang::UnaryOperator>(lent);
          unary != nullptr && unary->getOpcode() == clang::UO_AddrOf)
        lent = stripped(unary->getSubExpr());
      // No other function has a region that names a local.
      const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(nameOf(lent));
      if (keepsNothing ||
          (argument->isGLValue() && argument->getType().isConstQualified() && call.isPRValue() &&
           !call.getType()->isRecordType() && variable != nullptr && variable->hasLocalStorage()))
        excused.insert(lent);
    }
  }

  const clang::SourceManager &sources;
  llvm::DenseSet<const clang::Stmt *> excused;
};

} // namespace

bool mayStoreIndirectly(const clang::Stmt &code, clang::QualType type,
                        const clang::ASTContext &context) {
  return mayAccess(code, CalledCode(code), type, false, context);
}

Variables findPointedTo(const clang::Decl &scope) {
  PointerFinder finder(scope.getASTContext().getSourceManager());
  finder.TraverseDecl(&scope);
  return std::move(finder.found);
}

bool mayHaveAlias(const clang::ValueDecl &variable, const clang::Stmt &code,
                  llvm::function_ref<bool()> isPointedTo) {
  CalledCode called(code);
  const auto *global = dyn_cast<clang::VarDecl>(&variable);
  bool isNamed = global != nullptr && global->hasGlobalStorage() &&
                 (called.callsIndirectly ||
                  (called.callsOtherFiles &&
                   clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(global)));
  for (const clang::Stmt *body : called.bodies)
    ast::walk(body, [&](const clang::Stmt &part) {
      const auto *name = dyn_cast<clang::DeclRefExpr>(&part);
      isNamed |= name != nullptr && nameOf(name) == variable.getCanonicalDecl();
    });
  clang::QualType type = variable.getType();
  return isNamed ||
         (mayAccess(code, called, type.getNonReferenceType(), true, variable.getASTContext()) &&
          (type->isReferenceType() || isa<clang::BindingDecl>(variable) || isPointedTo()));
}

} // namespace aclang::frontend::openacc
