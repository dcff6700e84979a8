#include "clang-ext/lower/OpenMPReductions.h"

#include "clang-ext/lower/OpenMPSharing.h"
#include "ir/Build.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/OpenMPClause.h>

namespace aclang::frontend {
namespace {

using llvm::dyn_cast;

std::optional<ir::Combine> combineFor(const clang::DeclarationName &name) {
  static const std::map<std::string, ir::Combine> combines = {
      {"operator+", ir::Combine::Add},   {"operator-", ir::Combine::Add},
      {"operator*", ir::Combine::Mul},   {"operator&", ir::Combine::BitAnd},
      {"operator|", ir::Combine::BitOr}, {"operator^", ir::Combine::BitXor},
      {"operator&&", ir::Combine::And},  {"operator||", ir::Combine::Or},
      {"min", ir::Combine::Min},         {"max", ir::Combine::Max},
  };
  auto found = combines.find(name.getAsString());
  return found == combines.end() ? std::nullopt : std::optional(found->second);
}

/// Clang spells a user-defined reduction as a call to a placeholder.
const clang::OMPDeclareReductionDecl *declarationOf(const clang::Expr *operation) {
  const auto *call = dyn_cast<clang::CallExpr>(operation->IgnoreImplicit());
  const auto *callee =
      call != nullptr ? dyn_cast<clang::OpaqueValueExpr>(call->getCallee()) : nullptr;
  const auto *name = callee != nullptr
                         ? dyn_cast<clang::DeclRefExpr>(callee->getSourceExpr()->IgnoreImpCasts())
                         : nullptr;
  return name != nullptr ? dyn_cast<clang::OMPDeclareReductionDecl>(name->getDecl()) : nullptr;
}

/// A function of two pointers, for which the two placeholders stand inside `fill`.
std::string
addPairFunction(BodyLowering &outer, const char *name, const ir::Type &type,
                std::array<const clang::Expr *, 2> placeholders,
                const std::function<void(BodyLowering &, const ir::Expr &first)> &fill) {
  BodyLowering body(outer.unit);
  ir::Function function{.name = name, .location = body.location = outer.location};
  for (const clang::Expr *placeholder : placeholders) {
    function.parameters.push_back(ir::makeVariable("operand", ir::Type::pointer(type)));
    if (placeholder != nullptr)
      body.bindings[&variableOfItem(body, placeholder)] =
          ir::deref(ir::use(function.parameters.back()));
  }
  function.body =
      body.collect([&] { fill(body, ir::deref(ir::use(function.parameters.front()))); });
  return outer.unit.addFunction(std::move(function));
}

void addFunctions(BodyLowering &outer, const clang::OMPReductionClause &clause, unsigned position,
                  ir::Reduction &reduction) {
  auto at = [&](const auto &list) -> const clang::Expr * { return *(list.begin() + position); };
  const clang::Expr *operation = at(clause.reduction_ops());
  const clang::OMPDeclareReductionDecl *own = declarationOf(operation);
  const ir::Type &type = reduction.target->type;
  reduction.combiner =
      addPairFunction(outer, "combine", type,
                      {own != nullptr ? own->getCombinerOut() : at(clause.lhs_exprs()),
                       own != nullptr ? own->getCombinerIn() : at(clause.rhs_exprs())},
                      [&](BodyLowering &body, const ir::Expr &) {
                        body.discard(own != nullptr ? own->getCombiner() : operation);
                      });

  bool hasInitializer = own != nullptr && own->getInitializer() != nullptr;
  reduction.initializer = addPairFunction(
      outer, "identity", type,
      {hasInitializer ? own->getInitPriv() : nullptr,
       hasInitializer ? own->getInitOrig() : nullptr},
      [&](BodyLowering &body, const ir::Expr &partial) {
        const clang::VarDecl &pattern =
            variableOfItem(body, hasInitializer ? own->getInitPriv() : at(clause.rhs_exprs()));
        // With no initializer, a partial result starts as a static variable would.
        if (!hasInitializer)
          body.initialize(partial, nullptr);
        if (pattern.hasInit())
          body.initialize(partial, pattern.getInit());
        if (hasInitializer && own->getInitializerKind() == clang::OMPDeclareReductionInitKind::Call)
          body.discard(own->getInitializer());
      });
}

/// A contiguous part of an array, counted in its innermost elements.
struct Section {
  const clang::VarDecl *variable = nullptr;
  /// Of what the next subscript would apply to.
  clang::QualType type;
  ir::Expr first = ir::int64(0);
  /// How many objects of that type are selected.
  ir::Expr objects = ir::int64(1);
};

class SectionReader {
public:
  SectionReader(BodyLowering &body, clang::SourceLocation where) : body(body), where(where) {}

