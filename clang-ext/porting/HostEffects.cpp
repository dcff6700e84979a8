#include "clang-ext/porting/HostEffects.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/automatic/Candidates.h"
#include "clang-ext/host/Callees.h"
#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/porting/Accesses.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

namespace aclang::frontend::porting {

using clang::Expr;
using clang::FunctionDecl;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

bool isGlobalOperator(const FunctionDecl *function) {
  return function != nullptr && function->isReplaceableGlobalAllocationFunction() &&
         !function->isDefined();
}

bool isDispatched(const clang::CallExpr &call) {
  const auto *method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call.getDirectCallee());
  return method != nullptr && method->isVirtual();
}

bool hasStaticDestructor(const clang::DeclContext &scope) {
  return llvm::any_of(scope.decls(), [](const clang::Decl *declaration) {
    const auto *variable = dyn_cast<clang::VarDecl>(declaration);
    if (declaration->getASTContext().getSourceManager().isInSystemHeader(
            declaration->getLocation()))
      return false;
    if (variable != nullptr)
      return variable->hasGlobalStorage() && variable->getType().isDestructedType();
    const auto *inner = dyn_cast<clang::DeclContext>(declaration);
    return declaration->hasAttr<clang::DestructorAttr>() ||
           (inner != nullptr && hasStaticDestructor(*inner));
  });
}

bool usesAtexit(const translate::Translation &file) {
  bool uses = false;
  for (const FunctionDecl *function : file.ownFunctions())
    ast::walk(function->getBody(), [&](const Stmt &part) {
      const auto *name = dyn_cast<clang::DeclRefExpr>(&part);
      uses |= name != nullptr && name->getDecl()->getNameAsString() == "atexit";
    });
  return uses;
}

} // namespace

void HostEffects::add(const HostEffects &more) {
  llvm::append_range(reaches, more.reaches);
  for (auto [variable, writes] : more.scalars)
    scalars[variable] |= writes;
  readsAny |= more.readsAny;
  writesAny |= more.writesAny;
  storesPointers |= more.storesPointers;
  frees |= more.frees;
  leaves |= more.leaves;
  launches += more.launches;
}

const FunctionDecl *definitionCalledBy(const Stmt &stmt) {
  const auto *call = dyn_cast<clang::CallExpr>(&stmt);
  const FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && !isDispatched(*call) && !callee->isWeak() ? callee->getDefinition()
                                                                        : nullptr;
}

bool isReplacedHeapCall(const translate::Translation &file, const Stmt &stmt) {
  const clang::SourceManager &sources = file.context.getSourceManager();
  auto isPlain = [&](clang::QualType element) { return element.isTrivialType(file.context); };
  if (!isa<clang::CallExpr, clang::CXXNewExpr, clang::CXXDeleteExpr>(stmt) ||
      !sources.isInMainFile(sources.getExpansionLoc(stmt.getBeginLoc())))
    return false;
  if (const auto *made = dyn_cast<clang::CXXNewExpr>(&stmt))
    return made->getArraySize() && isGlobalOperator(made->getOperatorNew()) &&
           isPlain(made->getAllocatedType()) &&
           !(*made->getArraySize())->HasSideEffects(file.context);
  if (const auto *ended = dyn_cast<clang::CXXDeleteExpr>(&stmt))
    return ended->isArrayForm() && isGlobalOperator(ended->getOperatorDelete()) &&
           isPlain(ended->getDestroyedType());
  const auto &call = llvm::cast<clang::CallExpr>(stmt);
  return isa<clang::DeclRefExpr>(call.getCallee()->IgnoreImpCasts()) &&
         call.getDirectCallee() != nullptr && !call.getDirectCallee()->isDefined() &&
         llvm::is_contained(
             {"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "free"},
             libraryName(*call.getDirectCallee()));
}

bool keepsHeapCalls(const FunctionDecl &function) {
  return (function.isConstexpr() && !isLambdaCallOperator(&function)) ||
         clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&function);
}

EffectFinder::EffectFinder(const translate::Translation &file, const Offloading &offloading)
    : file(file), offloading(offloading) {}

