#include "clang-ext/lower/ModuleLowering.h"

#include "ir/Build.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/Support/xxhash.h>

namespace aclang::frontend {

using llvm::dyn_cast;

namespace {

ir::Var makeConstant(std::string name, const ir::Expr &value) {
  return std::make_shared<const ir::Variable>(
      ir::Variable{std::move(name), value->type, ir::Storage::Constant, value});
}

} // namespace

ir::Expr ModuleLowering::tryFold(const clang::Expr &expr) {
  clang::Expr::EvalResult result;
  if (!expr.getType()->isRealType() && !expr.getType()->isEnumeralType() &&
      !expr.getType()->isMemberDataPointerType())
    return nullptr;
  if (!expr.EvaluateAsRValue(result, context) || result.HasSideEffects ||
      result.HasUndefinedBehavior)
    return nullptr;
  return constantValue(result.Val, expr.getType(), expr.getExprLoc());
}

ir::Expr ModuleLowering::constantValue(const clang::APValue &value, clang::QualType written,
                                       clang::SourceLocation use) {
  ir::Type lowered = type(written, use);
  std::vector<ir::Expr> parts;
  switch (value.getKind()) {
  case clang::APValue::None:
  case clang::APValue::Indeterminate:
    return lowered.isScalar() ? ir::number(lowered, 0) : ir::aggregate(lowered, {});
  case clang::APValue::Int:
    return ir::integer(lowered, static_cast<int64_t>(value.getInt().extOrTrunc(64).getZExtValue()));
  case clang::APValue::Float:
    if (written->isFloat16Type())
      return ir::integer(lowered, value.getFloat().bitcastToAPInt().getSExtValue());
    return ir::real(lowered, value.getFloat().convertToDouble());
  case clang::APValue::ComplexFloat:
    for (const llvm::APFloat &part : {value.getComplexFloatReal(), value.getComplexFloatImag()})
      parts.push_back(ir::real(lowered.record().fields[0].type, part.convertToDouble()));
    break;
  case clang::APValue::LValue: {
    if (value.isNullPointer())
      return ir::integer(lowered, 0);
    const auto *text = llvm::dyn_cast_or_null<clang::StringLiteral>(
        value.getLValueBase().dyn_cast<const clang::Expr *>());
    if (text == nullptr || !lowered.isPointer())
      return nullptr;
    int64_t letter = value.getLValueOffset().getQuantity() / text->getCharByteWidth();
    return ir::cast(lowered, ir::advance(stringConstant(*text), ir::int64(letter)));
  }
  case clang::APValue::MemberPointer:
    if (written->isMemberFunctionPointerType())
      return nullptr;
    if (value.getMemberPointerDecl() == nullptr || !value.getMemberPointerPath().empty())
      return value.getMemberPointerDecl() == nullptr ? ir::int64(-1) : nullptr;
    return ir::int64(
        static_cast<int64_t>(context.getFieldOffset(value.getMemberPointerDecl()) / 8));
  case clang::APValue::Array: {
    clang::QualType element = context.getAsArrayType(written)->getElementType();
    for (unsigned i = 0; i < value.getArrayInitializedElts(); ++i)
      parts.push_back(constantValue(value.getArrayInitializedElt(i), element, use));
    ir::Expr filler =
        value.hasArrayFiller() ? constantValue(value.getArrayFiller(), element, use) : nullptr;
    if (value.hasArrayFiller() && !ir::isConstant(filler, 0))
      parts.resize(lowered.length(), filler);
    break;
  }
  case clang::APValue::Struct: {
    const clang::RecordDecl *record = written->getAsRecordDecl();
    parts.resize(lowered.record().fields.size());
    if (const auto *derived = dyn_cast<clang::CXXRecordDecl>(record)) {
      if (derived->isDynamicClass())
        return nullptr;
      for (const auto &[position, specifier] : llvm::enumerate(derived->bases())) {
        const clang::CXXRecordDecl *base = specifier.getType()->getAsCXXRecordDecl();
        auto number = baseNumbers.find({derived->getCanonicalDecl(), base->getCanonicalDecl()});
        if (number != baseNumbers.end())
          parts[number->second] =
              constantValue(value.getStructBase(position), specifier.getType(), use);
        else if (!base->isEmpty())
          return nullptr;
      }
    }
    for (const clang::FieldDecl *member : record->fields()) {
      if (auto number = fieldNumbers.find(member); number != fieldNumbers.end())
        parts[number->second] =
            constantValue(value.getStructField(member->getFieldIndex()), member->getType(), use);
      else if (!member->isZeroSize(context) && !member->isUnnamedBitField())
        return nullptr;
    }
    break;
  }
  default:
    return nullptr;
  }
  return llvm::is_contained(parts, nullptr) ? nullptr : ir::aggregate(lowered, std::move(parts));
}

ir::Expr ModuleLowering::constantObject(const clang::APValue &value, clang::QualType written,
                                        clang::SourceLocation use) {
  ir::Expr contents = constantValue(value, written, use);
  if (!contents)
    fail(use, "a constant that holds more than numbers is not supported on a device");
  return ir::use(makeConstant("constant", contents));
}

ir::Expr ModuleLowering::global(const clang::VarDecl &variable, clang::SourceLocation use) {
  ir::Var &known = globals[variable.getCanonicalDecl()];
  if (known)
    return ir::use(known);

  const clang::VarDecl *definition = &variable;
  const clang::Expr *init = variable.getAnyInitializer(definition);
  clang::QualType written =
      (init != nullptr ? definition : variable.getMostRecentDecl())->getType();
  std::string name = variable.getNameAsString();
  bool isConstant = init != nullptr && written.isConstantStorage(context, true, true) &&
                    !written.isVolatileQualified();
  if (const clang::APValue *value = isConstant ? definition->evaluateValue() : nullptr)
    if (ir::Expr contents = constantValue(*value, written, use))
      return ir::use(known = makeConstant(name, contents));

  if (const auto *allocate = variable.getAttr<clang::OMPAllocateDeclAttr>();
      allocate != nullptr &&
      allocate->getAllocatorType() >= clang::OMPAllocateDeclAttr::OMPCGroupMemAlloc)
    fail(use, concat("'", name,
                     "' has static storage in the memory of a team or thread, which is "
                     "not supported; declare it inside the 'teams' or 'parallel' construct"));
  if (variable.isStaticLocal() || variable.getTLSKind() != clang::VarDecl::TLS_None ||
      !(sharesHostMemory || clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&variable)))
    fail(use, concat("the ", variable.isStaticLocal() ? "static" : "global", " variable '", name,
                     "' is not on the device; pass it as an argument, or declare it at file scope "
                     "with '#pragma omp declare target'"));
  known = std::make_shared<const ir::Variable>(ir::Variable{.name = name,
                                                            .type = type(written, use),
                                                            .storage = ir::Storage::Mapped,
                                                            .symbol = symbolOf(variable)});
  return ir::use(known);
}

