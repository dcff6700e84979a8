#include "clang-ext/openacc/Captures.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/Aliases.h"
#include "clang-ext/openacc/Declarations.h"
#include "clang-ext/openacc/Scops.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Analysis/Analyses/LiveVariables.h>
#include <clang/Analysis/AnalysisDeclContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

namespace aclang::frontend::openacc {

using image::acc::Tag;
using llvm::dyn_cast;
using llvm::isa;

namespace {

/// A data clause that a compute construct can see.
struct Listing {
  const clang::OpenACCClause *clause = nullptr;
  const clang::Expr *item = nullptr;
  bool isGlobal = false;
};

/// The variables that the directive may assign without changing the originals.
std::set<const clang::ValueDecl *> privatizedBy(const clang::Stmt &stmt) {
  std::set<const clang::ValueDecl *> variables;
  if (Compute kind = computeKindOf(&stmt); kind == Compute::Parallel || kind == Compute::Serial ||
                                           isa<clang::OMPExecutableDirective>(stmt))
    ast::walk(&stmt, [&](const clang::Stmt &part) {
      if (const auto *name = dyn_cast<clang::DeclRefExpr>(&part))
        variables.insert(nameOf(name));
    });
  if (!isLoop(&stmt))
    return variables;
  const auto &loop = llvm::cast<Construct>(stmt);
  for (const auto *clause : allOf<clang::OpenACCPrivateClause>(loop.clauses()))
    for (const clang::Expr *item : clause->getVarList())
      variables.insert(arrayOf(item));
  for (const clang::Stmt *each : associatedLoops(loop))
    if (const clang::Expr *counter = counterOf(each))
      variables.insert(nameOf(counter));
  return variables;
}

class CaptureFinder {
public:
  explicit CaptureFinder(const clang::FunctionDecl &definition)
      : context(definition.getASTContext()), inFunction(usesOfFunction(definition)),
        analysis(nullptr, &definition) {
    analysis.getCFGBuildOptions().setAllAlwaysAdd();
    analysis.getCFGBuildOptions().AddEHEdges = true;
    ast::walk(definition.getBody(), [&](const clang::Stmt &stmt) {
      for (const clang::ValueDecl *variable : privatizedBy(stmt))
        privatizers.emplace(variable, &stmt);
    });
    for (const DeclaredGlobal &global : findDeclaredGlobals(context))
      if (isBefore(global.clause->getBeginLoc(), definition.getBody()->getBeginLoc()))
        visible[global.variable] = {global.clause, global.item, true};
    search(*definition.getBody());
  }

  std::map<const Construct *, RegionCaptures> found;

private:
  bool isBefore(clang::SourceLocation a, clang::SourceLocation b) const {
    return context.getSourceManager().isBeforeInTranslationUnit(a, b);
  }

  void see(Clauses clauses) {
    for (const clang::OpenACCClause *clause : clauses) {
      if (const auto *rule = dyn_cast<clang::OpenACCDefaultClause>(clause))
        defaultsToPresent =
            rule->getDefaultClauseKind() == clang::OpenACCDefaultClauseKind::Present;
      if (isa<clang::OpenACCPrivateClause, clang::OpenACCFirstPrivateClause,
              clang::OpenACCReductionClause, clang::OpenACCAttachClause>(clause))
        continue;
      for (const clang::Expr *item : itemsOf(*clause))
        if (const clang::ValueDecl *variable = arrayOf(item))
          visible[variable] = {clause, item, visible[variable].isGlobal};
    }
  }

  void search(const clang::Stmt &stmt) {
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&stmt))
      for (const clang::Decl *declaration : declarations->decls())
        if (const auto *directive = dyn_cast<clang::OpenACCDeclareDecl>(declaration))
          see(directive->clauses());
    auto searchInside = [&] {
      ast::forEachChild(const_cast<clang::Stmt &>(stmt),
                        [&](clang::Stmt *&child) { search(*child); });
    };
    bool isCompute = computeKindOf(&stmt) != Compute::None;
    if (!isCompute && !isa<clang::OpenACCDataConstruct, clang::CompoundStmt>(stmt))
      return searchInside();
    llvm::SaveAndRestore outerClauses(visible);
    llvm::SaveAndRestore outerDefault(defaultsToPresent);
    if (const auto *construct = dyn_cast<Construct>(&stmt))
      see(construct->clauses());
    if (isCompute)
      describe(llvm::cast<Construct>(stmt));
    else
      searchInside();
  }

  /// The items whose reductions reach the host.
  std::vector<const clang::Expr *> reducedBy(const Construct &compute) const {
    std::vector<const clang::Expr *> reduced;
    for (const auto *clause : allOf<clang::OpenACCReductionClause>(compute.clauses()))
      llvm::append_range(reduced, clause->getVarList());
    for (const Construct *loop : outermostLoopsIn(isLoop(&compute) ? &compute : bodyOf(compute)))
      for (const Reduced &each : reductionsOf(*loop, context))
        reduced.push_back(each.item);
    return reduced;
  }

