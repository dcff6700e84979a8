#include "clang-ext/lower/ModuleLowering.h"

#include "ir/Build.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>

namespace aclang::frontend {

using llvm::dyn_cast;
using llvm::isa;

namespace {

std::string fieldName(const clang::FieldDecl &field) {
  const auto *closure = dyn_cast<clang::CXXRecordDecl>(field.getParent());
  if (closure != nullptr && closure->isLambda() &&
      field.getFieldIndex() < closure->capture_size()) {
    const clang::LambdaCapture &capture = *closure->getCapture(field.getFieldIndex());
    if (capture.capturesVariable())
      return capture.getCapturedVar()->getNameAsString();
    if (capture.capturesThis())
      return "self";
  }
  return field.getName().empty() ? "anonymous" : field.getNameAsString();
}

ir::Field::Naming namingOf(const clang::FieldDecl &field) {
  using enum ir::Field::Naming;
  const clang::ASTContext &context = field.getASTContext();
  const clang::ArrayType *array = context.getAsArrayType(field.getType());
  // A table of pointers is lowered to one row.
  bool isFlattened = array != nullptr && array->getElementType()->isArrayType() &&
                     context.getBaseElementType(array)->isPointerType();
  if (field.isAnonymousStructOrUnion())
    return Implied;
  if (isFlattened || field.getType()->isReferenceType() || field.getName().empty() ||
      (field.getName().starts_with("_") &&
       context.getSourceManager().isInSystemHeader(field.getLocation())))
    return None;
  return field.getAccess() == clang::AS_private || field.getAccess() == clang::AS_protected
             ? Private
             : Public;
}

} // namespace

bool ModuleLowering::isPassedInMemory(clang::QualType type) {
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() &&
         (!record->canPassInRegisters() || !record->hasTrivialDestructor());
}

ir::Type ModuleLowering::complexType(const ir::Type &part) {
  ir::Type &known = output->complexTypes[part.bits()];
  if (known.isVoid())
    known = ir::Type::record(std::make_shared<const ir::Record>(
        ir::Record{.name = concat("complex_", part.str()),
                   .size = 2 * part.size(),
                   .alignment = part.size(),
                   .fields = {{"re", part, 0}, {"im", part, part.size()}},
                   .hasAllFields = true,
                   .isComplex = true}));
  return known;
}

ir::Type ModuleLowering::type(clang::QualType written, clang::SourceLocation use) {
  clang::QualType canonical = written.getCanonicalType();
  if (canonical->isVoidType())
    return {};
  if (canonical->isBooleanType())
    return ir::Type::boolean();
  if (canonical->isIntegralOrEnumerationType() && !canonical->isBitIntType() &&
      !canonical->isIncompleteType() && context.getTypeSize(canonical) <= 64)
    return ir::Type::integer(context.getTypeSize(canonical),
                             canonical->isSignedIntegerOrEnumerationType());
  if (canonical->isSpecificBuiltinType(clang::BuiltinType::Float) ||
      canonical->isSpecificBuiltinType(clang::BuiltinType::Double))
    return ir::Type::floating(context.getTypeSize(canonical));
  if (canonical->isFloat16Type())
    return ir::Type::integer(16, false);
  if (const auto *complex = canonical->getAs<clang::ComplexType>())
    if (ir::Type part = type(complex->getElementType(), use); part.isFloat())
      return complexType(part);
  if (canonical->isFunctionType() || canonical->isFunctionPointerType() ||
      canonical->isFunctionReferenceType())
    return ir::Type::uint64();
  if (canonical->isMemberDataPointerType())
    return ir::Type::int64();
  // Other hosts keep a flag in the offset.
  if (canonical->isMemberFunctionPointerType() &&
      context.getTargetInfo().getCXXABI() == clang::TargetCXXABI::GenericItanium) {
    if (output->methodPointer.isVoid())
      output->methodPointer = ir::Type::record(std::make_shared<const ir::Record>(ir::Record{
          .name = "method_pointer",
          .size = 16,
          .alignment = 8,
          .fields = {{"function", ir::Type::uint64(), 0}, {"offset", ir::Type::int64(), 8}}}));
    return output->methodPointer;
  }
  if (canonical->isNullPtrType())
    return ir::Type::pointer({});
  if (canonical->isPointerType() || canonical->isReferenceType()) {
    // A pointer to what a device cannot use can still be copied and compared.
    try {
      return ir::Type::pointer(type(canonical->getPointeeType(), use));
    } catch (const ir::UserError &) {
      return ir::Type::pointer({});
    }
  }
  if (const clang::ArrayType *array = context.getAsArrayType(canonical)) {
    ir::Type element = type(array->getElementType(), use);
    if (const auto *fixed = dyn_cast<clang::ConstantArrayType>(array))
      return ir::Type::array(element, fixed->getZExtSize());
    return isa<clang::VariableArrayType>(array) ? element : ir::Type::array(element, 0);
  }
  if (const clang::RecordDecl *record = canonical->getAsRecordDecl();
      record != nullptr && record->getDefinition() != nullptr)
    return recordType(*record->getDefinition(), use);
  fail(use,
       concat("the type '", written.getUnqualifiedType().getAsString(context.getPrintingPolicy()),
              "' is not supported on a device"));
}

ir::Type ModuleLowering::recordType(const clang::RecordDecl &declaration,
                                    clang::SourceLocation use) {
  if (auto known = records.find(&declaration); known != records.end())
    return known->second;
  const clang::ASTRecordLayout &layout = context.getASTRecordLayout(&declaration);
  const clang::TypedefNameDecl *alias = declaration.getTypedefNameForAnonDecl();
  std::string name = alias != nullptr ? alias->getNameAsString() : declaration.getNameAsString();
  ir::Record record{.name = name.empty() ? "anonymous" : name,
                    .isUnion = declaration.isUnion(),
                    .size = static_cast<uint64_t>(layout.getSize().getQuantity()),
                    .alignment = static_cast<uint64_t>(layout.getAlignment().getQuantity()),
                    .isClosure = declaration.isLambda()};

  if (const auto *derived = dyn_cast<clang::CXXRecordDecl>(&declaration))
    for (const clang::CXXBaseSpecifier &specifier : derived->bases()) {
      const clang::CXXRecordDecl *base = specifier.getType()->getAsCXXRecordDecl();
      const clang::ASTRecordLayout &inner = context.getASTRecordLayout(base);
      if (specifier.isVirtual() || base->isEmpty() || inner.getNonVirtualSize() != inner.getSize())
        continue;
      auto offset = static_cast<uint64_t>(layout.getBaseClassOffset(base).getQuantity());
      if (!record.fields.empty() && offset < record.fields.back().offset)
        continue;
      baseNumbers[{derived->getCanonicalDecl(), base->getCanonicalDecl()}] = record.fields.size();
      record.fields.push_back({base->getNameAsString(), type(specifier.getType(), use), offset,
                               ir::Field::Naming::Implied});
    }
  // What gets no field here stays as padding, so it is still copied, and is reached by its offset.
  for (const clang::FieldDecl *field : declaration.fields()) {
    clang::QualType element = context.getBaseElementType(field->getType());
    if (field->isBitField() || field->isZeroSize(context) || field->isPotentiallyOverlapping() ||
        field->getType()->isIncompleteType() || context.getTypeSize(field->getType()) == 0)
      continue;
    ir::Type fieldType = ir::Type::pointer({});
    if ((element->isPointerType() || element->isReferenceType()) &&
        !element->getPointeeType()->isFunctionType()) {
      if (const clang::ConstantArrayType *array = context.getAsConstantArrayType(field->getType()))
        fieldType = ir::Type::array(fieldType, context.getConstantArrayElementCount(array));
    } else {
      try {
        fieldType = type(field->getType(), use);
      } catch (const ir::UserError &) {
        continue;
      }
    }
    fieldNumbers[field] = record.fields.size();
    record.fields.push_back(
        {fieldName(*field), fieldType, context.getFieldOffset(field) / 8, namingOf(*field)});
    if (clang::QualType pointee = element->getPointeeType();
        !pointee.isNull() && pointee->isObjectType() && !pointee->isIncompleteType() &&
        pointee->isConstantSizeType()) {
      record.fields.back().pointeeBytes = context.getTypeSizeInChars(pointee).getQuantity();
      record.fields.back().pointsToRows = pointee->isArrayType();
    }
  }
  const auto *cxx = dyn_cast<clang::CXXRecordDecl>(&declaration);
  record.hasAllFields = record.fields.size() == llvm::range_size(declaration.fields()) +
                                                    (cxx != nullptr ? cxx->getNumBases() : 0);
  for (const clang::FieldDecl *last : declaration.fields()) {
    const clang::ConstantArrayType *array = context.getAsConstantArrayType(last->getType());
    record.isOpenEnded =
        last->getType()->isIncompleteArrayType() || (array != nullptr && array->getZExtSize() <= 1);
  }
  return records[&declaration] =
             ir::Type::record(std::make_shared<const ir::Record>(std::move(record)));
}

ir::Expr ModuleLowering::field(const ir::Expr &record, const clang::FieldDecl &field) {
  ir::Type wanted = type(field.getType(), field.getLocation());
  auto number = fieldNumbers.find(&field);
  if (number == fieldNumbers.end()) {
    ir::Expr bytes = ir::cast(ir::Type::pointer(ir::Type::byte()), ir::addressOf(record));
    auto offset = static_cast<int64_t>(context.getFieldOffset(&field) / 8);
    return ir::deref(ir::cast(ir::Type::pointer(wanted), ir::advance(bytes, ir::int64(offset))));
  }
  ir::Expr member = ir::member(record, number->second);
  if (member->type == wanted || wanted.isPointer())
    return member;
  return ir::deref(ir::cast(ir::Type::pointer(wanted), ir::addressOf(member)));
}

ir::Expr ModuleLowering::base(const ir::Expr &record, const clang::CXXRecordDecl &derived,
                              const clang::CXXRecordDecl &base) {
  auto number = baseNumbers.find({derived.getCanonicalDecl(), base.getCanonicalDecl()});
  return number == baseNumbers.end() ? nullptr : ir::member(record, number->second);
}

} // namespace aclang::frontend
