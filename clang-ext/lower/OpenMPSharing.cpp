#include "clang-ext/lower/OpenMPSharing.h"

#include "ir/Build.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend {
using llvm::dyn_cast;
using llvm::isa;

namespace {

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

} // namespace

DataSharing::DataSharing(BodyLowering &body, const clang::OMPExecutableDirective &directive)
    : body(body), outer(body.bindings) {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPLastprivateClause>()) {
    if (clause->getKind() != clang::OMPC_LASTPRIVATE_unknown)
      body.unit.fail(clause->getBeginLoc(),
                     "'lastprivate(conditional:)' is not supported on a device");
    for (const clang::Expr *item : clause->varlist())
      lastPrivates.push_back(&variableOf(item));
  }
  // On `target` alone the region already has its own copy. The implicit clause is only about that.
  if (directive.getDirectiveKind() != llvm::omp::OMPD_target)
    for (const auto *clause : directive.getClausesOfKind<clang::OMPFirstprivateClause>())
      if (!clause->isImplicit())
        for (const clang::Expr *item : clause->varlist())
          makeFirstPrivate(variableOf(item), item->getExprLoc());
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    for (auto [item, operation] : llvm::zip(clause->varlist(), clause->reduction_ops()))
      addReduction(*clause, item, operation);
  for (const auto *clause : directive.getClausesOfKind<clang::OMPLinearClause>())
    for (const clang::Expr *item : clause->varlist()) {
      const clang::VarDecl &variable = variableOf(item);
      ir::Expr step =
          clause->getStep() != nullptr ? ir::toInt64(body.value(clause->getStep())) : ir::int64(1);
      ir::Expr start = body.save(variable.getNameAsString() + "_start", body.value(item));
      makePrivate(variable, item->getExprLoc());
      linears.push_back({copies[&variable], start, body.save("step", step)});
      lastPrivates.push_back(&variable);
      body.bindings = outer;
    }
  for (const auto *clause : directive.getClausesOfKind<clang::OMPPrivateClause>())
    for (const clang::Expr *item : clause->varlist())
      makePrivate(variableOf(item), item->getExprLoc());
  for (const clang::VarDecl *variable : lastPrivates) {
    // OpenMP 5 maps such a scalar back by itself, but Clang's host code passes it by value.
    ir::Expr outside = original(*variable);
    if (clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()) && outside &&
        outside->variable && outside->variable->storage == ir::Storage::Automatic)
      body.unit.fail(
          directive.getBeginLoc(),
          concat("the last value of '", variable->getNameAsString(),
                 "' would stay on the device; add map(tofrom: ", variable->getNameAsString(), ")"));
    makePrivate(*variable, directive.getBeginLoc());
  }
  for (const auto &[variable, copy] : copies)
    body.bindings[variable] = copy;
}

const clang::VarDecl &DataSharing::variableOf(const clang::Expr *item) const {
  const auto *name = dyn_cast<clang::DeclRefExpr>(item->IgnoreParenImpCasts());
  const auto *variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr || isa<clang::OMPCapturedExprDecl>(variable))
    body.unsupported(item, "this kind of item in a data-sharing clause");
  clang::QualType type = variable->getType().getNonReferenceType();
  if (!type.isTrivialType(body.context) && !type->isVariableArrayType())
    body.unsupported(item, concat("a private copy of '", variable->getNameAsString(),
                                  "', which has a constructor,"));
  return *variable->getCanonicalDecl();
}

ir::Expr DataSharing::original(const clang::VarDecl &variable) const {
  auto found = outer.find(&variable);
  if (found != outer.end())
    return found->second;
  return variable.hasGlobalStorage() && isLastPrivate(variable)
             ? body.unit.global(variable, variable.getLocation())
             : nullptr;
}

void DataSharing::makePrivate(const clang::VarDecl &variable, clang::SourceLocation where) {
  if (!copies.contains(&variable))
    ir::append(privates, body.collect([&] {
      copies[&variable] = body.declareStorage(variable.getNameAsString(),
                                              variable.getType().getNonReferenceType(), where);
    }));
  body.bindings[&variable] = copies[&variable];
}