  ir::Expr elementsIn(clang::QualType type) const {
    uint64_t each = body.unit.type(body.context.getBaseElementType(type), where).size();
    return ir::times(body.elementCount(type, where),
                     static_cast<int64_t>(body.unit.type(type, where).size() / each));
  }

  Section read(const clang::Expr *item) const {
    item = item->IgnoreParenImpCasts();
    const auto *range = dyn_cast<clang::ArraySectionExpr>(item);
    const auto *element = dyn_cast<clang::ArraySubscriptExpr>(item);
    if (range == nullptr && element == nullptr) {
      const clang::VarDecl &variable = variableOfItem(body, item);
      return {&variable, variable.getType().getNonReferenceType()};
    }
    const clang::Expr *base = range != nullptr ? range->getBase() : element->getBase();
    Section section = read(base);
    clang::QualType whole = section.type;
    if (whole->isPointerType() && !llvm::isa<clang::DeclRefExpr>(base->IgnoreParenImpCasts()))
      body.unsupported(item, "a reduction through more than one pointer");
    section.type = whole->isPointerType() ? whole->getPointeeType()
                                          : body.context.getAsArrayType(whole)->getElementType();
    const clang::Expr *lower = range != nullptr ? range->getLowerBound() : element->getIdx();
    ir::Expr from = lower != nullptr ? ir::toInt64(body.value(lower)) : ir::int64(0);
    section.first = ir::add(section.first, ir::mul(from, elementsIn(section.type)));
    ir::Expr length = ir::int64(1);
    if (range != nullptr && range->getLength() != nullptr)
      length = ir::toInt64(body.value(range->getLength()));
    else if (range != nullptr)
      length = ir::sub(ir::div(elementsIn(whole), elementsIn(section.type)), from);
    // Rows that are only partly selected leave gaps, which the identity passes over unharmed.
    ir::Expr passed = whole->isPointerType()
                          ? ir::int64(0)
                          : ir::mul(ir::plus(section.objects, -1),
                                    ir::div(elementsIn(whole), elementsIn(section.type)));
    section.objects = ir::add(passed, length);
    return section;
  }

private:
  BodyLowering &body;
  clang::SourceLocation where;
};

} // namespace

ReductionItem lowerReduction(BodyLowering &body, const clang::OMPReductionClause &clause,
                             unsigned position) {
  const clang::Expr *item = *(clause.varlist_begin() + position);
  clang::SourceLocation where = item->getExprLoc();
  SectionReader reader(body, where);
  Section section = reader.read(item);
  const clang::VarDecl &variable = *section.variable;
  clang::QualType element = body.context.getBaseElementType(section.type);
  ir::Type type = body.unit.type(element, where);
  if (element.isDestructedType() != clang::QualType::DK_none)
    body.unsupported(item, "a reduction on a type with a destructor");

  ir::Expr whole =
      llvm::isa<clang::OMPCapturedExprDecl>(variable) && !body.bindings.contains(&variable)
          ? body.place(variable.getInit()->IgnoreImpCasts())
          : body.placeOf(variable, where);
  ReductionItem result{.variable = &variable};
  ir::Reduction &reduction = result.reduction;
  if (llvm::isa<clang::DeclRefExpr>(item->IgnoreParenImpCasts()) && !section.type->isArrayType()) {
    reduction.partial = ir::makeVariable(variable.getNameAsString(), type);
    reduction.target = whole;
    result.copy = ir::use(reduction.partial);
  } else {
    clang::QualType declared = variable.getType().getNonReferenceType();
    ir::Expr start = declared->isPointerType() ? ir::cast(body.unit.type(declared, where), whole)
                                               : ir::addressOf(whole);
    ir::Expr first = body.save("first", section.first);
    reduction.partial = ir::makeVariable(variable.getNameAsString(), ir::Type::pointer(type));
    reduction.target = ir::index(ir::cast(reduction.partial->type, start), first);
    reduction.count = body.save("count", ir::mul(section.objects, reader.elementsIn(section.type)));
    ir::Expr shifted = ir::cast(
        start->type, ir::advance(ir::use(reduction.partial), ir::unary(ir::Op::Neg, first)));
    result.copy = declared->isPointerType() ? shifted : ir::deref(shifted);
  }

  bool isBuiltIn = type.isNumber() && !element->isFloat16Type() &&
                   declarationOf(*(clause.reduction_ops().begin() + position)) == nullptr;
  reduction.combine = isBuiltIn
                          ? combineFor(clause.getNameInfo().getName()).value_or(ir::Combine::Custom)
                          : ir::Combine::Custom;
  if (reduction.combine == ir::Combine::Custom)
    addFunctions(body, clause, position, reduction);
  return result;
}

} // namespace aclang::frontend