bool EffectFinder::exitRunsCode() {
  if (!hasCodeAtExit)
    hasCodeAtExit = hasStaticDestructor(*file.context.getTranslationUnitDecl()) || usesAtexit(file);
  return *hasCodeAtExit;
}

HostEffects EffectFinder::of(const Stmt *stmt) {
  HostEffects effects;
  visit(stmt, effects);
  return effects;
}

HostEffects EffectFinder::ofDestroying(clang::QualType type) {
  const clang::CXXRecordDecl *record = file.context.getBaseElementType(type)->getAsCXXRecordDecl();
  HostEffects effects;
  if (record == nullptr || !record->hasDefinition() || record->hasTrivialDestructor())
    return effects;
  if (const clang::CXXDestructorDecl *destructor = record->getDestructor();
      destructor != nullptr && !destructor->isDefaulted())
    visitCallee(*destructor, nullptr, {}, effects);
  for (const clang::CXXBaseSpecifier &base : record->bases())
    effects.add(ofDestroying(base.getType()));
  for (const clang::FieldDecl *field : record->fields())
    effects.add(ofDestroying(field->getType()));
  return effects;
}

void EffectFinder::visit(const Stmt *stmt, HostEffects &effects) {
  if (stmt == nullptr || isa<clang::UnaryExprOrTypeTraitExpr>(stmt))
    return;
  if (offloading.loops.contains(stmt)) {
    ++effects.launches;
    return;
  }
  effects.leaves |= automatic::isOffloaded(*stmt) || isa<clang::AsmStmt, clang::AtomicExpr>(stmt);
  if (const auto *expr = dyn_cast<Expr>(stmt))
    visitExpr(*expr, effects);
  if (const auto *declarations = dyn_cast<clang::DeclStmt>(stmt))
    for (const clang::Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<clang::VarDecl>(declaration)) {
        effects.add(ofDestroying(variable->getType()));
        effects.leaves |= variable->hasAttr<clang::CleanupAttr>();
      }
  if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(stmt)) {
    // Its tasks may outlive it, and its maps would meet the library's.
    effects.leaves |= clang::isOpenMPTaskingDirective(directive->getDirectiveKind()) ||
                      clang::isOpenMPTargetDataManagementDirective(directive->getDirectiveKind());
    for (const clang::OMPClause *clause : directive->clauses())
      for (const Stmt *item : clause->children()) {
        visit(item, effects);
        if (const auto *listed = llvm::dyn_cast_or_null<Expr>(item);
            listed != nullptr && listed->isGLValue() &&
            !isa<clang::OMPSharedClause, clang::OMPPrivateClause>(clause))
          noteAccess(listed, true, effects);
      }
  }
  bool hasFreed = std::exchange(effects.frees, false);
  ast::forEachChild(const_cast<Stmt &>(*stmt), [&](Stmt *&child) { visit(child, effects); });
  // Other threads do not know what this one has on the device.
  effects.leaves |= effects.frees && isa<clang::OMPExecutableDirective>(stmt);
  effects.frees |= hasFreed;
}

