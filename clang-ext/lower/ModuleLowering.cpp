#include "clang-ext/lower/BodyLowering.h"
#include "ir/Build.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/ScopeExit.h>

namespace aclang::frontend {
using llvm::dyn_cast;
using llvm::isa;

ModuleLowering::ModuleLowering(clang::ASTContext &context)
    : context(context), mangler(context.createMangleContext()) {}

ir::Location ModuleLowering::location(clang::SourceLocation where) {
  clang::PresumedLoc presumed = context.getSourceManager().getPresumedLoc(where);
  if (presumed.isInvalid())
    return {};
  std::shared_ptr<const std::string> &file = files[presumed.getFilename()];
  if (!file)
    file = std::make_shared<const std::string>(presumed.getFilename());
  return {file, presumed.getLine(), presumed.getColumn()};
}

void ModuleLowering::fail(clang::SourceLocation where, const std::string &message) {
  throw ir::UserError(location(where), message);
}

void ModuleLowering::addRegion(const clang::OMPExecutableDirective &target,
                               const clang::FunctionDecl &parent) {
  BodyLowering body(*this);
  ir::Region region = lowerTargetRegion(body, target);
  region.name = names.fresh(concat(parent.getNameAsString(), "_line", region.location.line));
  module.regions.push_back(std::move(region));
}

std::string ModuleLowering::nameOf(const clang::FunctionDecl &function) {
  std::string spelled = function.getNameAsString();
  return names.of(function.getCanonicalDecl(), spelled.substr(0, spelled.find('[')));
}

void ModuleLowering::addExport(const clang::FunctionDecl &definition) {
  std::string name = nameOf(definition);
  try {
    function(definition, definition.getLocation());
  } catch (const ir::UserError &error) {
    module.functions[name] = {.name = name, .location = error.location, .obstacle = error.message};
  }
  module.functions[name].symbol = symbolOf(definition);
}

std::string ModuleLowering::function(const clang::FunctionDecl &declaration,
                                     clang::SourceLocation call) {
  std::string spelled = declaration.getNameAsString();
  const clang::FunctionDecl *definition = nullptr;
  if (spelled == "__assert_fail")
    fail(call, "'assert' cannot run on a device; remove it from the region, or pass -DNDEBUG");
  if (!declaration.hasBody(definition)) {
    if (declaration.getBuiltinID() != 0 ||
        context.getSourceManager().isInSystemHeader(declaration.getLocation()))
      fail(call, concat("'", spelled, "' cannot run on a device; call it outside the region"));
    definition = declaration.getMostRecentDecl();
  }
  if (definition->isVariadic())
    fail(call,
         concat("'", spelled, "' takes a variable number of arguments, which a device cannot"));
  if (functionsInProgress.contains(definition))
    fail(call,
         concat("'", spelled, "' is recursive, which a device cannot run; rewrite it as a loop"));

  std::string name = nameOf(*definition);
  if (auto known = module.functions.find(name);
      known == module.functions.end() || !known->second.obstacle.empty()) {
    functionsInProgress.insert(definition);
    llvm::scope_exit done([&] { functionsInProgress.erase(definition); });
    try {
      module.functions[name] = BodyLowering(*this).function(*definition, name);
      if (!definition->hasBody())
        module.functions[name].symbol = symbolOf(*definition);
    } catch (ir::UserError &error) {
      error.notes.push_back({location(call), concat("in '", spelled, "', which is called here")});
      throw;
    }
  }
  return name;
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
                    .alignment = static_cast<uint64_t>(layout.getAlignment().getQuantity())};

