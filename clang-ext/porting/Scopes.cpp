// Finds the statements around which one `target data` could keep the arrays on a device.
#include "clang-ext/ast/Walk.h"
#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/porting/HostEffects.h"
#include "clang-ext/porting/Surveying.h"

namespace aclang::frontend::porting {
namespace {

using automatic::Capture;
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

bool isSwap(const clang::CallExpr *call) {
  const clang::FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
  return callee != nullptr && callee->isInStdNamespace() && callee->getNameAsString() == "swap";
}

using Shuffle = std::map<const clang::VarDecl *, const clang::VarDecl *>;

/// Returns whether the statement does nothing but copy or swap local pointers.
bool shuffle(const Stmt &stmt, Shuffle &sources) {
  auto valueOf = [&](const clang::VarDecl *pointer) {
    return sources.try_emplace(pointer, pointer).first->second;
  };
  const Stmt *own = isa<Expr>(stmt) ? llvm::cast<Expr>(stmt).IgnoreImplicit() : &stmt;
  const auto *store = dyn_cast<clang::BinaryOperator>(own);
  const auto *call = dyn_cast<clang::CallExpr>(own);
  const auto *declaration = dyn_cast<clang::DeclStmt>(own);
  const clang::VarDecl *target = nullptr;
  const clang::VarDecl *source = nullptr;
  if (store != nullptr && store->getOpcode() == clang::BO_Assign) {
    target = localPointer(store->getLHS());
    source = localPointer(store->getRHS());
  } else if (isSwap(call)) {
    target = localPointer(call->getArg(0));
    source = localPointer(call->getArg(1));
  } else if (declaration != nullptr && declaration->isSingleDecl()) {
    target = dyn_cast<clang::VarDecl>(declaration->getSingleDecl());
    source = target != nullptr && target->hasInit() ? localPointer(target->getInit()) : nullptr;
  }
  if (target == nullptr || source == nullptr)
    return false;
  const clang::VarDecl *old = valueOf(target);
  sources[target] = valueOf(source);
  if (isSwap(call))
    sources[source] = old;
  return true;
}

void join(std::set<std::string> names, std::vector<std::set<std::string>> &groups) {
  std::erase_if(groups, [&](const std::set<std::string> &group) {
    bool meets = llvm::any_of(group, [&](const std::string &name) { return names.contains(name); });
    if (meets)
      names.insert(group.begin(), group.end());
    return meets;
  });
  groups.push_back(std::move(names));
}

/// Beyond reading a clock.
bool hasEffects(const Expr *argument) {
  bool found = false;
  ast::walk(argument, [&](const Stmt &part) {
    const auto *call = dyn_cast<clang::CallExpr>(&part);
    const auto *binary = dyn_cast<clang::BinaryOperator>(&part);
    const auto *unary = dyn_cast<clang::UnaryOperator>(&part);
    found |= (call != nullptr && call->getNumArgs() > 0 && call->getBuiltinCallee() == 0) ||
             (binary != nullptr && binary->isAssignmentOp()) ||
             (unary != nullptr && unary->isIncrementDecrementOp());
  });
  return found;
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
      ast::forEachChild(const_cast<Stmt &>(stmt), [&](Stmt *&child) { children.push_back(child); });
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
    ast::forEachChild(const_cast<Stmt &>(stmt), [&](Stmt *&child) {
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
    std::vector<const Stmt *> loops;
    std::set<std::string> declared;
    /// For each run of statements that only assign pointers: whose first value each ends with.
    std::vector<Shuffle> shuffles;
    std::set<const Stmt *> shuffling;
    bool isPossible = true;
  };

  void noteShuffles(const clang::CompoundStmt &block, Findings &found) const {
    found.shuffles.emplace_back();
    for (const Stmt *stmt : block.body())
      if (shuffle(*stmt, found.shuffles.back()))
        found.shuffling.insert(isa<Expr>(stmt) ? llvm::cast<Expr>(stmt)->IgnoreImplicit() : stmt);
      else
        found.shuffles.emplace_back();
  }

  /// The arrays must stay those that were mapped, and stay apart.
  bool notePermutation(const Shuffle &sources, Findings &found) const {
    std::set<const clang::VarDecl *> targets;
    std::set<const clang::VarDecl *> taken;
    for (auto [target, source] : sources)
      if (llvm::any_of(found.loops, [&](const Stmt *loop) {
            return openacc::usesOf(loop, state.file.context).variables.contains(target);
          })) {
        targets.insert(target);
        taken.insert(source);
        if (target != source)
          join({target->getNameAsString(), source->getNameAsString()}, found.scope.swapped);
      }
    return targets == taken;
  }

  static void noteSwap(const Expr &whole, Findings &found) {
    found.isPossible &= found.shuffling.contains(&whole);
    found.skipped.push_back(&whole);
  }

  void examine(const Stmt &stmt, double executions, Findings &found) const {
    if (offloading.loops.contains(&stmt)) {
      found.scope.executions[state.numbers.at(&stmt)] = executions;
      found.loops.push_back(&stmt);
      return;
    }
    if (const auto *block = dyn_cast<clang::CompoundStmt>(&stmt))
      noteShuffles(*block, found);
    const auto *store = dyn_cast<clang::BinaryOperator>(&stmt);
    const auto *call = dyn_cast<clang::CallExpr>(&stmt);
    const clang::FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
    std::string name = callee != nullptr ? libraryName(*callee) : "";
    if (store != nullptr && store->isAssignmentOp() && store->getType()->isPointerType())
      return noteSwap(*store, found);
    if (isSwap(call))
      return noteSwap(*call, found);
    if (llvm::is_contained({"printf", "fprintf", "puts", "fflush", "omp_get_wtime"}, name)) {
      found.isPossible &= llvm::none_of(call->arguments(), hasEffects);
      found.skipped.push_back(call);
    }
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&stmt))
      for (const clang::Decl *each : declarations->decls())
        if (const auto *variable = dyn_cast<clang::VarDecl>(each)) {
          found.declared.insert(variable->getNameAsString());
          if (variable->getType()->isArithmeticType())
            continue;
          // The loops' clauses could not name it.
          found.isPossible &=
              variable->getType()->isPointerType() &&
              llvm::none_of(offloading.loops, [&](const Stmt *loop) {
                return openacc::usesOf(loop, state.file.context).variables.contains(variable);
              });
          found.isPossible &= !variable->hasInit() || localPointer(variable->getInit()) != nullptr;
        }
    found.isPossible &= !isa<clang::OMPLoopDirective>(stmt);
    bool repeats = isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(stmt);
    double inside = repeats ? executions * state.guesses.tripsOf(stmt) : executions;
    ast::forEachChild(const_cast<Stmt &>(stmt),
                      [&](Stmt *&child) { examine(*child, inside, found); });
  }

