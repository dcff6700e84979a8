// A compute construct as a region, with the parameters that the host's call passes.
#include "clang-ext/lower/OpenACC.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/hmpp/Codelets.h"
#include "clang-ext/lower/OpenACCSharing.h"
#include "clang-ext/openacc/Aliases.h"
#include "clang-ext/openacc/Loops.h"
#include "clang-ext/openacc/Scops.h"
#include "ir/Build.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/FlowGraph.h"

#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {
namespace {

using namespace openacc;
using image::acc::Tag;

/// The passes take a scalar that is set by name to be reached by its name alone.
bool needsAddress(ModuleLowering &unit, const Capture &capture, const Construct &compute) {
  if (capture.kind != Tag::Mapped || computeKindOf(&compute) != Compute::Kernels ||
      !capture.expr->getType()->isScalarType() ||
      usesOf(&compute, unit.context).of(capture.variable).store == nullptr)
    return false;
  // Iterations that set it, and are said to be independent, mean a copy each or a reduction.
  bool isSetByEach = false;
  ast::walk(&compute, [&](const clang::Stmt &part) {
    isSetByEach |=
        isLoop(&part) &&
        modeOf(llvm::cast<Construct>(part), Compute::Kernels, unit.context) == Mode::Independent &&
        usesOf(&part, unit.context).of(capture.variable).store != nullptr;
  });
  return !isSetByEach && mayHaveAlias(*capture.variable, compute, [&] {
    if (!unit.pointedTo)
      unit.pointedTo = findPointedTo(*unit.context.getTranslationUnitDecl());
    return unit.pointedTo->contains(capture.variable);
  });
}

ir::Var bindCapture(BodyLowering &body, const Capture &capture, const Construct &compute) {
  if (capture.array != nullptr) {
    ir::Var length = ir::makeVariable(capture.name, ir::Type::int64());
    body.arrayLengths[capture.array->getSizeExpr()] = ir::use(length);
    return length;
  }
  if (capture.variable == nullptr) {
    body.thisPointer = ir::use(ir::makeVariable(capture.name, body.typeOf(capture.expr)));
    return body.thisPointer->variable;
  }
  bool isSection = nameOf(capture.expr) == nullptr;
  clang::QualType written = isSection ? capture.variable->getType().getNonReferenceType()
                                      : capture.expr->IgnoreParenImpCasts()->getType();
  ir::Type type = body.unit.type(written, capture.expr->getExprLoc());
  ir::Expr &binding = body.bindings[capture.variable];
  if (written->isVariableArrayType() || needsAddress(body.unit, capture, compute)) {
    ir::Var pointer = ir::makeVariable(capture.name, ir::Type::pointer(type));
    binding = ir::deref(ir::use(pointer));
    return pointer;
  }
  bool isInMemory = (capture.kind == Tag::Mapped || capture.kind == Tag::Copied) && !isSection;
  binding = ir::use(ir::makeVariable(capture.name, type,
                                     isInMemory ? ir::Storage::Mapped : ir::Storage::Automatic));
  return binding->variable;
}

/// What the loops that stand in no parallel one ask of the gangs.
struct GangNeeds {
  bool sharesLoop = false;
  /// Such a loop runs once only if there is one gang. Analysis may still spread it.
  bool hasAutomaticLoop = false;
  /// Where an iteration runs is part of the program.
  bool placesIterations = false;
  bool repeatsCode = false;