void EffectFinder::visitExpr(const Expr &expr, HostEffects &effects) {
  const auto *cast = dyn_cast<clang::CastExpr>(&expr);
  const auto *binary = dyn_cast<clang::BinaryOperator>(&expr);
  const auto *unary = dyn_cast<clang::UnaryOperator>(&expr);
  if (cast != nullptr && (cast->getCastKind() == clang::CK_LValueToRValue ||
                          cast->getCastKind() == clang::CK_LValueToRValueBitCast)) {
    noteAccess(cast->getSubExpr(), false, effects);
  } else if (cast != nullptr && cast->getCastKind() == clang::CK_BitCast &&
             cast->getType()->isPointerType() && holdsPointers(cast->getType()->getPointeeType()) &&
             !isReplacedHeapCall(file, *cast->getSubExpr()->IgnoreParenCasts())) {
    // Stores of pointers are not announced, so memory comes back when it starts to hold them.
    noteTarget(cast->getSubExpr(), true, effects);
  } else if (binary != nullptr && binary->isAssignmentOp()) {
    noteAccess(binary->getLHS(), true, effects);
  } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
    noteAccess(unary->getSubExpr(), true, effects);
  } else if (const auto *call = dyn_cast<clang::CallExpr>(&expr)) {
    visitCall(*call, effects);
  } else if (const auto *made = dyn_cast<clang::CXXConstructExpr>(&expr)) {
    if (!made->getConstructor()->isTrivial())
      visitCallee(*made->getConstructor(), nullptr, {made->getArgs(), made->getNumArgs()}, effects);
    else if (made->getNumArgs() > 0)
      noteAccess(made->getArg(0), false, effects);
  } else if (const auto *temporary = dyn_cast<clang::CXXBindTemporaryExpr>(&expr)) {
    effects.add(ofDestroying(temporary->getType()));
  } else if (const auto *allocation = dyn_cast<clang::CXXNewExpr>(&expr)) {
    effects.writesAny |= !isGlobalOperator(allocation->getOperatorNew());
    effects.leaves |= !isGlobalOperator(allocation->getOperatorNew()) &&
                      !allocation->getOperatorNew()->isReservedGlobalPlacementOperator();
  } else if (const auto *fallback = dyn_cast<clang::CXXDefaultArgExpr>(&expr)) {
    visit(fallback->getExpr(), effects);
  } else if (const auto *initial = dyn_cast<clang::CXXDefaultInitExpr>(&expr)) {
    // Its names are the members of an object that does not exist yet.
    HostEffects own = of(initial->getExpr());
    for (const HostEffects::Reach &reach : std::exchange(own.reaches, {}))
      (reach.writes ? own.writesAny : own.readsAny) = true;
    effects.add(own);
  } else {
    effects.frees |= isa<clang::CXXDeleteExpr>(expr);
    effects.leaves |= isa<clang::CXXInheritedCtorInitExpr, clang::CoroutineSuspendExpr>(expr) ||
                      (isa<clang::CXXDeleteExpr>(expr) && !isReplacedHeapCall(file, expr));
  }
}

void EffectFinder::visitCall(const clang::CallExpr &call, HostEffects &effects) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (isReplacedHeapCall(file, call)) {
    effects.storesPointers |= call.getType()->isIntegerType();
    effects.frees |= llvm::is_contained({"free", "realloc"}, libraryName(*callee));
    return;
  }
  if (callee == nullptr || isDispatched(call)) {
    effects.leaves |= !isa<clang::CXXPseudoDestructorExpr>(call.getCallee()->IgnoreParens());
    return;
  }
  if (offloading.tracked.contains(definitionCalledBy(call))) {
    ++effects.launches;
    return;
  }
  llvm::ArrayRef<const Expr *> arguments(call.getArgs(), call.getNumArgs());
  const auto *method = dyn_cast<clang::CXXMethodDecl>(callee);
  const Expr *object = nullptr;
  if (const auto *member = dyn_cast<clang::CXXMemberCallExpr>(&call))
    object = member->getImplicitObjectArgument();
  else if (isa<clang::CXXOperatorCallExpr>(call) && method != nullptr &&
           !method->isExplicitObjectMemberFunction())
    object = arguments.consume_front();
  if (object != nullptr && method->isTrivial() && !arguments.empty()) {
    noteAccess(object, true, effects);
    noteAccess(arguments.front(), false, effects);
  } else if (isa<clang::CXXDestructorDecl>(callee)) {
    effects.add(ofDestroying(method->getFunctionObjectParameterType()));
    effects.writesAny = true;
  } else {
    visitCallee(*callee, object, arguments, effects);
  }
}

