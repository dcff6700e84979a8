#include "clang-ext/automatic/Captures.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/lower/BodyLowering.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend::automatic {

using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

/// Clang moves some expressions of a clause into hidden variables.
const clang::Expr *hiddenValueOf(const clang::ValueDecl *value) {
  const auto *hidden = llvm::dyn_cast_or_null<clang::OMPCapturedExprDecl>(value);
  return hidden != nullptr ? hidden->getInit() : nullptr;
}

bool startsBySetting(const Stmt &stmt, const clang::VarDecl &variable) {
  const auto *loop = dyn_cast<clang::ForStmt>(&stmt);
  const auto *start =
      loop != nullptr ? llvm::dyn_cast_or_null<clang::BinaryOperator>(loop->getInit()) : nullptr;
  return start != nullptr && start->getOpcode() == clang::BO_Assign &&
         openacc::nameOf(start->getLHS()) == &variable && !hasLabel(loop);
}

bool fitsWord(clang::QualType type, const clang::ASTContext &context) {
  return !type.isVolatileQualified() && context.getTypeSize(type) <= 64 &&
         (type->isIntegralOrEnumerationType() || type->isPointerType() ||
          (type->isRealFloatingType() && context.getTypeSize(type) >= 32));
}

} // namespace

CaptureFinder::CaptureFinder(const clang::FunctionDecl &function)
    : function(function), everywhere(openacc::usesOfFunction(function)) {
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      visit(initializer->getInit(), Role::Escape);
  visit(function.getBody(), Role::Discard);
}

void CaptureFinder::visit(const Stmt *stmt, Role role) {
  if (const auto *expr = llvm::dyn_cast_or_null<clang::Expr>(stmt);
      stmt == nullptr || (expr != nullptr && visitExpr(*expr, role)))
    return;
  hasLabels |= isa<clang::LabelStmt>(stmt);
  llvm::SaveAndRestore outer(current);
  if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt,
          clang::OMPExecutableDirective>(stmt))
    parents[stmt] = std::exchange(current, stmt);
  if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(stmt))
    for (const clang::OMPClause *clause : directive->clauses())
      visitClause(*clause);
  const auto *loop = dyn_cast<clang::ForStmt>(stmt);
  bool keepsValues =
      isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt, clang::AsmStmt, clang::CoreturnStmt>(
          stmt);
  ast::forEachChild(const_cast<Stmt &>(*stmt), [&](Stmt *&child) {
    llvm::SaveAndRestore inStart(isInStart,
                                 isInStart || (loop != nullptr && child == loop->getInit()));
    visit(child, keepsValues ? Role::Escape : Role::Discard);
  });
}

bool CaptureFinder::visitExpr(const clang::Expr &expr, Role role) {
  const auto *cast = dyn_cast<clang::CastExpr>(&expr);
  const auto *binary = dyn_cast<clang::BinaryOperator>(&expr);
  const auto *unary = dyn_cast<clang::UnaryOperator>(&expr);
  // In C++, an assignment's result is the variable itself.
  bool escapes = role == Role::Escape && expr.isGLValue();
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(&expr)) {
    visit(hiddenValueOf(name->getDecl()), Role::Escape);
    mentions.insert({name->getDecl()->getCanonicalDecl(), {role, current, isInStart}});
  } else if (const auto *parentheses = dyn_cast<clang::ParenExpr>(&expr)) {
    visit(parentheses->getSubExpr(), role);
  } else if (const auto *full = dyn_cast<clang::FullExpr>(&expr)) {
    visit(full->getSubExpr(), role);
  } else if (cast != nullptr && (cast->getCastKind() == clang::CK_LValueToRValue ||
                                 cast->getCastKind() == clang::CK_ToVoid)) {
    visit(cast->getSubExpr(), Role::Read);
  } else if (binary != nullptr && binary->isAssignmentOp()) {
    Role own = binary->isCompoundAssignmentOp() ? Role::Update : Role::Store;
    visit(binary->getLHS(), escapes ? Role::Escape : own);
    visit(binary->getRHS(), Role::Escape);
  } else if (binary != nullptr && binary->isCommaOp()) {
    visit(binary->getLHS(), Role::Discard);
    visit(binary->getRHS(), role);
  } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
    visit(unary->getSubExpr(), escapes ? Role::Escape : Role::Update);
  } else {
    return false;
  }
  return true;
}

void CaptureFinder::visitClause(const clang::OMPClause &clause) {
  if (isa<clang::OMPPrivateClause, clang::OMPSharedClause>(clause))
    return;
  for (const Stmt *item : clause.children())
    visit(item, isa<clang::OMPFirstprivateClause>(clause) ? Role::Read : Role::Update);
}

