#include "clang-ext/lower/BodyLowering.h"
#include "ir/Build.h"

#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {
using llvm::dyn_cast;
using llvm::isa;

namespace {

/// Whether storing to each field of the record sets all of its bytes that matter.
bool fieldsCoverIt(const ir::Record &record) {
  uint64_t covered = 0;
  for (const ir::Field &field : record.fields)
    covered += field.type.size();
  return !record.isUnion && covered == record.size;
}

ir::Expr leadingBytes(const ir::Expr &object, uint64_t size) {
  ir::Type bytes = ir::Type::array(ir::Type::byte(), size);
  return ir::deref(ir::cast(ir::Type::pointer(bytes), ir::addressOf(object)));
}

ir::Block zeros(const ir::Expr &target) {
  const ir::Type &type = target->type;
  if (type.isScalar())
    return {ir::Assign{target, ir::number(type, 0)}};
  if (type.isArray())
    return {ir::forRange("element", ir::int64(0), ir::int64(static_cast<int64_t>(type.length())),
                         [&](const ir::Expr &i) { return zeros(ir::index(target, i)); })};
  if (!fieldsCoverIt(type.record()))
    return zeros(leadingBytes(target, type.size()));
  ir::Block code;
  for (size_t i = 0; i < type.record().fields.size(); ++i)
    ir::append(code, zeros(ir::member(target, i)));
  return code;
}

ir::Block copies(const ir::Expr &target, const ir::Expr &source) {
  if (!target->type.isArray())
    return {ir::Assign{target, ir::cast(target->type, source)}};
  uint64_t length = std::min(target->type.length(), source->type.length());
  return {ir::forRange(
      "element", ir::int64(0), ir::int64(static_cast<int64_t>(length)),
      [&](const ir::Expr &i) { return copies(ir::index(target, i), ir::index(source, i)); })};
}

/// The size of an object without the padding at its end that another may use.
uint64_t ownedBytes(clang::QualType type, const ir::Type &lowered,
                    const clang::ASTContext &context) {
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr)
    return lowered.size();
  return record->isEmpty() ? 0 : context.getTypeInfoDataSizeInChars(type).Width.getQuantity();
}

} // namespace

void BodyLowering::fillWithZeros(const ir::Expr &target, clang::QualType type) {
  uint64_t size = ownedBytes(type, target->type, context);
  if (size > 0)
    emit(zeros(size == target->type.size() ? target : leadingBytes(target, size)));
}

void BodyLowering::copyObject(const ir::Expr &target, const ir::Expr &source,
                              clang::QualType type) {
  uint64_t size = ownedBytes(type, target->type, context);
  if (size == target->type.size() ||
      (target->variable && target->variable->storage == ir::Storage::Automatic && size > 0))
    return emit(copies(target, source));
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const std::vector<ir::Field> &fields = target->type.record().fields;
  if (record->isUnion() || record->getNumBases() > 0 || record->getNumFields() != fields.size())
    return emit(size > 0 ? copies(leadingBytes(target, size), leadingBytes(source, size))
                         : ir::Block());
  for (size_t i = 0; i < fields.size(); ++i)
    emit(copies(ir::member(target, i), ir::member(source, i)));
}

void BodyLowering::copy(const ir::Expr &target, const ir::Expr &source, clang::QualType type) {
  if (!type->isVariableArrayType())
    return emit(copies(target, source));
  emit(ir::Block{
      ir::forRange("element", ir::int64(0), elementCount(type, {}), [&](const ir::Expr &i) {
        return copies(ir::index(ir::addressOf(target), i), ir::index(ir::addressOf(source), i));
      })});
}

void BodyLowering::forEachObject(
    const ir::Expr &whole, clang::QualType type,
    const std::function<void(const ir::Expr &, const ir::Expr &)> &visit, bool backwards) {
  if (!type->isArrayType())
    return visit(whole, ir::int64(0));
  ir::Type element = unit.type(context.getBaseElementType(type), {});
  ir::Expr first = ir::cast(ir::Type::pointer(element), ir::addressOf(whole));
  ir::Expr count =
      ir::times(elementCount(type, {}), static_cast<int64_t>(whole->type.size() / element.size()));
  emit(ir::Block{ir::forRange("element", ir::int64(0), count, [&](const ir::Expr &i) {
    ir::Expr number = backwards ? ir::sub(ir::plus(count, -1), i) : i;
    return elementBlock([&] { visit(ir::index(first, number), number); });
  })});
}

void BodyLowering::initializeField(const ir::Expr &record, const clang::FieldDecl &field,
                                   const clang::Expr *init) {
  LValue member = memberOf(record, field);
  if (field.getType()->isReferenceType())
    store(member, address(init));
  else if (field.isBitField())
    store(member, init != nullptr ? value(init) : ir::int64(0));
  else if (init == nullptr)
    fillWithZeros(member.place, field.getType());
  else
    initialize(member.place, init);
}