  void noteScalars(const Stmt &block, llvm::ArrayRef<Capture> captures, SurveyedScope &scope) {
    Offloading none;
    for (auto [variable, writes] : EffectFinder(state.file, none).of(&block).scalars)
      if (variable == nullptr || variable->hasGlobalStorage() ||
          llvm::any_of(captures, [&](const Capture &each) {
            return each.variable == variable && each.kind == Capture::Kind::Address;
          }))
        (writes ? scope.writesExposedScalars : scope.readsExposedScalars) = true;
    scope.usesClosure = llvm::any_of(captures, std::mem_fn(&Capture::isInClosure));
  }

  bool add(llvm::ArrayRef<Stmt *> run) {
    const auto *block = clang::CompoundStmt::Create(
        state.file.context, run, {}, run.front()->getBeginLoc(), run.back()->getEndLoc());
    Findings found;
    examine(*block, 1, found);
    if (!found.isPossible ||
        !llvm::all_of(found.shuffles, [&](auto &each) { return notePermutation(each, found); }) ||
        (found.scope.executions.size() == 1 && found.scope.executions.begin()->second <= 1))
      return false;
    std::vector<Capture> captures = automatic::CaptureFinder(function).capturesOf(*block);
    noteScalars(*block, captures, found.scope);
    try {
      found.scope.statements = state.withWholeConditionals(
          {state.spanOf(*run.front()).begin, state.spanOf(*run.back()).end});
      found.scope.code = state.lower(function, *block, captures, found.skipped);
    } catch (const ir::UserError &) {
      return false;
    }
    // The loops repeat its sections, so those must mean the same there.
    if (llvm::any_of(found.scope.code.loop.names,
                     [&](const ir::HostName &name) { return found.declared.contains(name.text); }))
      return false;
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
