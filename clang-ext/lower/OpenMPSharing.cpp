#include "clang-ext/lower/OpenMPSharing.h"

#include "clang-ext/lower/OpenMPReductions.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend {

using llvm::dyn_cast;

namespace {

clang::QualType typeOf(const clang::VarDecl &variable) {
  return variable.getType().getNonReferenceType();
}

/// The element of an array of any rank that matches `like`, by its number in the whole.
ir::Expr elementLike(const ir::Expr &like, const ir::Expr &whole, const ir::Expr &number) {
  return ir::index(ir::cast(ir::Type::pointer(like->type), ir::addressOf(whole)), number);
}

} // namespace

const clang::VarDecl &variableOfItem(BodyLowering &body, const clang::Expr *item) {
  const auto *name = dyn_cast<clang::DeclRefExpr>(item->IgnoreParenImpCasts());
  const auto *variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr)
    body.unsupported(item, "this kind of item in a data-sharing clause");
  return *variable->getCanonicalDecl();
}

DataSharing::DataSharing(BodyLowering &body, const clang::OMPExecutableDirective &directive)
    : body(body), directive(directive), outer(body.bindings) {
  readLastPrivates();
  readFirstPrivates();
  for (const auto *clause : directive.getClausesOfKind<clang::OMPReductionClause>())
    for (unsigned position = 0; position < clause->varlist_size(); ++position) {
      ReductionItem item = lowerReduction(body, *clause, position);
      reductions.push_back(std::move(item.reduction));
      copies[item.variable] = item.copy;
    }
  readLinears();
  readAllocators();
  for (const auto *clause : directive.getClausesOfKind<clang::OMPPrivateClause>())
    for (auto [item, pattern] : llvm::zip(clause->varlist(), clause->private_copies()))
      makePrivate(variableOfItem(body, item), item->getExprLoc(), pattern);
  for (const auto *clause : directive.getClausesOfKind<clang::OMPLastprivateClause>())
    for (auto [item, pattern] : llvm::zip(clause->varlist(), clause->private_copies()))
      makePrivate(variableOfItem(body, item), item->getExprLoc(), pattern);

  // OpenMP 5 maps such a scalar back by itself. Clang's host code does so only for a `map` clause.
  if (clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    for (const clang::VarDecl *variable : llvm::make_first_range(lastPrivates))
      if (ir::Expr outside = original(*variable);
          outside && outside->variable && outside->variable->storage == ir::Storage::Automatic)
        body.unit.fail(directive.getBeginLoc(),
                       concat("the last value of '", variable->getNameAsString(),
                              "' would stay on the device; ",
                              llvm::isa<clang::OMPCapturedExprDecl>(variable)
                                  ? "use a local variable in place of the member"
                                  : concat("add map(tofrom: ", variable->getNameAsString(), ")")));
  for (const auto &[variable, copy] : copies)
    body.bindings[variable] = copy;
}

void DataSharing::readLastPrivates() {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPLastprivateClause>())
    for (auto [item, assignment, target, source] :
         llvm::zip(clause->varlist(), clause->assignment_ops(), clause->destination_exprs(),
                   clause->source_exprs())) {
      const clang::VarDecl &variable = variableOfItem(body, item);
      lastPrivates.emplace_back(&variable, CopyOut{assignment, target, source});
      if (clause->getKind() != clang::OMPC_LASTPRIVATE_conditional)
        continue;
      ir::Expr latest = ir::use(ir::makeVariable("latest", ir::Type::int64()));
      conditionals.push_back({&variable, latest});
      bool startsThreads = clang::isOpenMPParallelDirective(directive.getDirectiveKind());
      if (startsThreads || !clang::isOpenMPWorksharingDirective(directive.getDirectiveKind())) {
        body.emit(ir::Decl{latest->variable, ir::int64(0)});
        continue;
      }
      if (body.enclosing.sharedByThreads == nullptr)
        body.unsupported(item,
                         "'lastprivate(conditional:)' outside its 'parallel' construct's function");
      body.enclosing.sharedByThreads->emplace_back(ir::Decl{latest->variable});
      body.emit(
          ir::Block{ir::Barrier{}, ir::Single{{ir::Assign{latest, ir::int64(0)}}}, ir::Barrier{}});
    }
}

