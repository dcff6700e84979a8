#include "clang-ext/lower/BodyLowering.h"
#include "ir/Build.h"

#include <clang/AST/ExprCXX.h>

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

ir::Block zeros(const ir::Expr &target) {
  const ir::Type &type = target->type;
  if (type.isScalar())
    return {ir::Assign{target, ir::number(type, 0)}};
  if (type.isArray())
    return {ir::forRange("element", ir::int64(0), ir::int64(static_cast<int64_t>(type.length())),
                         [&](const ir::Expr &i) { return zeros(ir::index(target, i)); })};
  if (!fieldsCoverIt(type.record())) {
    ir::Type bytes = ir::Type::array(ir::Type::byte(), type.size());
    return zeros(ir::deref(ir::cast(ir::Type::pointer(bytes), ir::addressOf(target))));
  }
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

} // namespace

void BodyLowering::fillWithZeros(const ir::Expr &target) { emit(zeros(target)); }

void BodyLowering::copy(const ir::Expr &target, const ir::Expr &source, clang::QualType type) {
  if (!type->isVariableArrayType())
    return emit(copies(target, source));
  emit(ir::Block{
      ir::forRange("element", ir::int64(0), elementCount(type, {}), [&](const ir::Expr &i) {
        return copies(ir::index(ir::addressOf(target), i), ir::index(ir::addressOf(source), i));
      })});
}

void BodyLowering::construct(const ir::Expr &target, const clang::CXXConstructExpr &expr) {
  if (!expr.getConstructor()->isTrivial())
    unsupported(&expr,
                concat("the constructor of '", expr.getConstructor()->getNameAsString(), "'"));
  if (expr.getNumArgs() == 1)
    emit(copies(target, place(expr.getArg(0))));
  else if (expr.requiresZeroInitialization())
    fillWithZeros(target);
}

void BodyLowering::initializeList(const ir::Expr &target, const clang::InitListExpr &list) {
  if (list.getNumInits() == 0 && !list.hasArrayFiller())
    return fillWithZeros(target);
  if (target->type.isScalar() || list.isTransparent() || list.isStringLiteralInit())
    return initialize(target, list.getInit(0));

  if (target->type.isArray()) {
    for (unsigned i = 0; i < list.getNumInits(); ++i)
      initialize(ir::index(target, ir::int64(i)), list.getInit(i));
    if (list.getNumInits() < target->type.length())
      emit(ir::Block{ir::forRange(
          "element", ir::int64(list.getNumInits()),
          ir::int64(static_cast<int64_t>(target->type.length())), [&](const ir::Expr &i) {
            return collect([&] { initialize(ir::index(target, i), list.getArrayFiller()); });
          })});
    return;
  }

  const clang::RecordDecl *record = list.getType()->getAsRecordDecl();
  if (const auto *cxx = dyn_cast<clang::CXXRecordDecl>(record);
      cxx != nullptr && cxx->getNumBases() > 0)
    unsupported(&list, "initializing a base class from a list");
  if (record->isUnion())
    fillWithZeros(target);
  unsigned next = 0;
  for (const clang::FieldDecl *field : record->fields()) {
    if (field->isUnnamedBitField() || field->getType()->isIncompleteArrayType() ||
        (record->isUnion() && field != list.getInitializedFieldInUnion()))
      continue;
    const clang::Expr *init = next < list.getNumInits() ? list.getInit(next++) : nullptr;
    LValue member = memberOf(target, *field);
    if (field->getType()->isReferenceType())
      store(member, ir::addressOf(place(init)));
    else if (field->isBitField())
      store(member, init != nullptr ? value(init) : ir::int64(0));
    else
      initialize(member.place, init);
  }
}

void BodyLowering::initialize(const ir::Expr &target, const clang::Expr *init) {
  if (init != nullptr)
    init = unwrap(init);
  if (init == nullptr || isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(init))
    return fillWithZeros(target);
  if (const auto *list = dyn_cast<clang::InitListExpr>(init))
    return initializeList(target, *list);
  if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(init))
    return construct(target, *construction);
  if (!target->type.isArray())
    return store({target}, value(init));
  if (isa<clang::StringLiteral>(init))
    fillWithZeros(target);
  else if (!init->isGLValue())
    unsupported(init, "this initializer for an array");
  emit(copies(target, place(init)));
}

} // namespace aclang::frontend
