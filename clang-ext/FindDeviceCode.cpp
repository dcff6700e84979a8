#include "clang-ext/FindDeviceCode.h"

#include "clang-ext/hmpp/Codelets.h"
#include "clang-ext/openacc/Declarations.h"
#include "clang-ext/openacc/Reductions.h"
#include "ir/Diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Path.h>

#include <map>

namespace aclang::frontend {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;
using Directives = std::vector<const clang::OMPExecutableDirective *>;

class DefinitionFinder : public clang::DynamicRecursiveASTVisitor {
public:
  DefinitionFinder() { ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true; }

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
        seen.insert(function).second)
      found.functions.push_back(function);
    return true;
  }

  bool VisitOMPRequiresDecl(clang::OMPRequiresDecl *declaration) override {
    llvm::append_range(found.requirements, declaration->clauselists());
    return true;
  }

  Definitions found;

private:
  llvm::DenseSet<const FunctionDecl *> seen;
};

/// The `target` constructs of one function, without those of its lambdas.
class RegionSearch {
public:
  explicit RegionSearch(const FunctionDecl &function) : context(function.getASTContext()) {
    if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(function.getDefinition()))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits())
        search(initializer->getInit());
    search(function.getBody());
  }

  Directives onLine(unsigned line) const {
    Directives found;
    for (const clang::OMPExecutableDirective *directive : all)
      if (context.getSourceManager().getPresumedLineNumber(directive->getBeginLoc()) == line)
        found.push_back(directive);
    return found;
  }

  /// Whether a constant condition keeps Clang from generating an offloading call for it.
  bool isNeverOffloaded(const clang::OMPExecutableDirective &directive) const {
    return llvm::any_of(directive.getClausesOfKind<clang::OMPIfClause>(),
                        [&](const clang::OMPIfClause *clause) {
                          return llvm::is_contained(
                                     {llvm::omp::OMPD_unknown, llvm::omp::OMPD_target},
                                     clause->getNameModifier()) &&
                                 valueOf(clause->getCondition()) == false;
                        }) ||
           llvm::any_of(branchesAround.at(&directive), [&](const Branch &branch) {
             return valueOf(branch.condition) == !branch.isThen;
           });
  }

  Directives all;

private:
  struct Branch {
    const clang::Expr *condition;
    bool isThen;
  };

  std::optional<bool> valueOf(const clang::Expr *condition) const {
    clang::Expr::EvalResult result;
    if (condition == nullptr || !condition->EvaluateAsInt(result, context))
      return std::nullopt;
    return result.Val.getInt().getBoolValue();
  }

  void search(const clang::Stmt *stmt) {
    if (stmt == nullptr)
      return;
    if (const auto *lambda = dyn_cast<clang::LambdaExpr>(stmt)) {
      for (const clang::Expr *capture : lambda->capture_inits())
        search(capture);
    } else if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(stmt)) {
      if (clang::isOpenMPTargetExecutionDirective(directive->getDirectiveKind()) &&
          branchesAround.try_emplace(directive, branches).second)
        all.push_back(directive);
      if (directive->hasAssociatedStmt())
        search(directive->getRawStmt());
    } else {
      const auto *choice = dyn_cast<clang::IfStmt>(stmt);
      for (const clang::Stmt *child : stmt->children()) {
        bool isBranch =
            choice != nullptr && (child == choice->getThen() || child == choice->getElse());
        if (isBranch)
          branches.push_back({choice->getCond(), child == choice->getThen()});
        search(child);
        if (isBranch)
          branches.pop_back();
      }
    }
  }

  const clang::ASTContext &context;
  std::vector<Branch> branches;
  std::map<const clang::OMPExecutableDirective *, std::vector<Branch>> branchesAround;
};

/// A precompiled header may spell a folder differently.
struct WithoutFolders final : clang::PrintingCallbacks {
  std::string remapPath(llvm::StringRef path) const override {
    return llvm::sys::path::filename(path).str();
  }
};