void DataSharing::readFirstPrivates() {
  // On `target` the region already has its own copy. An implicit clause there is only about that.
  const auto *byDefault = directive.getSingleClause<clang::OMPDefaultClause>();
  bool skipsImplicit =
      clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()) &&
      (byDefault == nullptr || byDefault->getDefaultKind() != llvm::omp::OMP_DEFAULT_firstprivate);
  if (directive.getDirectiveKind() == llvm::omp::OMPD_target)
    return;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPFirstprivateClause>())
    for (auto [item, pattern, placeholder] :
         llvm::zip(clause->varlist(), clause->private_copies(), clause->inits())) {
      if (clause->isImplicit() && skipsImplicit)
        break;
      const clang::VarDecl &variable = variableOfItem(body, item);
      // Clang's own record of a task reduction, which is not needed here.
      if (variable.getName() == ".task_red.")
        continue;
      clang::QualType type = typeOf(variable);
      clang::SourceLocation where = item->getExprLoc();
      ir::Expr source = body.placeOf(variable, where);
      // The last iteration may overwrite the original before a late thread has read it.
      if (isLastPrivate(variable)) {
        ir::Expr snapshot = body.declareStorage(variable.getNameAsString() + "_start", type, where);
        body.copy(snapshot, source, type);
        source = snapshot;
      }
      firstPrivates.emplace_back(&variable, [=, this](const ir::Expr &copy) {
        if (body.context.getBaseElementType(type).isTriviallyCopyableType(body.context))
          return body.copy(copy, source, type);
        body.forEachObject(copy, type, [&](const ir::Expr &element, const ir::Expr &number) {
          body.bindings[&variableOfItem(body, placeholder)] = elementLike(element, source, number);
          body.initialize(element, variableOfItem(body, pattern).getInit());
        });
      });
      declareCopy(variable, where, firstPrivates.back().second);
    }
}

void DataSharing::readLinears() {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPLinearClause>())
    for (const clang::Expr *item : clause->varlist()) {
      const clang::VarDecl &variable = variableOfItem(body, item);
      ir::Expr step =
          clause->getStep() != nullptr ? ir::toInt64(body.value(clause->getStep())) : ir::int64(1);
      ir::Expr start = body.save(variable.getNameAsString() + "_start", body.value(item));
      declareCopy(variable, item->getExprLoc(), [](const ir::Expr &) {});
      linears.push_back({copies[&variable], start, body.save("step", step)});
      lastPrivates.emplace_back(&variable, CopyOut{});
    }
}

void DataSharing::readAllocators() {
  for (const auto *clause : directive.getClausesOfKind<clang::OMPUsesAllocatorsClause>())
    for (unsigned i = 0; i < clause->getNumberOfAllocators(); ++i) {
      clang::OMPUsesAllocatorsClause::Data data = clause->getAllocatorData(i);
      if (data.AllocatorTraits == nullptr)
        continue;
      ir::Expr traits = body.place(data.AllocatorTraits->IgnoreParenImpCasts());
      declareCopy(variableOfItem(body, data.Allocator), data.LParenLoc, [&](const ir::Expr &copy) {
        ir::Expr count = ir::int64(static_cast<int64_t>(traits->type.length()));
        ir::Expr handle =
            body.invoke("omp_init_allocator", {ir::int64(0), count, ir::addressOf(traits)});
        body.emit(ir::Assign{copy, ir::cast(copy->type, handle)});
      });
    }
}

ir::Expr DataSharing::original(const clang::VarDecl &variable) const {
  auto found = outer.find(&variable);
  if (found != outer.end())
    return found->second;
  if (!isLastPrivate(variable))
    return nullptr;
  if (llvm::isa<clang::OMPCapturedExprDecl>(variable))
    return body.place(variable.getInit()->IgnoreImpCasts());
  return variable.hasGlobalStorage() ? body.unit.global(variable, variable.getLocation()) : nullptr;
}

