// Constructors, destructors, closures, base classes, `new` and `delete`.
#include "clang-ext/lower/BodyLowering.h"

#include "ir/Build.h"

#include <clang/AST/RecordLayout.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {

using llvm::dyn_cast;

namespace {

/// Whether the expression names a whole variable, whose type is therefore known.
bool isCompleteObject(const clang::Expr *expr) {
  const auto *name = dyn_cast<clang::DeclRefExpr>(expr->IgnoreParenImpCasts());
  return name != nullptr && name->getDecl()->getType()->isRecordType() &&
         expr->getType()->getAsRecordDecl() == name->getType()->getAsRecordDecl();
}

} // namespace

ir::Expr BodyLowering::baseOf(const ir::Expr &object, const clang::CXXRecordDecl &derived,
                              const clang::CXXRecordDecl &base) {
  if (ir::Expr field = unit.base(object, derived, base))
    return field;
  return partAt(object,
                context.getASTRecordLayout(&derived).getBaseClassOffset(&base).getQuantity(),
                context.getCanonicalTagType(&base));
}

ir::Expr BodyLowering::convertClass(const ir::Expr &object, const clang::CastExpr &conversion) {
  auto classOf = [](clang::QualType type) {
    return type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  };
  bool isDownwards = conversion.getCastKind() == clang::CK_BaseToDerived;
  const clang::CXXRecordDecl *derived =
      classOf(isDownwards ? conversion.getType() : conversion.getSubExpr()->getType());
  ir::Expr part = object;
  int64_t offset = 0;
  for (const clang::CXXBaseSpecifier *step : conversion.path()) {
    const clang::CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    const clang::ASTRecordLayout &layout = context.getASTRecordLayout(derived);
    if (step->isVirtual() && (part != object || !isCompleteObject(conversion.getSubExpr())))
      unsupported(&conversion, "reaching a virtual base class through a pointer or a reference");
    if (step->isVirtual())
      part = partAt(part, layout.getVBaseClassOffset(base).getQuantity(), step->getType());
    else if (isDownwards)
      offset += layout.getBaseClassOffset(base).getQuantity();
    else
      part = baseOf(part, *derived, *base);
    derived = base;
  }
  return isDownwards
             ? partAt(object, -offset, context.getCanonicalTagType(classOf(conversion.getType())))
             : part;
}

void BodyLowering::construct(const ir::Expr &target, clang::QualType whole,
                             const clang::CXXConstructExpr &expr) {
  const clang::CXXConstructorDecl &constructor = *expr.getConstructor();
  if (const auto *source =
          expr.isElidable() ? dyn_cast<clang::MaterializeTemporaryExpr>(expr.getArg(0)) : nullptr)
    return initialize(target, source->getSubExpr());
  if (constructor.isTrivial() && expr.getNumArgs() == 0 && !expr.requiresZeroInitialization())
    return;
  clang::QualType type = context.getBaseElementType(whole);
  forEachObject(target, whole, [&](const ir::Expr &object, const ir::Expr &) {
    if (expr.requiresZeroInitialization())
      fillWithZeros(object, type);
    if (constructor.isTrivial())
      return expr.getNumArgs() == 0 ? void() : copyObject(object, place(expr.getArg(0)), type);
    std::vector<ir::Expr> arguments = {ir::addressOf(object)};
    for (const clang::Expr *given : expr.arguments()) {
      arguments.push_back(argument(given));
      // Braces promise an order of evaluation.
      if (expr.isListInitialization() && !ModuleLowering::isPassedInMemory(given->getType()))
        arguments.back() = save("argument", arguments.back());
    }
    invoke(constructor, std::move(arguments), expr.getExprLoc());
  });
}