void DataSharing::makeFirstPrivate(const clang::VarDecl &variable, clang::SourceLocation where) {
  clang::QualType type = variable.getType().getNonReferenceType();
  ir::Expr source = body.placeOf(variable, where);
  // The last iteration may overwrite the original before a late thread has read it.
  if (isLastPrivate(variable)) {
    ir::Expr snapshot = body.declareStorage(variable.getNameAsString() + "_start", type, where);
    body.copy(snapshot, source, type);
    source = snapshot;
  }
  makePrivate(variable, where);
  body.bindings = outer;
  ir::append(privates, body.collect([&] { body.copy(copies[&variable], source, type); }));
}

void DataSharing::addReduction(const clang::OMPReductionClause &clause, const clang::Expr *item,
                               const clang::Expr *operation) {
  std::optional<ir::Combine> combine = combineFor(clause.getNameInfo().getName());
  if (!combine || isa<clang::CallExpr>(operation->IgnoreImplicit()))
    body.unsupported(item, "a user-defined reduction");
  if (clause.getModifier() != clang::OMPC_REDUCTION_unknown &&
      clause.getModifier() != clang::OMPC_REDUCTION_default)
    body.unsupported(item, "a reduction with this modifier");

  item = item->IgnoreParenImpCasts();
  const clang::Expr *base = item;
  const clang::Expr *from = nullptr;
  const auto *section = dyn_cast<clang::ArraySectionExpr>(item);
  if (section != nullptr) {
    base = section->getBase();
    from = section->getLowerBound();
  } else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(item)) {
    base = element->getBase();
    from = element->getIdx();
  }
  const clang::VarDecl &variable = variableOf(base);
  clang::QualType type = variable.getType().getNonReferenceType();
  clang::SourceLocation where = item->getExprLoc();
  ir::Expr whole = body.placeOf(variable, where);
  clang::QualType row = type->isPointerType() ? type->getPointeeType() : type;
  ir::Type scalar = body.unit.type(body.context.getBaseElementType(row), where);
  if (!scalar.isNumber())
    body.unsupported(item, "a reduction on this type");
  if (base == item && !type->isArrayType()) {
    reductions.push_back({*combine, ir::makeVariable(variable.getNameAsString(), scalar), whole});
    copies[&variable] = ir::use(reductions.back().partial);
    return;
  }

  // Everything below counts in scalars.
  auto scalarsIn = [&](clang::QualType of) {
    return ir::times(body.elementCount(of, where),
                     static_cast<int64_t>(body.unit.type(of, where).size() / scalar.size()));
  };
  if (type->isArrayType())
    row = body.context.getAsArrayType(type)->getElementType();
  ir::Expr first =
      body.save("first", from != nullptr ? ir::mul(ir::toInt64(body.value(from)), scalarsIn(row))
                                         : ir::int64(0));
  ir::Expr count = base != item && section == nullptr ? scalarsIn(row) : nullptr;
  if (section != nullptr && section->getLength() != nullptr)
    count = ir::mul(ir::toInt64(body.value(section->getLength())), scalarsIn(row));
  count = body.save("count", count ? count : ir::sub(scalarsIn(type), first));

  ir::Expr start = type->isPointerType() ? whole : ir::addressOf(whole);
  ir::Type flat = ir::Type::pointer(scalar);
  ir::Var partial = ir::makeVariable(variable.getNameAsString(), flat);
  reductions.push_back({*combine, partial, ir::index(ir::cast(flat, start), first), count});
  ir::Expr shifted =
      ir::cast(start->type, ir::advance(ir::use(partial), ir::unary(ir::Op::Neg, first)));
  copies[&variable] = type->isPointerType() ? shifted : ir::deref(shifted);
}

ir::Block DataSharing::startIteration(const ir::Expr &number) const {
  ir::Block code;
  for (const auto &[copy, start, step] : linears) {
    ir::Expr offset = ir::mul(number, step);
    code.emplace_back(
        ir::Assign{copy, start->type.isPointer()
                             ? ir::advance(start, offset)
                             : ir::cast(start->type, ir::add(ir::toInt64(start), offset))});
  }
  return code;
}

ir::Block DataSharing::copyLastValues(const std::vector<const clang::VarDecl *> &counters) {
  return body.collect([&] {
    for (const clang::VarDecl *variable : lastPrivates)
      if (!llvm::is_contained(counters, variable))
        body.copy(original(*variable), copies[variable], variable->getType().getNonReferenceType());
  });
}

} // namespace aclang::frontend
