// Finds the statements around which one `target data` could keep the arrays on a device.
#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/porting/HostEffects.h"
#include "clang-ext/porting/Surveying.h"

namespace aclang::frontend::porting {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

const clang::VarDecl *localPointer(const Expr *expr) {
  const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(openacc::nameOf(expr));
  return variable != nullptr && variable->hasLocalStorage() && variable->getType()->isPointerType()
             ? variable
             : nullptr;
}

class ScopeFinder {
public:
  ScopeFinder(Surveying &state, const clang::FunctionDecl &function)
      : state(state), function(function) {
    for (const auto &[directive, number] : state.numbers)
      if (state.survey.loops[number].obstacle.empty())
        offloading.loops.insert(directive);
  }

  /// Takes the longest runs of statements first, and then looks inside what is left.
  void search(const Stmt &stmt) {
    std::vector<Stmt *> children;
    if (!offloading.loops.contains(&stmt) && !isa<clang::OMPExecutableDirective>(stmt))
      openacc::forEachChild(const_cast<Stmt &>(stmt),
                            [&](Stmt *&child) { children.push_back(child); });
    auto launches = [&](const Stmt *each) { return finder.of(each).launches > 0; };
    for (llvm::ArrayRef<Stmt *> rest = children; !rest.empty();) {
      llvm::ArrayRef<Stmt *> run =
          rest.take_front(isa<clang::CompoundStmt>(stmt) ? rest.size() : 1)
              .take_while([&](const Stmt *each) { return isQuiet(*each); });
      while (!run.empty() && !launches(run.back()))
        run = run.drop_back();
      if (!run.empty() && launches(run.front()) && add(run)) {
        rest = rest.drop_front(run.size());
        continue;
      }
      if (launches(rest.front()))
        search(*rest.front());
      rest = rest.drop_front();
    }
  }

private:
  /// Whether it can stand in braces of its own, and touches no array outside the loops.
  bool isQuiet(const Stmt &stmt) {
    HostEffects effects = finder.of(&stmt);
    return !effects.touchesData() && !effects.leaves && !isa<clang::DeclStmt>(stmt) &&
           !hasLabel(&stmt) && !jumpsOut(stmt, false);
  }

  static bool jumpsOut(const Stmt &stmt, bool isInLoop) {
    bool jumps =
        isa<clang::ReturnStmt, clang::GotoStmt, clang::IndirectGotoStmt, clang::CXXThrowExpr>(
            stmt) ||
        (!isInLoop && isa<clang::BreakStmt, clang::ContinueStmt>(stmt));
    openacc::forEachChild(const_cast<Stmt &>(stmt), [&](Stmt *&child) {
      jumps =
          jumps ||
          jumpsOut(*child, isInLoop || isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(stmt));
    });
    return jumps;
  }

  struct Findings {
    SurveyedScope scope;
    /// What the sizes of the arrays cannot depend on, and a region could not do.
    std::vector<const Expr *> skipped;
    bool isPossible = true;
  };

  void noteSwap(const Expr &whole, const Expr *a, const Expr *b, Findings &found) const {
    for (const Expr *side : {a, b})
      if (const clang::VarDecl *pointer = localPointer(side))
        found.scope.swapped.insert(pointer->getNameAsString());
      else
        found.isPossible = false;
    found.skipped.push_back(&whole);
  }

  void examine(const Stmt &stmt, double executions, Findings &found) const {
    if (offloading.loops.contains(&stmt)) {
      found.scope.executions[state.numbers.at(&stmt)] = executions;
      return;
    }
    const auto *store = dyn_cast<clang::BinaryOperator>(&stmt);
    const auto *call = dyn_cast<clang::CallExpr>(&stmt);
    const clang::FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
    std::string name = callee != nullptr ? libraryName(*callee) : "";
    if (store != nullptr && store->isAssignmentOp() && store->getType()->isPointerType())
      return noteSwap(*store, store->getLHS(), store->getRHS(), found);
    if (callee != nullptr && callee->isInStdNamespace() && callee->getNameAsString() == "swap")
      return noteSwap(*call, call->getArg(0), call->getArg(1), found);
    if (llvm::is_contained({"printf", "fprintf", "puts", "fflush", "omp_get_wtime"}, name))
      found.skipped.push_back(call);
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&stmt))
      for (const clang::Decl *each : declarations->decls())
        if (const auto *variable = dyn_cast<clang::VarDecl>(each);
            variable != nullptr && !variable->getType()->isArithmeticType()) {
          // The loops' clauses could not name it.
          found.isPossible &=
              variable->getType()->isPointerType() &&
              llvm::none_of(offloading.loops, [&](const Stmt *loop) {
                return openacc::usesOf(loop, state.file.context).variables.contains(variable);
              });
          if (const clang::VarDecl *saved =
                  variable->hasInit() ? localPointer(variable->getInit()) : nullptr)
            found.scope.swapped.insert(saved->getNameAsString());
          else
            found.isPossible &= !variable->hasInit();
        }
    found.isPossible &= !isa<clang::OMPLoopDirective>(stmt);
    bool repeats = isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(stmt);
    double inside = repeats ? executions * state.guesses.tripsOf(stmt) : executions;
    openacc::forEachChild(const_cast<Stmt &>(stmt),
                          [&](Stmt *&child) { examine(*child, inside, found); });
  }

  bool add(llvm::ArrayRef<Stmt *> run) {
    const auto *block = clang::CompoundStmt::Create(
        state.file.context, run, {}, run.front()->getBeginLoc(), run.back()->getEndLoc());
    Findings found;
    examine(*block, 1, found);
    if (!found.isPossible ||
        (found.scope.executions.size() == 1 && found.scope.executions.begin()->second <= 1))
      return false;
    try {
      found.scope.statements = {state.spanOf(*run.front()).begin, state.spanOf(*run.back()).end};
      found.scope.code = state.lower(
          function, *block, automatic::CaptureFinder(function).capturesOf(*block), found.skipped);
    } catch (const ir::UserError &) {
      return false;
    }
    state.survey.scopes.push_back(std::move(found.scope));
    return true;
  }

  Surveying &state;
  const clang::FunctionDecl &function;
  Offloading offloading;
  EffectFinder finder{state.file, offloading};
};

} // namespace

void findScopes(Surveying &state, const clang::FunctionDecl &function) {
  ScopeFinder(state, function).search(*function.getBody());
}

} // namespace aclang::frontend::porting