void BodyLowering::initializeList(const ir::Expr &target, const clang::Expr &list,
                                  llvm::ArrayRef<const clang::Expr *> inits,
                                  const clang::Expr *filler, const clang::FieldDecl *unionField) {
  if (inits.empty() && filler == nullptr)
    return fillWithZeros(target, list.getType());
  if (list.getType()->isAnyComplexType() && inits.size() == 2) {
    initialize(ir::member(target, 0), inits[0]);
    return initialize(ir::member(target, 1), inits[1]);
  }
  if (target->type.isArray()) {
    for (size_t i = 0; i < inits.size(); ++i)
      initialize(ir::index(target, ir::int64(static_cast<int64_t>(i))), inits[i]);
    if (inits.size() < target->type.length())
      emit(ir::Block{ir::forRange(
          "element", ir::int64(std::ssize(inits)),
          ir::int64(static_cast<int64_t>(target->type.length())), [&](const ir::Expr &i) {
            return elementBlock([&] { initialize(ir::index(target, i), filler); });
          })});
    return;
  }

  const clang::RecordDecl *record = list.getType()->getAsRecordDecl();
  if (record == nullptr)
    return initialize(target, inits.front());
  llvm::SaveAndRestore object(objectBeingInitialized, target);
  if (const auto *derived = dyn_cast<clang::CXXRecordDecl>(record))
    for (const clang::CXXBaseSpecifier &base : derived->bases())
      initialize(baseOf(target, *derived, *base.getType()->getAsCXXRecordDecl()),
                 inits.consume_front());
  if (record->isUnion())
    fillWithZeros(target, list.getType());
  for (const clang::FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField() && !field->getType()->isIncompleteArrayType() &&
        (!record->isUnion() || field == unionField))
      initializeField(target, *field, inits.empty() ? nullptr : inits.consume_front());
}

/// Follows an expression that C++ evaluates straight into its destination.
bool BodyLowering::initializeInPlace(const ir::Expr &target, const clang::Expr *init) {
  const auto *conversion = dyn_cast<clang::CastExpr>(init);
  const auto *operation = dyn_cast<clang::BinaryOperator>(init);
  if (conversion != nullptr && conversion->getSubExpr()->isPRValue() &&
      context.hasSameUnqualifiedType(conversion->getSubExpr()->getType(), init->getType())) {
    initialize(target, conversion->getSubExpr());
  } else if (!ModuleLowering::isPassedInMemory(init->getType())) {
    return false;
  } else if (const auto *invocation = dyn_cast<clang::CallExpr>(init)) {
    call(*invocation, target);
  } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(init)) {
    ir::Expr test = condition(choice->getCond());
    emit(ir::If{test, collect([&] { initialize(target, choice->getTrueExpr()); }),
                collect([&] { initialize(target, choice->getFalseExpr()); })});
  } else if (operation != nullptr && operation->isCommaOp()) {
    discard(operation->getLHS());
    initialize(target, operation->getRHS());
  } else {
    unsupported(init, concat("this way to make an object (", init->getStmtClassName(), ")"));
  }
  return true;
}

void BodyLowering::initialize(const ir::Expr &target, const clang::Expr *init) {
  if (init == nullptr)
    return emit(zeros(target));
  init = unwrap(init);
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(init))
    return init->getType()->isMemberDataPointerType() ? store({target}, ir::int64(-1))
                                                      : fillWithZeros(target, init->getType());
  if (const auto *full = dyn_cast<clang::ExprWithCleanups>(init)) {
    fullExpression([&] {
      initialize(target, full->getSubExpr());
      return nullptr;
    });
  } else if (const auto *byDefault = dyn_cast<clang::CXXDefaultInitExpr>(init)) {
    llvm::SaveAndRestore self(thisPointer, ir::addressOf(objectBeingInitialized));
    initialize(target, byDefault->getExpr());
  } else if (const auto *list = dyn_cast<clang::InitListExpr>(init)) {
    if (list->isTransparent() || list->isStringLiteralInit())
      return initialize(target, list->getInit(0));
    initializeList(target, *list, list->inits(), list->getArrayFiller(),
                   list->getInitializedFieldInUnion());
  } else if (const auto *parenthesized = dyn_cast<clang::CXXParenListInitExpr>(init)) {
    initializeList(target, *init, parenthesized->getInitExprs(), parenthesized->getArrayFiller(),
                   parenthesized->getInitializedFieldInUnion());
  } else if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(init)) {
    construct(target, init->getType(), *construction);
  } else if (const auto *inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(init)) {
    std::vector<ir::Expr> arguments = {ir::addressOf(target)};
    llvm::transform(parameters, std::back_inserter(arguments), ir::use);
    invoke(*inherited->getConstructor(), std::move(arguments), init->getExprLoc());
  } else if (const auto *lambda = dyn_cast<clang::LambdaExpr>(init)) {
    createClosure(target, *lambda);
  } else if (const auto *braced = dyn_cast<clang::CXXStdInitializerListExpr>(init)) {
    ir::Expr array = place(braced->getSubExpr());
    store({ir::member(target, 0)}, ir::advance(array, ir::int64(0)));
    store({ir::member(target, 1)}, ir::int64(static_cast<int64_t>(array->type.length())));
  } else if (const auto *each = dyn_cast<clang::ArrayInitLoopExpr>(init)) {
    standIns[each->getCommonExpr()] = place(each->getCommonExpr()->getSourceExpr());
    emit(ir::Block{ir::forRange(
        "element", ir::int64(0), ir::int64(static_cast<int64_t>(target->type.length())),
        [&](const ir::Expr &i) {
          llvm::SaveAndRestore number(elementNumber, i);
          return elementBlock([&] { initialize(ir::index(target, i), each->getSubExpr()); });
        })});
  } else if (target->type.isArray()) {
    if (isa<clang::StringLiteral>(init))
      emit(zeros(target));
    else if (!init->isGLValue())
      unsupported(init, "this initializer for an array");
    emit(copies(target, place(init)));
  } else if (!target->type.isRecord()) {
    store({target}, value(init));
  } else if (init->isGLValue() || !initializeInPlace(target, init)) {
    copyObject(target, value(init), init->getType());
  }
}

} // namespace aclang::frontend