  // What gets no field here stays as padding, so it is still copied, and is reached by its offset.
  for (const clang::FieldDecl *field : declaration.fields()) {
    clang::QualType element = context.getBaseElementType(field->getType());
    if (field->isBitField() || field->isZeroSize(context) || field->isPotentiallyOverlapping() ||
        field->getType()->isIncompleteType() || context.getTypeSize(field->getType()) == 0)
      continue;
    ir::Type fieldType = ir::Type::pointer({});
    if (element->isPointerType() || element->isReferenceType()) {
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
    record.fields.push_back({field->getName().empty() ? "anonymous" : field->getNameAsString(),
                             fieldType, context.getFieldOffset(field) / 8});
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

ir::Expr ModuleLowering::tryFold(const clang::Expr &expr) {
  clang::Expr::EvalResult result;
  if (!expr.getType()->isArithmeticType() && !expr.getType()->isEnumeralType())
    return nullptr;
  if (!expr.EvaluateAsRValue(result, context) || result.HasSideEffects ||
      result.HasUndefinedBehavior)
    return nullptr;
  if (result.Val.isInt())
    return ir::integer(type(expr.getType(), expr.getExprLoc()),
                       static_cast<int64_t>(result.Val.getInt().extOrTrunc(64).getZExtValue()));
  if (!result.Val.isFloat())
    return nullptr;
  ir::Type lowered = type(expr.getType(), expr.getExprLoc());
  return ir::real(lowered, result.Val.getFloat().convertToDouble());
}

ir::Expr ModuleLowering::constantValue(const clang::Expr *init, clang::QualType written,
                                       clang::SourceLocation use) {
  ir::Type lowered = type(written, use);
  if (init != nullptr)
    init = init->IgnoreParens();
  if (init == nullptr || isa<clang::ImplicitValueInitExpr>(init))
    return lowered.isScalar() ? ir::number(lowered, 0) : ir::aggregate(lowered, {});
  if (const auto *wrapper = dyn_cast<clang::FullExpr>(init))
    return constantValue(wrapper->getSubExpr(), written, use);

  std::vector<ir::Expr> elements;
  const auto *list = dyn_cast<clang::InitListExpr>(init);
  if (const auto *text = dyn_cast<clang::StringLiteral>(init);
      text != nullptr && lowered.isArray()) {
    for (size_t i = 0; i < std::min<size_t>(text->getLength(), lowered.length()); ++i)
      elements.push_back(ir::integer(lowered.element(), text->getCodeUnit(i)));
    return ir::aggregate(lowered, std::move(elements));
  }
  if (list != nullptr && list->getNumInits() == 1 &&
      (lowered.isScalar() || list->isStringLiteralInit()))
    return constantValue(list->getInit(0), written, use);
  if (list != nullptr && lowered.isArray() &&
      (!list->hasArrayFiller() || isa<clang::ImplicitValueInitExpr>(list->getArrayFiller()))) {
    for (const clang::Expr *element : list->inits())
      elements.push_back(
          constantValue(element, context.getAsArrayType(written)->getElementType(), use));
    return ir::aggregate(lowered, std::move(elements));
  }
  if (list != nullptr && lowered.isRecord() && !lowered.record().isUnion &&
      list->getNumInits() == lowered.record().fields.size()) {
    for (const clang::FieldDecl *member : written->getAsRecordDecl()->fields())
      if (fieldNumbers.contains(member))
        elements.push_back(constantValue(list->getInit(elements.size()), member->getType(), use));
    return ir::aggregate(lowered, std::move(elements));
  }
  if (ir::Expr folded = lowered.isNumber() ? tryFold(*init) : nullptr)
    return ir::cast(lowered, folded);
  fail(use, "this constant holds more than numbers; put it in 'declare target' without 'const', or "
            "map it");
}

std::string ModuleLowering::symbolOf(const clang::NamedDecl &declaration) {
  if (!mangler->shouldMangleDeclName(&declaration))
    return declaration.getNameAsString();
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&declaration))
    mangler->mangleName({constructor, clang::Ctor_Complete}, out);
  else if (const auto *destructor = dyn_cast<clang::CXXDestructorDecl>(&declaration))
    mangler->mangleName({destructor, clang::Dtor_Complete}, out);
  else
    mangler->mangleName(clang::GlobalDecl(&declaration), out);
  // An `asm` label comes with a mark that only LLVM reads.
  return symbol.substr(symbol.starts_with('\1') ? 1 : 0);
}

ir::Expr ModuleLowering::global(const clang::VarDecl &variable, clang::SourceLocation use) {
  if (auto known = globals.find(variable.getCanonicalDecl()); known != globals.end())
    return ir::use(known->second);
  const clang::VarDecl *definition = &variable;
  const clang::Expr *init = variable.getAnyInitializer(definition);
  clang::QualType written =
      (init != nullptr ? definition : variable.getMostRecentDecl())->getType();
  ir::Variable lowered{.name = variable.getNameAsString(), .type = type(written, use)};

  if (init != nullptr && written.isConstant(context) && !lowered.type.containsPointer() &&
      init->isConstantInitializer(context, false)) {
    lowered.storage = ir::Storage::Constant;
    lowered.value = constantValue(init, written, use);
  } else if (!variable.isStaticLocal() && variable.getTLSKind() == clang::VarDecl::TLS_None &&
             clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(&variable)) {
    lowered.storage = ir::Storage::Mapped;
    lowered.symbol = symbolOf(variable);
  } else {
    fail(use,
         concat("the ", variable.isStaticLocal() ? "static" : "global", " variable '", lowered.name,
                "' is not on the device; pass it as an argument, or declare it at file scope "
                "with '#pragma omp declare target'"));
  }
  return ir::use(globals[variable.getCanonicalDecl()] =
                     std::make_shared<const ir::Variable>(std::move(lowered)));
}

ir::Expr ModuleLowering::stringConstant(const clang::StringLiteral &literal) {
  ir::Var &constant = globals[&literal];
  if (!constant) {
    ir::Expr value = constantValue(&literal, literal.getType(), literal.getExprLoc());
    constant = std::make_shared<const ir::Variable>(
        ir::Variable{"text", value->type, ir::Storage::Constant, value});
  }
  return ir::use(constant);
}

} // namespace aclang::frontend
