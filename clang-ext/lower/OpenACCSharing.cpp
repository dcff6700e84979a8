#include "clang-ext/lower/OpenACCSharing.h"

#include "clang-ext/lower/Sections.h"
#include "ir/Build.h"
#include "ir/Reductions.h"

namespace aclang::frontend {
namespace {

using namespace openacc;
using llvm::dyn_cast;

std::string nameFor(const clang::Expr *item) {
  if (const auto *member = dyn_cast<clang::MemberExpr>(rootOf(item)))
    return member->getMemberDecl()->getNameAsString();
  return arrayOf(item) != nullptr ? arrayOf(item)->getNameAsString() : "copy";
}

ir::Combine combineFor(clang::OpenACCReductionOperator operation) {
  using enum clang::OpenACCReductionOperator;
  static const std::map<clang::OpenACCReductionOperator, ir::Combine> combines = {
      {Addition, ir::Combine::Add},
      {Multiplication, ir::Combine::Mul},
      {Max, ir::Combine::Max},
      {Min, ir::Combine::Min},
      {BitwiseAnd, ir::Combine::BitAnd},
      {BitwiseOr, ir::Combine::BitOr},
      {BitwiseXOr, ir::Combine::BitXor},
      {And, ir::Combine::And},
      {Or, ir::Combine::Or}};
  return combines.at(operation);
}

bool isBuiltIn(ir::Combine combine, clang::QualType type) {
  using enum ir::Combine;
  return type->isIntegralOrEnumerationType() ||
         (type->isRealFloatingType() && !type->isFloat16Type() &&
          !llvm::is_contained({BitAnd, BitOr, BitXor}, combine));
}

/// Writes the functions that reduce a struct or a complex number member by member.
class Memberwise {
public:
  Memberwise(ModuleLowering &unit, const clang::Expr *item, ir::Combine combine)
      : body(unit), item(item), combine(combine) {
    body.location = unit.location(item->getExprLoc());
  }

  std::string addFunction(clang::QualType type, bool initializes) {
    ir::Type pointer = ir::Type::pointer(body.unit.type(type, item->getExprLoc()));
    ir::Function function{
        .name = initializes ? "identity" : "combine",
        .parameters = {ir::makeVariable("result", pointer), ir::makeVariable("other", pointer)},
        .location = body.location};
    function.body = body.collect([&] {
      visit(ir::deref(ir::use(function.parameters[0])),
            initializes ? nullptr : ir::deref(ir::use(function.parameters[1])), type);
    });
    return body.unit.addFunction(std::move(function));
  }

private:
  /// With no `other`, sets the identity.
  void visit(const ir::Expr &result, const ir::Expr &other, clang::QualType type) {
    const clang::RecordDecl *record = type->getAsRecordDecl();
    const auto *derived = llvm::dyn_cast_or_null<clang::CXXRecordDecl>(record);
    if (type->isAnyComplexType() && (combine == ir::Combine::Add || combine == ir::Combine::Mul)) {
      visitComplex(result, other);
    } else if (isBuiltIn(combine, type)) {
      body.emit(ir::Assign{result, other ? ir::combined(combine, result, other)
                                         : ir::identity(combine, result->type)});
    } else if (record != nullptr && !record->isUnion() &&
               (derived == nullptr || derived->getNumBases() == 0) &&
               llvm::none_of(record->fields(), std::mem_fn(&clang::FieldDecl::isBitField))) {
      for (const clang::FieldDecl *field : record->fields())
        visit(body.unit.field(result, *field), other ? body.unit.field(other, *field) : nullptr,
              field->getType());
    } else {
      body.unsupported(item, concat("this reduction on '", type.getAsString(), "'"));
    }
  }

  void visitComplex(const ir::Expr &result, const ir::Expr &other) {
    ir::Expr a = ir::member(result, 0);
    ir::Expr b = ir::member(result, 1);
    std::array parts = {ir::identity(combine, a->type), ir::number(a->type, 0)};
    if (other) {
      ir::Expr c = ir::member(other, 0);
      ir::Expr d = ir::member(other, 1);
      parts = combine == ir::Combine::Add ? std::array{ir::add(a, c), ir::add(b, d)}
                                          : std::array{ir::sub(ir::mul(a, c), ir::mul(b, d)),
                                                       ir::add(ir::mul(a, d), ir::mul(b, c))};
    }
    ir::Expr imaginary = body.save("imaginary", parts[1]);
    body.emit(ir::Block{ir::Assign{a, parts[0]}, ir::Assign{b, imaginary}});
  }