ir::Expr ModuleLowering::stringConstant(const clang::StringLiteral &literal) {
  ir::Var &constant = globals[&literal];
  if (!constant) {
    ir::Type array = type(literal.getType(), literal.getExprLoc());
    std::vector<ir::Expr> units;
    for (size_t i = 0; i < std::min<size_t>(literal.getLength(), array.length()); ++i)
      units.push_back(ir::integer(array.element(), literal.getCodeUnit(i)));
    constant = makeConstant("text", ir::aggregate(array, std::move(units)));
  }
  return ir::use(constant);
}

ir::Expr ModuleLowering::hostAddress(const clang::NamedDecl &declaration) {
  ir::Var &address = globals[declaration.getCanonicalDecl()];
  if (!address) {
    std::string symbol;
    llvm::raw_string_ostream out(symbol);
    if (const auto *record = dyn_cast<clang::CXXRecordDecl>(&declaration))
      mangler->mangleCXXVTable(record, out);
    else
      symbol = symbolOf(declaration);
    address = std::make_shared<const ir::Variable>(
        ir::Variable{.name = declaration.getNameAsString() + "_address",
                     .type = ir::Type::uint64(),
                     .symbol = symbol});
  }
  auto standIn = static_cast<int64_t>(llvm::xxh3_64bits(address->symbol) | uint64_t{1} << 63);
  return ir::select(ir::cast(ir::Type::boolean(), ir::use(address)), ir::use(address),
                    ir::integer(address->type, standIn));
}

} // namespace aclang::frontend