/// The same in both parses, which a mangled name with a lambda in it is not. It is not unique:
/// two lambdas from one macro are spelled alike, and so are two local classes of one name.
std::string keyOf(const FunctionDecl &function) {
  const clang::ASTContext &context = function.getASTContext();
  WithoutFolders paths;
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.Callbacks = &paths;
  std::string key;
  llvm::raw_string_ostream out(key);
  if (const auto *outer =
          llvm::dyn_cast_or_null<FunctionDecl>(function.getParentFunctionOrMethod()))
    out << keyOf(*outer) << " ";
  function.getNameForDiagnostic(out, policy, true);
  out << " " << context.getSourceManager().getPresumedLineNumber(function.getEndLoc());
  if (context.getLangOpts().CPlusPlus)
    out << " " << function.getType().getCanonicalType().getAsString(policy);
  return key;
}

/// The functions that have regions, by key, in an order that is the same in both parses.
using Parents = std::map<std::string, std::vector<const FunctionDecl *>>;

Parents parentsAmong(const Definitions &definitions) {
  Parents parents;
  for (const FunctionDecl *function : definitions.functions)
    if (hasRegions(*function))
      parents[keyOf(*function)].push_back(function);
  return parents;
}

class RegionMatcher {
public:
  explicit RegionMatcher(const Definitions &device) : deviceParents(parentsAmong(device)) {}

  /// The host has generated `total` regions for that line, of which this one is at `position`.
  FoundRegion match(const WantedRegion &wanted, size_t position, size_t total) {
    ir::expect(wanted.parent != nullptr && wanted.parent->getDefinition() != nullptr,
               "a 'target' construct stands outside any function");
    const FunctionDecl &hostParent = *wanted.parent->getDefinition();
    if (wanted.computeNumber)
      return matchCompute(wanted, *wanted.computeNumber);
    RegionSearch host(hostParent);
    Directives onHost = host.onLine(wanted.line);
    const FunctionDecl *parent = counterpartOf(hostParent);
    Directives onDevice =
        parent != nullptr ? RegionSearch(*parent).onLine(wanted.line) : Directives();
    if (onDevice.empty() || onDevice.size() != onHost.size())
      fail(wanted, "this 'target' construct is not there when the file is read as device code");

    std::vector<size_t> generated;
    for (size_t i = 0; i < onHost.size(); ++i)
      if (onHost.size() == 1 || !host.isNeverOffloaded(*onHost[i]))
        generated.push_back(i);
    // A constructor's code, for one, may be generated more than once.
    if (generated.empty() || total % generated.size() != 0)
      fail(wanted, "some of the 'target' constructs on this line can never run, so that they "
                   "cannot be told apart; remove those, or put each on a line of its own");
    size_t chosen = generated[position % generated.size()];
    return {onDevice[chosen], parent, onHost[chosen]};
  }

private:
  FoundRegion matchCompute(const WantedRegion &wanted, size_t number) {
    const FunctionDecl *parent = counterpartOf(*wanted.parent);
    if (parent == nullptr || openacc::computeConstructsOf(*parent).size() !=
                                 openacc::computeConstructsOf(*wanted.parent).size())
      fail(wanted, "this construct is not there when the file is read as device code");
    return {.parent = parent,
            .compute = openacc::computeConstructsOf(*parent)[number],
            .arguments = wanted.arguments};
  }

  const FunctionDecl *counterpartOf(const FunctionDecl &function) {
    std::string key = keyOf(function);
    const std::vector<const FunctionDecl *> &candidates = deviceParents[key];
    if (candidates.size() <= 1)
      return candidates.empty() ? nullptr : candidates.front();
    if (hostParents.empty())
      hostParents = parentsAmong(findDefinitions(function.getASTContext()));
    const std::vector<const FunctionDecl *> &peers = hostParents[key];
    auto found = llvm::find(peers, &function);
    return peers.size() == candidates.size() && found != peers.end()
               ? candidates[found - peers.begin()]
               : nullptr;
  }