void EffectFinder::visitLibraryCall(const FunctionDecl &callee,
                                    llvm::ArrayRef<const Expr *> arguments, HostEffects &effects) {
  std::string name = libraryName(callee);
  bool takesPointers = llvm::any_of(arguments, [](const Expr *argument) {
    return argument->isGLValue() || holdsPointers(argument->getType());
  });
  if (callee.hasAttr<clang::ConstAttr>() || callee.getNameAsString().starts_with("__throw_") ||
      (callee.getBuiltinID() != 0 && !takesPointers && name != "exit") ||
      (isGlobalOperator(&callee) && callee.getReturnType()->isPointerType()) ||
      name == "operator_new" || name == "prefetch" || name.starts_with("va_") ||
      (callee.getBuiltinID() != 0 && callee.isInStdNamespace()) || name == "addressof")
    return;
  Reach reach = Callees::reachOf(name.empty() ? file.symbolOf(callee) : name, takesPointers);
  bool callsBack = llvm::any_of(
      arguments, [](const Expr *argument) { return argument->getType()->isFunctionPointerType(); });
  effects.leaves |= reach == Reach::Anything || reach == Reach::KeepsArguments || callsBack ||
                    name.ends_with("lock") || (name == "exit" && exitRunsCode()) ||
                    (name.starts_with("MPI_") && reach != Reach::Nothing);
  effects.storesPointers |= reach == Reach::UpdatesArguments && takesPointers;
  effects.writesAny |= reach == Reach::UpdatesStrings;
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    clang::QualType declared = position < callee.getNumParams()
                                   ? callee.getParamDecl(position)->getType()
                                   : argument->getType();
    clang::QualType target = declared->getPointeeType();
    // A stream of the library is on no device.
    if (reach != Reach::Nothing && !target.isNull() &&
        !(target->isRecordType() && (target->isIncompleteType() || holdsPointers(target))))
      noteTarget(argument, reach != Reach::ReadsArguments && !target.isConstQualified(), effects);
  }
}

void EffectFinder::visitCallee(const FunctionDecl &callee, const Expr *object,
                               llvm::ArrayRef<const Expr *> arguments, HostEffects &effects) {
  const FunctionDecl *definition = callee.isWeak() ? nullptr : callee.getDefinition();
  if (definition == nullptr || definition->getBody() == nullptr)
    return visitLibraryCall(callee, arguments, effects);
  HostEffects summary = summaryOf(*definition);
  for (const HostEffects::Reach &reach : std::exchange(summary.reaches, {})) {
    const auto *parameter = llvm::cast_or_null<clang::ParmVarDecl>(reach.variable);
    if (parameter != nullptr && parameter->getFunctionScopeIndex() < arguments.size())
      noteTarget(arguments[parameter->getFunctionScopeIndex()], reach.writes, effects);
    else if (parameter == nullptr && object != nullptr)
      noteTarget(object, reach.writes, effects);
    else if (!isa<clang::CXXConstructorDecl>(callee))
      (reach.writes ? effects.writesAny : effects.readsAny) = true;
  }
  effects.add(summary);
}

const HostEffects &EffectFinder::summaryOf(const FunctionDecl &definition) {
  // A recursive call finds this.
  auto [known, isNew] = summaries.try_emplace(&definition, HostEffects{.leaves = true});
  if (!isNew)
    return known->second;
  HostEffects effects = of(definition.getBody());
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&definition))
    for (const clang::CXXCtorInitializer *initializer : constructor->inits())
      visit(initializer->getInit(), effects);
  effects.leaves |= std::exchange(effects.launches, 0) > 0;
  effects.leaves |= effects.frees && keepsHeapCalls(definition);
  openacc::Uses uses =
      effects.reaches.empty() ? openacc::Uses() : openacc::usesOfFunction(definition);
  std::erase_if(effects.reaches, [&](const HostEffects::Reach &reach) {
    const auto *variable = llvm::cast_or_null<clang::VarDecl>(reach.variable);
    bool isOwn = variable != nullptr && variable->hasLocalStorage() &&
                 variable->getDeclContext() == &definition;
    if (isOwn && reach.pointer == nullptr && !variable->getType()->isReferenceType())
      return true;
    bool isPassed =
        !reach.isInMemory &&
        (variable == nullptr ? !isLambdaCallOperator(&definition)
                             : isOwn && isa<clang::ParmVarDecl>(variable) &&
                                   (reach.pointer == nullptr || !uses.of(variable).mayChange()));
    (reach.writes ? effects.writesAny : effects.readsAny) |= !isPassed;
    return !isPassed;
  });
  return known->second = effects;
}

} // namespace aclang::frontend::porting