  /// Whether it is a section that the host can work out, of what a pointer in no clause points to.
  bool impliesCopy(const clang::Expr *item, const Uses &inRegion) {
    const clang::ValueDecl *pointer = arrayOf(item);
    return isa<clang::ArraySectionExpr>(item->IgnoreParenImpCasts()) && pointer != nullptr &&
           pointsToData(pointer->getType().getNonReferenceType()) &&
           visible[pointer].clause == nullptr &&
           llvm::all_of(usesOf(item, context).variables, [&](const auto &used) {
             return inRegion.variables.contains(used.first) &&
                    (used.first == pointer || !inRegion.of(used.first).mayChange());
           });
  }

  void describe(const Construct &compute) {
    RegionCaptures &region = found[&compute];
    Uses uses = usesOf(&compute, context);
    std::vector<const clang::ValueDecl *> reduced;
    for (const clang::Expr *item : reducedBy(compute)) {
      if (!llvm::is_contained(reduced, arrayOf(item)) && impliesCopy(item, uses))
        region.reducedSections.push_back(item);
      reduced.push_back(arrayOf(item));
    }
    std::map<const clang::ValueDecl *, const clang::Expr *> firstPrivate;
    for (const auto *clause : allOf<clang::OpenACCFirstPrivateClause>(compute.clauses()))
      for (const clang::Expr *item : clause->getVarList())
        firstPrivate[arrayOf(item)] = item;

    for (const clang::VariableArrayType *array : uses.arrays)
      region.captures.push_back({.name = "length", .array = array});
    if (uses.self != nullptr)
      region.captures.push_back({.kind = Tag::Mapped, .name = "this", .expr = uses.self});
    for (const auto &[variable, use] : uses.variables) {
      if (use.first == nullptr || isConstant(*variable, use))
        continue;
      Capture capture{.name = variable->getNameAsString(), .expr = use.first, .variable = variable};
      if (auto item = firstPrivate.find(variable); item != firstPrivate.end()) {
        copyPrivately(capture, use, item->second);
      } else {
        classify(capture, use, compute, llvm::is_contained(reduced, variable));
        if (capture.isChangedPrivately && use.store != nullptr &&
            isReadByHostAfter(compute, variable))
          region.lostStores.push_back(use.store);
      }
      region.captures.push_back(std::move(capture));
    }
  }

  bool isConstant(const clang::ValueDecl &value, const Use &use) const {
    const auto *variable = dyn_cast<clang::VarDecl>(&value);
    return variable != nullptr && variable->hasGlobalStorage() && !use.escapes &&
           variable->getType()->isRealType() && variable->getType().isConstant(context) &&
           !variable->getType().isVolatileQualified() &&
           variable->getAnyInitializer(variable) != nullptr && variable->evaluateValue() != nullptr;
  }

  bool fitsArgument(clang::QualType type) const {
    return type->isScalarType() && !type->isAnyComplexType() && context.getTypeSize(type) <= 64;
  }

  static bool pointsToData(clang::QualType type) {
    return type->isPointerType() && !type->isFunctionPointerType();
  }

  void copyPrivately(Capture &capture, const Use &use, const clang::Expr *item) const {
    clang::QualType type = capture.expr->getType();
    bool isSection = pointsToData(type) && nameOf(item) == nullptr;
    if (isSection || !fitsArgument(type))
      capture.kind = Tag::Copied;
    else if (pointsToData(type))
      capture.kind = Tag::Pointer;
    capture.expr = isSection ? item : capture.expr;
    capture.isChangedPrivately =
        capture.kind == Tag::Copied ? use.mayChangeContents : use.mayChange();
  }

  void classify(Capture &capture, const Use &use, const Construct &compute, bool isReduced) {
    using namespace image::acc;
    clang::QualType type = capture.expr->getType();
    Listing listing = visible[capture.variable];
    const clang::OpenACCClause *clause = listing.clause;
    bool isWhole = clause != nullptr && nameOf(listing.item) != nullptr;
    if (clause != nullptr && !(pointsToData(type) && isWhole && hasUnknownExtent(listing)))
      capture.flags = Listed | (isa<clang::OpenACCNoCreateClause>(clause) ? MayBeAbsent : 0);
    else if (defaultsToPresent && (!type->isScalarType() || pointsToData(type)))
      capture.flags = MustBePresent;

    const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (llvm::isa_and_nonnull<clang::OpenACCDevicePtrClause>(clause)) {
      capture.kind = Tag::DevicePointer;
    } else if (pointsToData(type)) {
      bool isOnDevice = isWhole && use.mayChange() && !isa<clang::OpenACCPresentClause>(clause);
      // A scop must leave a pointer as the sequential program would.
      isOnDevice |= isScop(compute, context) && sharedScalar(capture, use, compute) == Tag::Mapped;
      capture.kind = isOnDevice ? Tag::Mapped : Tag::Pointer;
    } else if (record != nullptr && record->isLambda()) {
      capture = {Tag::Copied, 0, capture.name, capture.expr, capture.variable};
    } else if (!type->isScalarType() || isReduced || listing.isGlobal) {
      capture.kind = Tag::Mapped;
    } else if (clause == nullptr && computeKindOf(&compute) != Compute::Kernels) {
      capture.kind = fitsArgument(type) ? Tag::Value : Tag::Copied;
    } else {
      capture.kind = fitsArgument(type) ? sharedScalar(capture, use, compute) : Tag::Mapped;
    }
    capture.isChangedPrivately = use.mayChange() && capture.kind != Tag::Mapped &&
                                 (record == nullptr || !record->isLambda());
  }

