#include "clang-ext/lower/Sections.h"

#include "ir/Build.h"

namespace aclang::frontend {
namespace {

using llvm::dyn_cast;

/// Null for an item without subscripts.
const clang::Expr *baseOf(const clang::Expr *item) {
  if (const auto *range = dyn_cast<clang::ArraySectionExpr>(item))
    return range->getBase()->IgnoreParenImpCasts();
  const auto *element = dyn_cast<clang::ArraySubscriptExpr>(item);
  return element != nullptr ? element->getBase()->IgnoreParenImpCasts() : nullptr;
}

/// What the subscripts so far have chosen.
struct Selection {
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

  Selection read(const clang::Expr *item) const {
    const clang::Expr *base = baseOf(item);
    if (base == nullptr)
      return {item->getType()};
    Selection chosen = read(base);
    clang::QualType whole = chosen.type;
    if (whole->isPointerType() && baseOf(base) != nullptr)
      body.unsupported(item, "a private copy or a reduction through more than one pointer");
    chosen.type = whole->isPointerType() ? whole->getPointeeType()
                                         : body.context.getAsArrayType(whole)->getElementType();
    const auto *range = dyn_cast<clang::ArraySectionExpr>(item);
    const clang::Expr *lower = range != nullptr
                                   ? range->getLowerBound()
                                   : llvm::cast<clang::ArraySubscriptExpr>(item)->getIdx();
    ir::Expr from = lower != nullptr ? ir::toInt64(body.value(lower)) : ir::int64(0);
    chosen.first = ir::add(chosen.first, ir::mul(from, elementsIn(chosen.type)));
    ir::Expr length = ir::int64(1);
    if (range != nullptr && range->getLength() != nullptr)
      length = ir::toInt64(body.value(range->getLength()));
    else if (range != nullptr)
      length = ir::sub(ir::div(elementsIn(whole), elementsIn(chosen.type)), from);
    // Rows that are only partly selected leave gaps, which an identity passes over unharmed.
    ir::Expr passed = whole->isPointerType()
                          ? ir::int64(0)
                          : ir::mul(ir::plus(chosen.objects, -1),
                                    ir::div(elementsIn(whole), elementsIn(chosen.type)));
    chosen.objects = ir::add(passed, length);
    return chosen;
  }

private:
  BodyLowering &body;
  clang::SourceLocation where;
};

} // namespace

const clang::Expr *rootOf(const clang::Expr *item) {
  item = item->IgnoreParenImpCasts();
  return baseOf(item) != nullptr ? rootOf(baseOf(item)) : item;
}

clang::QualType elementTypeOf(const clang::Expr *item, const clang::ASTContext &context) {
  item = item->IgnoreParenImpCasts();
  if (baseOf(item) == nullptr)
    return context.getBaseElementType(item->getType());
  clang::QualType whole = elementTypeOf(baseOf(item), context);
  return whole->isPointerType() && !baseOf(item)->getType()->isArrayType()
             ? context.getBaseElementType(whole->getPointeeType())
             : whole;
}

ArraySection readSection(BodyLowering &body, const clang::Expr *item) {
  SectionReader reader(body, item->getExprLoc());
  Selection chosen = reader.read(item->IgnoreParenImpCasts());
  return {rootOf(item), rootOf(item)->getType(), body.context.getBaseElementType(chosen.type),
          body.save("first", chosen.first),
          body.save("count", ir::mul(chosen.objects, reader.elementsIn(chosen.type)))};
}

ir::Expr ArraySection::startIn(BodyLowering &body, const ir::Expr &whole) const {
  ir::Type pointer = ir::Type::pointer(body.unit.type(element, root->getExprLoc()));
  return ir::index(ir::cast(pointer, declared->isPointerType() ? whole : ir::addressOf(whole)),
                   first);
}

ir::Expr ArraySection::rootAt(BodyLowering &body, const ir::Expr &pointer) const {
  ir::Type type = body.unit.type(declared, root->getExprLoc());
  ir::Expr shifted = ir::advance(pointer, ir::unary(ir::Op::Neg, first));
  return declared->isPointerType() ? ir::cast(type, shifted)
                                   : ir::deref(ir::cast(ir::Type::pointer(type), shifted));
}

std::pair<ir::Reduction, ir::Expr> reductionOn(BodyLowering &body, const clang::Expr *item,
                                               const ir::Expr &whole, const std::string &name) {
  ArraySection section = readSection(body, item);
  if (section.element.isDestructedType() != clang::QualType::DK_none)
    body.unsupported(item, "a reduction on a type with a destructor");
  ir::Type type = body.unit.type(section.element, item->getExprLoc());
  if (section.root == item->IgnoreParenImpCasts() && !section.declared->isArrayType()) {
    ir::Var partial = ir::makeVariable(name, type);
    return {{.partial = partial, .target = whole}, ir::use(partial)};
  }
  ir::Var partial = ir::makeVariable(name, ir::Type::pointer(type));
  return {{.partial = partial, .target = section.startIn(body, whole), .count = section.count},
          section.rootAt(body, ir::use(partial))};
}

} // namespace aclang::frontend