  [[noreturn]] static void fail(const WantedRegion &wanted, const char *message) {
    clang::PresumedLoc place = wanted.parent->getASTContext().getSourceManager().getPresumedLoc(
        wanted.parent->getBody()->getBeginLoc());
    throw ir::UserError({std::make_shared<const std::string>(place.getFilename()), wanted.line, 1},
                        message);
  }

  Parents deviceParents;
  Parents hostParents;
};

std::optional<clang::OMPDeclareTargetDeclAttr::DevTypeTy>
deviceTypeOf(const FunctionDecl &function) {
  auto type = clang::OMPDeclareTargetDeclAttr::getDeviceType(&function);
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  return type || pattern == nullptr ? type
                                    : clang::OMPDeclareTargetDeclAttr::getDeviceType(pattern);
}

void findDeviceOnlyIn(const clang::DeclContext &scope, std::vector<clang::ValueDecl *> &found) {
  for (clang::Decl *declaration : scope.noload_decls()) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      findDeviceOnlyIn(*llvm::cast<clang::DeclContext>(declaration), found);
    auto *value = llvm::isa<clang::VarDecl>(declaration) ? llvm::cast<clang::ValueDecl>(declaration)
                                                         : declaration->getAsFunction();
    if (value != nullptr && clang::OMPDeclareTargetDeclAttr::getDeviceType(value) ==
                                clang::OMPDeclareTargetDeclAttr::DT_NoHost)
      found.push_back(value);
  }
}

Definitions withReductions(Definitions definitions) {
  for (const FunctionDecl *function : definitions.functions)
    openacc::restoreReductions(*function);
  return definitions;
}

} // namespace

Definitions findDefinitions(clang::ASTContext &context) {
  DefinitionFinder finder;
  finder.TraverseAST(context);
  return withReductions(std::move(finder.found));
}

Definitions findDefinitions(clang::Decl &declaration) {
  DefinitionFinder finder;
  finder.TraverseDecl(&declaration);
  return withReductions(std::move(finder.found));
}

bool hasRegions(const FunctionDecl &definition) {
  return !RegionSearch(definition).all.empty() || !openacc::computeConstructsOf(definition).empty();
}

std::vector<FoundRegion> allRegions(const Definitions &definitions) {
  std::vector<FoundRegion> regions;
  for (const FunctionDecl *function : definitions.functions) {
    for (const clang::OMPExecutableDirective *directive : RegionSearch(*function).all)
      regions.push_back({directive, function});
    for (const openacc::Construct *compute : openacc::computeConstructsOf(*function))
      regions.push_back({.parent = function, .compute = compute});
  }
  return regions;
}

std::vector<FoundRegion> matchRegions(const std::vector<WantedRegion> &wanted,
                                      const Definitions &device) {
  std::map<std::pair<const FunctionDecl *, unsigned>, size_t> totals;
  std::vector<size_t> positions;
  positions.reserve(wanted.size());
  for (const WantedRegion &region : wanted)
    positions.push_back(region.computeNumber ? 0 : totals[{region.parent, region.line}]++);
  RegionMatcher matcher(device);
  std::vector<FoundRegion> regions;
  for (auto [region, position] : llvm::zip(wanted, positions))
    regions.push_back(matcher.match(region, position, totals[{region.parent, region.line}]));
  return regions;
}

bool hasOneDefinition(const FunctionDecl &definition) {
  return llvm::is_contained({clang::GVA_StrongExternal, clang::GVA_StrongODR},
                            definition.getASTContext().GetGVALinkageForFunction(&definition));
}

bool isDeclaredForDevice(const FunctionDecl &function) {
  auto type = deviceTypeOf(function);
  return (type && type != clang::OMPDeclareTargetDeclAttr::DT_Host) ||
         openacc::isRoutine(function) || hmpp::isCodelet(function);
}

std::vector<clang::ValueDecl *> findDeviceOnly(clang::ASTContext &context) {
  std::vector<clang::ValueDecl *> found;
  findDeviceOnlyIn(*context.getTranslationUnitDecl(), found);
  return found;
}

} // namespace aclang::frontend