  BodyLowering body;
  const clang::Expr *item;
  ir::Combine combine;
};

/// Null if a copy needs no constructor.
const clang::Expr *elementInitializer(const clang::VarDecl *pattern) {
  const clang::Expr *init = pattern != nullptr ? pattern->getInit() : nullptr;
  const auto *construction =
      init != nullptr ? dyn_cast<clang::CXXConstructExpr>(init->IgnoreImplicit()) : nullptr;
  return construction != nullptr && !construction->getConstructor()->isTrivial() ? init : nullptr;
}

} // namespace

const clang::Expr *PrivateCopies::replacedBy(const clang::Expr *item) const {
  item = item->IgnoreParenImpCasts();
  if (!llvm::isa<clang::ArraySubscriptExpr>(item) || item->getType()->isArrayType())
    return rootOf(item);
  return occurrencesOf(item, bodyOf(construct), body.context).empty() ? rootOf(item) : item;
}

void PrivateCopies::rebind(const clang::Expr *name, const ir::Expr &copy) {
  if (const clang::ValueDecl *variable = nameOf(name))
    body.bindings[variable] = copy;
  else
    for (const clang::Expr *each : occurrencesOf(name, bodyOf(construct), body.context))
      body.standIns[each] = copy;
}

void PrivateCopies::declare(const clang::Expr *item,
                            const std::function<void(const ir::Expr &, const ir::Expr &)> &setUp) {
  item = item->IgnoreParenImpCasts();
  const clang::Expr *name = replacedBy(item);
  clang::SourceLocation where = item->getExprLoc();
  if (name == item) {
    const clang::ValueDecl *variable = nameOf(item);
    ir::Expr copy = body.declareStorage(nameFor(item), item->getType(), where,
                                        variable != nullptr ? variable->getMaxAlignment() / 8 : 0);
    setUp(copy, nullptr);
    rebind(name, copy);
    body.destroyLater(copy, item->getType(), where);
    return;
  }
  ArraySection section = readSection(body, item);
  if (section.element.isDestructedType() != clang::QualType::DK_none)
    body.unsupported(item, "a private section of objects with destructors");
  ir::Type element = body.unit.type(section.element, where);
  ir::Expr pointer = ir::use(ir::makeVariable(nameFor(item), ir::Type::pointer(element)));
  body.emit(ir::Allocate{pointer->variable, section.count});
  setUp(ir::deref(pointer), section.count);
  rebind(name, section.rootAt(body, pointer));
}

void PrivateCopies::declarePrivates(const std::vector<const clang::VarDecl *> &counters) {
  for (const auto *clause : allOf<clang::OpenACCPrivateClause>(construct.clauses()))
    for (auto [item, recipe] : llvm::zip(clause->getVarList(), clause->getInitRecipes())) {
      if (llvm::is_contained(counters, nameOf(item)))
        continue;
      const clang::Expr *init = elementInitializer(recipe.AllocaDecl);
      declare(item, [&](const ir::Expr &copy, const ir::Expr &count) {
        if (init == nullptr)
          return;
        if (!count)
          return body.initialize(copy, init);
        if (init->getType()->isArrayType())
          body.unsupported(item, "a private section of rows of objects with constructors");
        body.emit(ir::Block{ir::forRange("element", ir::int64(0), count, [&](const ir::Expr &at) {
          return body.collect([&] { body.initialize(ir::index(ir::addressOf(copy), at), init); });
        })});
      });
    }
  if (!isLoop(&construct))
    return;
  for (const clang::Stmt *loop : associatedLoops(construct))
    if (const clang::Expr *counter = counterOf(loop);
        counter != nullptr && !llvm::is_contained(counters, nameOf(counter)))
      declare(counter, [](const ir::Expr &, const ir::Expr &) {});
}

void PrivateCopies::declareFirstPrivate(const clang::Expr *item) {
  if (!elementTypeOf(item, body.context).isTriviallyCopyableType(body.context))
    body.unsupported(item, "changing a 'firstprivate' object that cannot be copied bit by bit");
  declare(item, [&](const ir::Expr &copy, const ir::Expr &count) {
    if (!count)
      return body.copy(copy, body.place(item), item->getType());
    ir::Expr source = readSection(body, item).startIn(body, body.place(rootOf(item)));
    body.emit(ir::Block{ir::forRange("element", ir::int64(0), count, [&](const ir::Expr &at) {
      return ir::Block{
          ir::Assign{ir::index(ir::addressOf(copy), at), ir::index(ir::addressOf(source), at)}};
    })});
  });
}

std::vector<ir::Reduction> PrivateCopies::reduce(const std::vector<Reduced> &items) {
  std::vector<ir::Reduction> reductions;
  std::vector<std::pair<const clang::Expr *, ir::Expr>> copies;
  for (const auto &[clause, item] : items) {
    const clang::Expr *name = replacedBy(item);
    ir::Expr whole = body.place(name);
    ir::Reduction reduction{.partial = ir::makeVariable(nameFor(item), whole->type),
                            .target = whole};
    ir::Expr copy = ir::use(reduction.partial);
    if (name == rootOf(item))
      std::tie(reduction, copy) = reductionOn(body, item, whole, nameFor(item));
    if (llvm::any_of(llvm::make_first_range(copies), [&](const clang::Expr *other) {
          return !occurrencesOf(other, name, body.context).empty();
        }))
      body.unsupported(item, "more than one reduction on a variable, or on its sections,");

    reduction.combine = combineFor(clause->getReductionOp());
    clang::QualType element = elementTypeOf(item, body.context);
    if (!isBuiltIn(reduction.combine, element)) {
      Memberwise functions(body.unit, item, std::exchange(reduction.combine, ir::Combine::Custom));
      reduction.initializer = functions.addFunction(element, true);
      reduction.combiner = functions.addFunction(element, false);
    }
    reductions.push_back(std::move(reduction));
    copies.emplace_back(name, copy);
  }
  for (const auto &[name, copy] : copies)
    rebind(name, copy);
  return reductions;
}

} // namespace aclang::frontend
