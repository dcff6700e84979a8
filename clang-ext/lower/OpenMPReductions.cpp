#include "clang-ext/lower/OpenMPReductions.h"

#include "clang-ext/lower/OpenMPSharing.h"
#include "clang-ext/lower/Sections.h"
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

} // namespace

ReductionItem lowerReduction(BodyLowering &body, const clang::OMPReductionClause &clause,
                             unsigned position) {
  const clang::Expr *item = *(clause.varlist_begin() + position);
  clang::SourceLocation where = item->getExprLoc();
  const clang::VarDecl &variable = variableOfItem(body, rootOf(item));
  ir::Expr whole =
      llvm::isa<clang::OMPCapturedExprDecl>(variable) && !body.bindings.contains(&variable)
          ? body.place(variable.getInit()->IgnoreImpCasts())
          : body.placeOf(variable, where);
  ReductionItem result{.variable = &variable};
  ir::Reduction &reduction = result.reduction;
  std::tie(reduction, result.copy) = reductionOn(body, item, whole, variable.getNameAsString());

  bool isBuiltIn = reduction.target->type.isNumber() &&
                   !elementTypeOf(item, body.context)->isFloat16Type() &&
                   declarationOf(*(clause.reduction_ops().begin() + position)) == nullptr;
  reduction.combine = isBuiltIn
                          ? combineFor(clause.getNameInfo().getName()).value_or(ir::Combine::Custom)
                          : ir::Combine::Custom;
  if (reduction.combine == ir::Combine::Custom)
    addFunctions(body, clause, position, reduction);
  return result;
}

} // namespace aclang::frontend