void DataSharing::declareCopy(const clang::VarDecl &variable, clang::SourceLocation where,
                              const std::function<void(const ir::Expr &)> &setUp) {
  if (copies.contains(&variable))
    return;
  clang::QualType type = typeOf(variable);
  uint64_t alignment = variable.getMaxAlignment() / 8;
  for (const auto *clause : directive.getClausesOfKind<clang::OMPAllocateClause>())
    if (clause->getAlignment() != nullptr)
      alignment = std::max(
          alignment, clause->getAlignment()->EvaluateKnownConstInt(body.context).getZExtValue());
  ir::Expr copy;
  ir::append(type.isDestructedType() != clang::QualType::DK_none ? objects : privates,
             body.collect([&] {
               copy = body.declareStorage(variable.getNameAsString(), type, where, alignment);
               setUp(copy);
             }));
  ir::prepend(destructors, body.collect([&] { body.destroy(copy, type, where); }));
  copies[&variable] = copy;
}

void DataSharing::makePrivate(const clang::VarDecl &variable, clang::SourceLocation where,
                              const clang::Expr *pattern) {
  declareCopy(variable, where, [&](const ir::Expr &copy) {
    if (const clang::Expr *init =
            pattern != nullptr ? variableOfItem(body, pattern).getInit() : nullptr)
      body.initialize(copy, init);
  });
  body.bindings[&variable] = copies[&variable];
}

bool DataSharing::changesFirstPrivate(const ir::Block &code) const {
  ir::Effects effects = ir::effectsOf(code);
  return llvm::any_of(llvm::make_first_range(firstPrivates), [&](const clang::VarDecl *variable) {
    const ir::Var &copy = copies.at(variable)->variable;
    return !copy || effects.mayChange(copy);
  });
}

ir::Block DataSharing::restartFirstPrivates() const {
  return body.collect([&] {
    for (const auto &[variable, setUp] : firstPrivates) {
      body.destroy(copies.at(variable), typeOf(*variable), directive.getBeginLoc());
      setUp(copies.at(variable));
    }
  });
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
    for (const auto &[variable, how] : lastPrivates) {
      if (llvm::is_contained(counters, variable) ||
          std::ranges::find(conditionals, variable, &Conditional::variable) != conditionals.end())
        continue;
      clang::QualType type = typeOf(*variable);
      ir::Expr target = original(*variable);
      if (!body.context.getBaseElementType(type)->isRecordType()) {
        body.copy(target, copies[variable], type);
        continue;
      }
      body.forEachObject(
          copies[variable], type, [&](const ir::Expr &element, const ir::Expr &number) {
            body.bindings[&variableOfItem(body, how.source)] = element;
            body.bindings[&variableOfItem(body, how.target)] = elementLike(element, target, number);
            body.discard(how.assignment);
          });
    }
  });
}

void DataSharing::trackConditionals(ir::Block &iteration, const ir::Expr &number) const {
  for (const auto &[variable, latest] : conditionals) {
    const ir::Expr &copy = copies.at(variable);
    if (ir::effectsOf(iteration).addressTaken.contains(copy->variable))
      body.unit.fail(directive.getBeginLoc(),
                     concat("'", variable->getNameAsString(), "' is 'lastprivate(conditional:)', ",
                            "so it must be assigned by name, and not through its address"));
    ir::Stmt publish =
        ir::Critical{{ir::If{ir::le(latest, number),
                             {ir::Assign{latest, number}, ir::Assign{original(*variable), copy}}}}};
    ir::walk(iteration, [](ir::Stmt &stmt) {
      if (auto *loop = stmt.as<ir::While>())
        ir::appendToIteration(loop->body, std::exchange(loop->step, {}));
    });
    ir::expandEach(iteration, [&](ir::Stmt stmt, ir::Block &out) {
      bool assigns = llvm::any_of(ir::targetsOf(stmt), [&](const ir::Expr &target) {
        return ir::owningVariable(target) == copy->variable;
      });
      out.push_back(std::move(stmt));
      if (assigns)
        out.push_back(publish);
    });
  }
}

} // namespace aclang::frontend