  void add(const clang::Stmt *stmt, const clang::ASTContext &context) {
    const auto *loop = isLoop(stmt) ? llvm::cast<Construct>(stmt) : nullptr;
    Mode mode = loop != nullptr ? modeOf(*loop, Compute::Parallel, context) : Mode::Sequential;
    if (mode == Mode::Sequential) {
      repeatsCode |= !llvm::isa<clang::CompoundStmt, clang::NullStmt>(stmt);
      ast::forEachChild(const_cast<clang::Stmt &>(*stmt),
                        [&](clang::Stmt *&child) { add(child, context); });
      return;
    }
    hasAutomaticLoop |= mode == Mode::Automatic && suitsGangs(*loop);
    sharesLoop |= suitsGangs(*loop);
    repeatsCode |= !suitsGangs(*loop);
    for (const auto *gang : allOf<clang::OpenACCGangClause>(loop->clauses()))
      placesIterations |= gang->hasExprOfKind(clang::OpenACCGangKind::Static);
  }
};

/// Null where the program cannot tell.
ir::Expr countGangs(BodyLowering &body, const Construct &parallel) {
  GangNeeds needs;
  needs.add(isLoop(&parallel) ? &parallel : bodyOf(parallel), body.context);
  const auto *given = firstOf<clang::OpenACCNumGangsClause>(parallel.clauses());
  if (needs.hasAutomaticLoop)
    return ir::int64(1);
  if (given == nullptr)
    return needs.sharesLoop || usesGangs(&parallel) ? nullptr : ir::int64(1);
  bool isOne = llvm::all_of(given->getIntExprs(), [&](const clang::Expr *count) {
    return ir::isConstant(body.unit.tryFold(*count), 1);
  });
  if (!isOne && !needs.repeatsCode && !needs.placesIterations)
    return nullptr;
  ir::Expr count = ir::int64(1);
  for (const clang::Expr *dimension : given->getIntExprs())
    count = ir::mul(count, ir::toInt64(body.value(dimension)));
  return body.save("gangs", ir::maximum(count, ir::int64(1)));
}

/// Most of the scalars that a region changes are temporaries, which the host has left unset.
void dropUnreadStarts(ir::Block &starts, const ir::Block &code) {
  ir::Block whole = {ir::While{ir::boolean(true), code}};
  ir::FlowGraph flow(whole);
  ir::VarSet reachable = ir::effectsOf(code).addressTaken;
  std::erase_if(starts, [&](const ir::Stmt &stmt) {
    ir::Var copy = stmt.is<ir::Assign>() ? ir::definitionIn(stmt).first : nullptr;
    return copy && copy->type.isScalar() && !reachable.contains(copy) &&
           !flow.readsBeforeWriting(whole.front(), copy);
  });
}

void lowerCompute(BodyLowering &body, const Construct &compute,
                  const std::vector<Capture> &captures) {
  auto scope = body.enclosing.openACC =
      std::make_shared<OpenACCScope>(OpenACCScope{.compute = computeKindOf(&compute)});
  bool isParallel = scope->offersGangs = scope->compute == Compute::Parallel;
  ir::Fork gangs{.level = ir::Level::Teams,
                 .count = isParallel ? countGangs(body, compute) : ir::int64(1)};
  scope->hasOneGang = isParallel && ir::isConstant(gangs.count, 1);

  PrivateCopies copies(body, compute);
  if (isParallel && !isLoop(&compute)) {
    for (const auto *clause : allOf<clang::OpenACCReductionClause>(compute.clauses()))
      for (const clang::Expr *item : clause->getVarList())
        scope->reductions.push_back({clause, item});
    gangs.reductions = copies.reduce(scope->reductions);
  }
  gangs.body = body.collect([&] {
    for (const Capture &capture : captures)
      if (capture.isChangedPrivately &&
          (capture.kind != Tag::Copied || !ir::isConstant(gangs.count, 1)))
        copies.declareFirstPrivate(capture.expr);
  });
  ir::Block code = body.collect([&] {
    body.scope(&compute, [&] {
      if (isLoop(&compute))
        return lowerLoopDirective(body, compute);
      copies.declarePrivates();
      body.statement(bodyOf(compute));
    });
  });
  dropUnreadStarts(gangs.body, code);
  ir::append(gangs.body, std::move(code));
  if (isParallel)
    body.emit(std::move(gangs));
  else
    body.emit(std::move(gangs.body));
}

} // namespace

ir::Region lowerComputeRegion(BodyLowering &body, const Construct &compute,
                              const std::vector<Capture> &captures) {
  ir::Region region{.location = body.unit.location(compute.getBeginLoc()), .isOpenACC = true};
  region.isScop = isScop(compute, body.context);
  region.isCodelet = hmpp::isHmpp(compute, body.context);
  if (auto obstacle = region.isScop ? obstacleToScop(compute, body.context) : std::nullopt)
    body.unit.fail(compute.getBeginLoc(), *obstacle);
  // What a scop's functions use cannot be declared for the device, so they reach the host's.
  llvm::SaveAndRestore reach(body.unit.sharesHostMemory,
                             body.unit.sharesHostMemory || region.isScop);
  body.location = region.location;
  for (const Capture &capture : captures)
    region.parameters.push_back(bindCapture(body, capture, compute));
  region.body = body.collect([&] { lowerCompute(body, compute, captures); });
  return region;
}

} // namespace aclang::frontend