  /// Then a clause that moves data says nothing about what the pointer points to.
  bool hasUnknownExtent(const Listing &listing) const {
    return !isa<clang::OpenACCPresentClause, clang::OpenACCNoCreateClause>(listing.clause) &&
           arrayTypeOfParameter(listing.item) == nullptr;
  }

  /// An integer that the region cannot change is an argument, and so can give extents.
  bool isOutOfReach(const Capture &capture, const Construct &compute) {
    clang::QualType type = capture.expr->getType();
    if (type.isConstQualified() || !type->isIntegerType())
      return type.isConstQualified();
    if (!pointedTo)
      pointedTo = findPointedTo(*analysis.getDecl());
    const auto *variable = dyn_cast<clang::VarDecl>(capture.variable);
    bool isOwn = variable != nullptr && variable->hasLocalStorage() &&
                 !variable->getType()->isReferenceType() &&
                 variable->getDeclContext() == dyn_cast<clang::DeclContext>(analysis.getDecl());
    return (isOwn && !pointedTo->contains(variable)) || !mayStoreIndirectly(compute, type, context);
  }

  /// A scalar that is copied both ways needs device memory only if the program could tell.
  Tag sharedScalar(const Capture &capture, const Use &use, const Construct &compute) {
    Use elsewhere = inFunction.of(capture.variable);
    clang::QualType type = capture.expr->getType();
    if (elsewhere.isAddressTaken && (use.mayChange() || !isOutOfReach(capture, compute)))
      return Tag::Mapped;
    // The runtime can tell that only of stores whose extents it knows, and a scop needs none.
    if (capture.variable->getType()->isReferenceType() && type->isRealType() &&
        isScop(compute, context) && mayStoreIndirectly(compute, type, context))
      return Tag::Mapped;
    if (!use.mayChange())
      return isPlainLocal(capture.variable) ? Tag::Value : Tag::CurrentValue;
    bool isDead = isPlainLocal(capture.variable) && !elsewhere.hasUnseenRead &&
                  !isLiveAfter(compute, capture.variable);
    // The flow analysis takes a store to a private copy for the end of the original's value.
    for (auto [each, end] = privatizers.equal_range(capture.variable); each != end; ++each)
      isDead = isDead && !isLiveAfter(*each->second, capture.variable);
    return isDead ? Tag::Value : Tag::Mapped;
  }

  /// Whether only this function's statements can reach it, and only by its name.
  bool isPlainLocal(const clang::ValueDecl *value) const {
    const auto *variable = dyn_cast<clang::VarDecl>(value);
    return variable != nullptr && variable->hasLocalStorage() &&
           !variable->getType()->isReferenceType() && !inFunction.of(value).escapes &&
           !inFunction.of(value).isInClause && !inFunction.of(value).isUsedByOpenMP;
  }

  bool isLiveAfter(const clang::Stmt &stmt, const clang::ValueDecl *value) {
    const auto *variable = dyn_cast<clang::VarDecl>(value);
    auto *liveness = analysis.getAnalysis<clang::LiveVariables>();
    return variable == nullptr || liveness == nullptr || liveness->isLive(&stmt, variable);
  }

  bool isReadByHostAfter(const Construct &compute, const clang::ValueDecl *value) {
    const clang::DeclRefExpr *read = inFunction.of(value).lastRead;
    return read != nullptr && isLiveAfter(compute, value) &&
           (isPlainLocal(value) || isBefore(compute.getBeginLoc(), read->getLocation()));
  }

  const clang::ASTContext &context;
  Uses inFunction;
  std::optional<Variables> pointedTo;
  clang::AnalysisDeclContext analysis;
  std::map<const clang::ValueDecl *, Listing> visible;
  std::multimap<const clang::ValueDecl *, const clang::Stmt *> privatizers;
  bool defaultsToPresent = false;
};

} // namespace

std::map<const Construct *, RegionCaptures> findCaptures(const clang::FunctionDecl &definition) {
  if (computeConstructsOf(definition).empty())
    return {};
  return std::move(CaptureFinder(definition).found);
}

} // namespace aclang::frontend::openacc