void BodyLowering::startConstructor(const clang::CXXConstructorDecl &constructor) {
  const clang::CXXRecordDecl &record = *constructor.getParent();
  if (record.getNumVBases() > 0)
    unit.fail(constructor.getLocation(),
              "constructing a class with a virtual base is not supported on a device");
  ir::Expr self = ir::deref(thisPointer);
  llvm::SaveAndRestore object(objectBeingInitialized, self);
  if (constructor.isDelegatingConstructor())
    return initialize(self, (*constructor.init_begin())->getInit());
  for (const clang::CXXCtorInitializer *init : constructor.inits())
    if (init->isBaseInitializer())
      initialize(baseOf(self, record, *init->getBaseClass()->getAsCXXRecordDecl()),
                 init->getInit());
  setDynamicType(self, record);
  for (const clang::CXXCtorInitializer *init : constructor.inits()) {
    if (init->isBaseInitializer())
      continue;
    ir::Expr holder = self;
    if (init->isIndirectMemberInitializer())
      for (const clang::NamedDecl *anonymous : init->getIndirectMember()->chain().drop_back())
        holder = unit.field(holder, *llvm::cast<clang::FieldDecl>(anonymous));
    initializeField(holder, *init->getAnyMember(), init->getInit());
  }
}

void BodyLowering::startDestructor(const clang::CXXDestructorDecl &destructor) {
  const clang::CXXRecordDecl &record = *destructor.getParent();
  clang::SourceLocation where = destructor.getLocation();
  if (record.getNumVBases() > 0)
    unit.fail(where, "destroying a class with a virtual base is not supported on a device");
  ir::Expr self = ir::deref(thisPointer);
  setDynamicType(self, record);
  for (const clang::CXXBaseSpecifier &base : record.bases())
    destroyLater(baseOf(self, record, *base.getType()->getAsCXXRecordDecl()), base.getType(),
                 where);
  for (const clang::FieldDecl *field : record.fields())
    if (!record.isUnion() && !field->isAnonymousStructOrUnion() &&
        field->getType().isDestructedType() != clang::QualType::DK_none)
      destroyLater(unit.field(self, *field), field->getType(), where);
}

void BodyLowering::startLambda(const clang::CXXRecordDecl &closure) {
  if (!thisPointer)
    return;
  ir::Expr self = ir::deref(thisPointer);
  for (auto [capture, field] : llvm::zip(closure.captures(), closure.fields())) {
    if (capture.capturesVLAType()) {
      arrayLengths[field->getCapturedVLAType()->getSizeExpr()] =
          ir::toInt64(unit.field(self, *field));
      continue;
    }
    clang::QualType type = field->getType();
    ir::Expr held = unit.field(self, *field);
    if (capture.capturesThis())
      thisPointer = type->isPointerType() ? ir::cast(unit.type(type, field->getLocation()), held)
                                          : ir::addressOf(held);
    else
      bindings[capture.getCapturedVar()->getCanonicalDecl()] =
          type->isReferenceType()
              ? referent(held, type.getNonReferenceType(), capture.getLocation())
              : held;
  }
}

void BodyLowering::createClosure(const ir::Expr &target, const clang::LambdaExpr &lambda) {
  for (auto [init, field] : llvm::zip(lambda.capture_inits(), lambda.getLambdaClass()->fields())) {
    if (field->hasCapturedVLAType())
      store({unit.field(target, *field)},
            arrayLengths.at(field->getCapturedVLAType()->getSizeExpr()));
    else
      initializeField(target, *field, init);
  }
}