bool CaptureFinder::isConstant(const clang::Decl &variable) const {
  auto [first, last] = mentions.equal_range(&variable);
  return std::all_of(first, last, [](const auto &each) { return each.second.role <= Role::Read; });
}

bool CaptureFinder::isInside(const Stmt *inner, const Stmt &outer) const {
  while (inner != nullptr && inner != &outer)
    inner = parents.at(inner);
  return inner != nullptr;
}

/// Clang's flow analysis would take a store to a private copy for one to the variable.
bool CaptureFinder::isDeadAfter(const clang::VarDecl &variable, const Stmt &region) const {
  const Stmt *around = parents.at(&region);
  if (llvm::isa_and_nonnull<clang::OMPParallelDirective>(around))
    around = parents.at(around);
  bool runsOnce = around == nullptr && !hasLabels;
  auto [first, last] = mentions.equal_range(&variable);
  return !everywhere.of(&variable).hasUnseenRead && std::all_of(first, last, [&](const auto &each) {
    const Mention &mention = each.second;
    if (mention.role == Role::Store || (runsOnce && isInside(mention.within, region)))
      return true;
    for (const Stmt *loop = mention.within; loop != nullptr; loop = parents.at(loop))
      if (startsBySetting(*loop, variable) && (loop != mention.within || !mention.isInItsStart) &&
          (loop == &region || !isInside(&region, *loop)))
        return true;
    return false;
  });
}

std::optional<Capture> CaptureFinder::captureOf(const clang::ValueDecl &value,
                                                const Stmt &region) const {
  const auto *variable = dyn_cast<clang::VarDecl>(&value);
  Capture capture{.kind = Capture::Kind::Address, .variable = &value};
  if (variable != nullptr && variable->hasGlobalStorage()) {
    bool isOrdinary = variable->isStaticLocal() &&
                      variable->getTLSKind() == clang::VarDecl::TLS_None &&
                      !variable->hasAttr<clang::OMPThreadPrivateDeclAttr>();
    return isOrdinary ? std::optional(capture) : std::nullopt;
  }
  const auto *method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (method != nullptr && method->getParent()->isLambda())
    for (const clang::LambdaCapture &held : method->getParent()->captures())
      capture.isInClosure |= held.capturesVariable() && held.getCapturedVar() == &value;
  if (capture.isInClosure)
    return capture;
  if (value.getDeclContext() != &function)
    return std::nullopt;
  auto [first, last] = mentions.equal_range(&value);
  if (variable == nullptr || variable->getType()->isVariableArrayType() ||
      !fitsWord(variable->getType(), function.getASTContext()) ||
      variable->hasAttr<clang::BlocksAttr>() ||
      std::any_of(first, last, [](const auto &each) { return each.second.role == Role::Escape; }))
    return capture;
  bool changes = std::any_of(first, last, [&](const auto &each) {
    return each.second.role >= Role::Store && isInside(each.second.within, region);
  });
  capture.kind =
      changes && !isDeadAfter(*variable, region) ? Capture::Kind::Copy : Capture::Kind::Value;
  return capture;
}

std::vector<Capture> CaptureFinder::capturesOf(const Stmt &region) const {
  const clang::ASTContext &context = function.getASTContext();
  std::vector<const Stmt *> parts = {&region};
  std::set<const clang::Decl *> own;
  ast::walk(&region, [&](const Stmt &stmt) {
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&stmt))
      for (const clang::Decl *declaration : declarations->decls()) {
        own.insert(declaration);
        if (const auto *whole = dyn_cast<clang::DecompositionDecl>(declaration))
          own.insert(whole->bindings().begin(), whole->bindings().end());
      }
    if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(&stmt))
      for (const clang::OMPClause *clause : directive->clauses())
        llvm::append_range(parts, clause->children());
  });

  std::vector<Capture> captures;
  const clang::Expr *self = nullptr;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] == nullptr)
      continue;
    openacc::Uses uses = openacc::usesOf(parts[i], context);
    self = uses.self != nullptr ? uses.self : self;
    for (const clang::VariableArrayType *array : uses.arrays)
      if (context.getSourceManager().isBeforeInTranslationUnit(array->getSizeExpr()->getExprLoc(),
                                                               region.getBeginLoc()) &&
          llvm::none_of(captures, [&](const Capture &known) { return known.array == array; }))
        captures.push_back({.kind = Capture::Kind::Length, .array = array});
    for (const auto &[value, use] : uses.variables) {
      if (use.first == nullptr || !own.insert(value).second)
        continue;
      if (isa<clang::OMPCapturedExprDecl>(value))
        parts.push_back(hiddenValueOf(value));
      else if (std::optional<Capture> capture = captureOf(*value, region))
        captures.push_back(*capture);
    }
  }
  if (self != nullptr)
    captures.push_back({.kind = Capture::Kind::This, .self = self});
  return captures;
}

} // namespace aclang::frontend::automatic