ir::Expr BodyLowering::newObject(const clang::CXXNewExpr &expr) {
  clang::QualType type = expr.getAllocatedType();
  clang::SourceLocation where = expr.getExprLoc();
  const clang::FunctionDecl &allocator = *expr.getOperatorNew();
  ir::Type each = unit.type(type, where);
  ir::Expr count = expr.isArray()
                       ? save("count", ir::toInt64(value(expr.getArraySize().value_or(nullptr))))
                       : ir::int64(1);
  std::vector<ir::Expr> arguments = {ir::times(count, static_cast<int64_t>(each.size()))};
  for (const clang::Expr *given : expr.placement_arguments())
    arguments.push_back(argument(given));

  ir::Expr memory;
  if (allocator.isReservedGlobalPlacementOperator())
    memory = arguments.back();
  else if (allocator.isReplaceableGlobalAllocationFunction())
    memory = invoke("aligned_alloc",
                    {ir::int64(static_cast<int64_t>(each.alignment())), arguments.front()});
  else if (expr.isArray() || expr.passAlignment())
    unsupported(&expr, "this form of 'operator new'");
  else
    memory = invoke(allocator, arguments, where);
  memory = save("memory", ir::cast(ir::Type::pointer(each), memory));
  ir::Expr exists = ir::cast(ir::Type::boolean(), memory);
  if (allocator.isReplaceableGlobalAllocationFunction() && !expr.shouldNullCheckAllocation())
    emit(ir::If{ir::negation(exists), collect([&] { emit(ir::Fail{std::string(heapIsFull)}); })});

  ir::Block setUp = collect([&] {
    const clang::Expr *init = expr.getInitializer();
    if (init == nullptr || !expr.isArray())
      return init == nullptr ? void() : initialize(ir::deref(memory), init);
    // The initializer of an array has a type whose length may not be known.
    const auto *list = dyn_cast<clang::InitListExpr>(init);
    const auto *construction = dyn_cast<clang::CXXConstructExpr>(init);
    if (list != nullptr ? list->isStringLiteralInit()
                        : construction == nullptr && !llvm::isa<clang::ImplicitValueInitExpr>(init))
      unsupported(init, "this initializer for a new array");
    int64_t listed = list != nullptr ? list->getNumInits() : 0;
    for (int64_t i = 0; i < listed; ++i)
      initialize(ir::index(memory, ir::int64(i)), list->getInit(i));
    emit(ir::Block{ir::forRange("element", ir::int64(listed), count, [&](const ir::Expr &i) {
      return elementBlock([&] {
        if (construction != nullptr)
          construct(ir::index(memory, i), type, *construction);
        else
          initialize(ir::index(memory, i), list != nullptr ? list->getArrayFiller() : nullptr);
      });
    })});
  });
  emit(expr.shouldNullCheckAllocation() ? ir::Block{ir::If{exists, std::move(setUp)}}
                                        : std::move(setUp));
  return memory;
}

void BodyLowering::deleteObject(const clang::CXXDeleteExpr &expr) {
  clang::QualType type = expr.getDestroyedType();
  clang::SourceLocation where = expr.getExprLoc();
  const clang::FunctionDecl &releaser = *expr.getOperatorDelete();
  bool isOwn = !releaser.isReplaceableGlobalAllocationFunction();
  if (isOwn && (expr.isArrayForm() || releaser.getNumParams() != 1))
    unsupported(&expr, "this form of 'operator delete'");
  auto release = [&](BodyLowering &body, const ir::Expr &memory) {
    return isOwn ? body.invoke(releaser, {memory}, where) : body.invoke("free", {memory});
  };
  ir::Expr pointer = save("deleted", value(expr.getArgument()));
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const clang::CXXDestructorDecl *destructor =
      record != nullptr && record->hasDefinition() ? record->getDestructor() : nullptr;

  emit(ir::If{
      ir::cast(ir::Type::boolean(), pointer), collect([&] {
        if (!expr.isArrayForm() && destructor != nullptr && destructor->isVirtual()) {
          callVirtual(*destructor, pointer, where,
                      [&](BodyLowering &arm, const auto &own, const ir::Expr &whole) {
                        arm.invoke(own, {whole}, where);
                        return release(arm, whole);
                      });
          return;
        }
        if (!expr.isArrayForm()) {
          destroy(ir::deref(pointer), type, where);
        } else if (type.isDestructedType() != clang::QualType::DK_none) {
          ir::Expr count = ir::div(ir::toInt64(invoke("__aclang_allocated_size", {pointer})),
                                   ir::int64(static_cast<int64_t>(pointer->type.element().size())));
          emit(ir::Block{ir::forRange("element", ir::int64(0), count, [&](const ir::Expr &i) {
            return collect(
                [&] { destroy(ir::index(pointer, ir::sub(ir::plus(count, -1), i)), type, where); });
          })});
        }
        release(*this, pointer);
      })});
}

} // namespace aclang::frontend
