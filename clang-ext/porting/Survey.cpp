#include "clang-ext/Job.h"
#include "clang-ext/ast/Walk.h"
#include "clang-ext/automatic/Candidates.h"
#include "clang-ext/lower/LoopNest.h"
#include "clang-ext/porting/Surveying.h"

#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend {
namespace porting {
namespace {

using namespace llvm::omp;
using automatic::Capture;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;
using Directive = clang::OMPExecutableDirective;

[[noreturn]] void leaveAlone(const std::string &cause) { throw ir::UserError({}, cause); }

bool isSharedLoop(const Stmt &stmt) {
  return isa<clang::OMPForDirective, clang::OMPForSimdDirective>(stmt);
}

const Stmt *withoutBraces(const Stmt *stmt) {
  const auto *block = dyn_cast<clang::CompoundStmt>(stmt);
  return block != nullptr && block->size() == 1 ? withoutBraces(block->body_front()) : stmt;
}

bool makesAllPrivate(const clang::OMPClause &clause) {
  const auto *sharing = dyn_cast<clang::OMPDefaultClause>(&clause);
  return sharing != nullptr && sharing->getDefaultKind() != DefaultKind::OMP_DEFAULT_shared &&
         sharing->getDefaultKind() != DefaultKind::OMP_DEFAULT_none;
}

bool usesName(const Stmt *code, const clang::NamedDecl &named) {
  bool found = false;
  ast::walk(code, [&](const Stmt &part) {
    const auto *name = dyn_cast<clang::DeclRefExpr>(&part);
    found |= name != nullptr && name->getDecl()->getDeclName() == named.getDeclName();
  });
  return found;
}

/// Whether a directive would take it, given that analysis can count its iterations.
bool hasCanonicalForm(const clang::ForStmt &loop) {
  const clang::VarDecl *counter = startOf(loop).first;
  const auto *test = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getCond());
  const auto *unary = llvm::dyn_cast_or_null<clang::UnaryOperator>(loop.getInc());
  const auto *binary = llvm::dyn_cast_or_null<clang::CompoundAssignOperator>(loop.getInc());
  const clang::Expr *stepped = unary != nullptr ? unary->getSubExpr() : nullptr;
  stepped = binary != nullptr && (binary->getOpcode() == clang::BO_AddAssign ||
                                  binary->getOpcode() == clang::BO_SubAssign)
                ? binary->getLHS()
                : stepped;
  return counter != nullptr && counter->getType()->isIntegerType() && test != nullptr &&
         test->isRelationalOp() && openacc::nameOf(test->getLHS()) == counter &&
         stepped != nullptr && openacc::nameOf(stepped) == counter;
}

class LoopSurveyor {
public:
  LoopSurveyor(Surveying &state, const clang::FunctionDecl &function)
      : state(state), file(state.file), function(function) {}

  void search(const Stmt &stmt, const Directive *outer) {
    const auto *directive = dyn_cast<Directive>(&stmt);
    if (directive != nullptr && isa<clang::OMPLoopDirective>(stmt) &&
        directive->getDirectiveKind() != OMPD_simd)
      return add(*directive, outer);
    size_t first = state.survey.loops.size();
    ast::forEachChild(const_cast<Stmt &>(stmt), [&](Stmt *&child) {
      search(*child, directive != nullptr && outer == nullptr ? directive : outer);
    });
    if (outer == nullptr && isa<clang::OMPParallelDirective>(stmt))
      checkTeam(*directive, std::span(state.survey.loops).subspan(first));
  }

private:
  std::string textOf(Span span) const {
    return state.survey.text.substr(span.begin, span.end - span.begin);
  }

  Span lineOf(const Directive &directive) const {
    size_t first = file.editor.at(directive.getBeginLoc());
    if (!directive.getBeginLoc().isFileID() ||
        *file.context.getSourceManager().getCharacterData(directive.getBeginLoc()) != '#')
      leaveAlone("its directive comes from a macro");
    return state.spanOf(first, file.editor.endOfDirective(first) - 1);
  }

  void add(const Directive &directive, const Directive *outer) {
    ir::Location location = locationOf(file, directive.getBeginLoc());
    // The instances of a template share their text.
    for (SurveyedLoop &known : state.survey.loops)
      if (function.isTemplateInstantiation() && known.location.line == location.line &&
          *known.location.file == *location.file) {
        known.obstacle = "it is in a template that has several instances";
        return;
      }
    SurveyedLoop &loop = state.survey.loops.emplace_back(SurveyedLoop{location});
    try {
      requirePlainLoop(directive, outer);
      read(llvm::cast<clang::OMPLoopDirective>(directive), outer, loop);
      state.numbers[&directive] = state.survey.loops.size() - 1;
    } catch (const ir::UserError &cause) {
      loop.obstacle = describeCause(cause, location);
    }
  }

  static void requirePlainLoop(const Directive &directive, const Directive *outer) {
    if (automatic::isOffloaded(outer != nullptr ? *outer : directive))
      leaveAlone("it is offloaded already");
    if (isSharedLoop(directive) && outer == nullptr)
      leaveAlone("its 'parallel' construct is in another function");
    if (outer != nullptr && !(isSharedLoop(directive) && isa<clang::OMPParallelDirective>(outer)))
      leaveAlone("it stands inside another directive");
    if (outer == nullptr &&
        !isa<clang::OMPParallelForDirective, clang::OMPParallelForSimdDirective>(directive))
      leaveAlone("only 'parallel for', and 'for' inside 'parallel', are advised on");
  }

  void read(const clang::OMPLoopDirective &directive, const Directive *team, SurveyedLoop &loop) {
    loop.directive = lineOf(directive);
    if (directive.getRawStmt()->getBeginLoc().isMacroID())
      leaveAlone("the loop comes from a macro");
    loop.statement = state.withWholeConditionals(state.spanOf(directive));
    loop.isSimd = clang::isOpenMPSimdDirective(directive.getDirectiveKind());
    loop.collapse = directive.getLoopsNumber();
    for (const clang::OMPClause *clause : directive.clauses())
      if (!clause->isImplicit())
        loop.clauses.push_back(readClause(*clause));
    readNest(directive.getRawStmt(), loop);
    if (loop.nest.size() < loop.collapse)
      leaveAlone("it is not a plain 'for' loop");
    ast::walk(directive.getRawStmt(),
              [&](const Stmt &part) { loop.hasInnerDirective |= isa<Directive>(part); });

    std::vector<Capture> captures = automatic::CaptureFinder(function).capturesOf(directive);
    for (const Capture &capture : captures) {
      if (capture.kind == Capture::Kind::Value)
        loop.dead.insert(capture.variable->getNameAsString());
      if (team != nullptr && capture.variable != nullptr && isOwnTo(*team, *capture.variable))
        loop.threadsOwn.insert(capture.variable->getNameAsString());
    }
    if (team != nullptr) {
      loop.team = lineOf(*team);
      ast::walk(team->getRawStmt(), [&](const Stmt &part) {
        loop.needsTeam |=
            isa<clang::OMPSingleDirective, clang::OMPMasterDirective, clang::OMPBarrierDirective>(
                part);
      });
    }
    loop.code = state.lower(function, directive, captures);
    if (ir::Block &body = loop.code.loop.module.regions.front().body; team != nullptr) {
      std::erase_if(body, std::mem_fn(&ir::Stmt::is<ir::Barrier>));
      body = {ir::Stmt(ir::Fork{.level = ir::Level::Threads, .body = body}, loop.location)};
    }
    for (const auto &[name, end] : constantsOfCallees(file, directive))
      loop.constants[name] = state.spanOf(end, end).end;
  }

  SurveyedLoop::Clause readClause(const clang::OMPClause &clause) const {
    SurveyedLoop::Clause own{getOpenMPClauseName(clause.getClauseKind()).str()};
    if (clause.getBeginLoc().isMacroID() || clause.getEndLoc().isMacroID())
      leaveAlone("one of its clauses comes from a macro");
    if (!llvm::is_contained({OMPC_private, OMPC_firstprivate, OMPC_lastprivate, OMPC_shared,
                             OMPC_default, OMPC_reduction, OMPC_schedule, OMPC_collapse, OMPC_if,
                             OMPC_num_threads, OMPC_proc_bind, OMPC_nowait, OMPC_order,
                             OMPC_simdlen, OMPC_aligned},
                            clause.getClauseKind()) ||
        makesAllPrivate(clause))
      leaveAlone(concat("its '", own.name, "' clause has no form for teams"));
    const clang::SourceManager &sources = file.context.getSourceManager();
    own.text = textOf({sources.getFileOffset(clause.getBeginLoc()),
                       sources.getFileOffset(clause.getEndLoc()) + 1});
    for (const Stmt *item : clause.children())
      if (const auto *expr = llvm::dyn_cast_or_null<clang::Expr>(item))
        own.items.push_back(file.spell(expr));
    if (const auto *condition = dyn_cast<clang::OMPIfClause>(&clause))
      own.items = {textOf(
          {sources.getFileOffset(condition->getColonLoc().isValid() ? condition->getColonLoc()
                                                                    : condition->getLParenLoc()) +
               1,
           sources.getFileOffset(clause.getEndLoc())})};
    return own;
  }

  void readNest(const Stmt *stmt, SurveyedLoop &loop) const {
    std::vector<const clang::VarDecl *> counters;
    std::vector<const Stmt *> headers;
    while (const auto *level = dyn_cast<clang::ForStmt>(withoutBraces(stmt))) {
      if (level->getForLoc().isMacroID() || level->getRParenLoc().isMacroID())
        break;
      const clang::VarDecl *counter = startOf(*level).first;
      loop.nest.push_back(
          {state.spanOf(file.editor.at(level->getForLoc()), file.editor.at(level->getRParenLoc())),
           counter != nullptr ? counter->getNameAsString() : "",
           hasCanonicalForm(*level) ? "" : "it does not have the form that a directive needs",
           llvm::none_of(counters,
                         [&](const clang::VarDecl *outer) {
                           return refersTo(level->getInit(), outer) ||
                                  refersTo(level->getCond(), outer) ||
                                  refersTo(level->getInc(), outer);
                         }),
           llvm::isa_and_nonnull<clang::DeclStmt>(level->getInit())});
      if (counter != nullptr &&
          llvm::any_of(headers, [&](const Stmt *outer) { return usesName(outer, *counter); }))
        loop.nest.back().obstacle = "an outer loop's header uses the name of its counter";
      llvm::append_values(headers, level->getInit(), level->getCond(), level->getInc());
      counters.push_back(counter);
      stmt = level->getBody();
    }
  }

  bool isOwnTo(const Directive &team, const clang::ValueDecl &variable) const {
    return file.context.getSourceManager().isBeforeInTranslationUnit(team.getBeginLoc(),
                                                                     variable.getLocation()) ||
           llvm::any_of(team.clauses(), [&](const clang::OMPClause *clause) {
             return !isa<clang::OMPSharedClause>(clause) &&
                    llvm::any_of(clause->children(), [&](const Stmt *item) {
                      return isa_and_nonnull<clang::DeclRefExpr>(item) &&
                             openacc::nameOf(llvm::cast<clang::Expr>(item)) == &variable;
                    });
           });
  }

  /// Why one thread could not do the team's work with no directive, or nothing.
  std::string whyTeamStays(const Directive &team) const {
    std::vector<Capture> captures = automatic::CaptureFinder(function).capturesOf(team);
    for (const clang::OMPClause *clause : team.clauses())
      if (!llvm::is_contained({OMPC_private, OMPC_firstprivate, OMPC_shared, OMPC_default,
                               OMPC_num_threads, OMPC_proc_bind},
                              clause->getClauseKind()) ||
          makesAllPrivate(*clause))
        return concat("has a '", getOpenMPClauseName(clause->getClauseKind()).str(), "' clause");
    for (const clang::OMPClause *clause : team.clauses())
      for (const Stmt *item : clause->children())
        if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(
                isa_and_nonnull<clang::DeclRefExpr>(item)
                    ? openacc::nameOf(llvm::cast<clang::Expr>(item))
                    : nullptr);
            variable != nullptr && variable->hasGlobalStorage() &&
            isa<clang::OMPPrivateClause, clang::OMPFirstprivateClause>(clause))
          return concat("has copies of the static variable '", variable->getNameAsString(), "'");
    for (const Capture &capture : captures)
      if (capture.kind != Capture::Kind::Value && capture.variable != nullptr &&
          isOwnTo(team, *capture.variable))
        return concat("keeps '", capture.variable->getNameAsString(), "' from changing");
    return effectOfEachThread(*team.getRawStmt(), team, false);
  }

  std::string effectOfEachThread(const Stmt &stmt, const Directive &team, bool isAlone) const {
    if (isSharedLoop(stmt))
      return isAlone ? "has a 'for' that only one thread reaches" : "";
    const auto *call = dyn_cast<clang::CallExpr>(&stmt);
    const clang::FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
    std::string name = callee != nullptr ? callee->getNameAsString() : "";
    bool isPure = callee != nullptr &&
                  (callee->hasAttr<clang::ConstAttr>() || name == "omp_get_wtime" ||
                   (callee->getBuiltinID() != 0 && callee->getReturnType()->isRealFloatingType()));
    if (call != nullptr && !isPure && (!isAlone || name.starts_with("omp_")))
      return concat("calls '", name, "' on its threads");
    bool startsAlone = isa<clang::OMPSingleDirective, clang::OMPMasterDirective>(stmt);
    if (isa<Directive>(stmt) && !startsAlone && !isa<clang::OMPBarrierDirective>(stmt))
      return "has other directives than 'for', 'single', 'master' and 'barrier'";
    std::string cause;
    ast::forEachChild(const_cast<Stmt &>(stmt), [&](Stmt *&child) {
      cause = cause.empty() ? effectOfEachThread(*child, team, isAlone || startsAlone) : cause;
    });
    return cause;
  }

  void checkTeam(const Directive &team, std::span<SurveyedLoop> loops) {
    std::string cause = loops.empty() ? "" : whyTeamStays(team);
    for (SurveyedLoop &loop : loops)
      if (loop.obstacle.empty() && !cause.empty())
        loop.obstacle = concat("its 'parallel' construct, at line ",
                               locationOf(file, team.getBeginLoc()).line, ", ", cause);
  }

  Surveying &state;
  translate::Translation &file;
  const clang::FunctionDecl &function;
};

} // namespace

Span Surveying::spanOf(size_t first, size_t last) const {
  const clang::SourceManager &sources = file.context.getSourceManager();
  const clang::LangOptions &language = file.context.getLangOpts();
  clang::CharSourceRange range = clang::Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(file.editor.tokens()[first].getLocation(),
                                            file.editor.tokens()[last].getLocation()),
      sources, language);
  if (range.isInvalid())
    leaveAlone("it starts or ends inside a macro");
  if (sources.getFileID(range.getBegin()) != sources.getMainFileID())
    leaveAlone("it needs a change to a header");
  return {sources.getFileOffset(range.getBegin()), sources.getFileOffset(range.getEnd())};
}

Span Surveying::spanOf(const Stmt &stmt) const {
  return spanOf(file.editor.at(stmt.getBeginLoc()), file.editor.lastOf(stmt));
}

Span Surveying::withWholeConditionals(Span span) const {
  auto directiveOf = [](llvm::StringRef line) {
    line = line.ltrim();
    return line.consume_front("#") ? line.ltrim() : "";
  };
  llvm::StringRef text = survey.text;
  int open = 0;
  for (llvm::StringRef line : llvm::split(text.slice(span.begin, span.end), '\n')) {
    llvm::StringRef directive = directiveOf(line);
    if (open == 0 && (directive.starts_with("el") || directive.starts_with("endif"))) {
      llvm::StringRef before = text.take_front(span.begin).rtrim();
      llvm::StringRef opening = before.substr(before.rfind('\n') + 1).ltrim();
      if (!directiveOf(opening).starts_with("if"))
        leaveAlone("an '#if' ends inside it");
      span.begin = before.size() - opening.size();
      ++open;
    }
    open += directive.starts_with("if") ? 1 : 0;
    open -= directive.starts_with("endif") ? 1 : 0;
  }
  if (open != 0)
    leaveAlone("it ends inside an '#if'");
  return span;
}

SurveyedCode Surveying::lower(const clang::FunctionDecl &function, const Stmt &stmt,
                              const std::vector<Capture> &captures,
                              llvm::ArrayRef<const clang::Expr *> skipped) const {
  SurveyedCode code{lowerHostLoop(file, function, stmt, captures, skipped)};
  auto note = [&](const clang::ValueDecl &variable, const std::string &name) {
    if (std::optional<int64_t> value =
            variable.getType()->isIntegerType() ? guesses.of(variable, stmt) : std::nullopt)
      code.values[name] = *value;
  };
  ast::walk(&stmt, [&](const Stmt &part) {
    if (const auto *member = dyn_cast<clang::MemberExpr>(&part))
      note(*member->getMemberDecl(), file.spell(member));
    const auto *name = dyn_cast<clang::DeclRefExpr>(&part);
    if (name == nullptr)
      return;
    note(*name->getDecl(), name->getDecl()->getNameAsString());
    const clang::ArrayType *array = openacc::arrayTypeOfParameter(name);
    if (const auto *fixed = llvm::dyn_cast_or_null<clang::ConstantArrayType>(array))
      code.declaredLengths[file.spell(name)] = std::to_string(fixed->getZExtSize());
    else if (const auto *variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(array);
             variable != nullptr && isUnchanged(variable->getSizeExpr(), function))
      code.declaredLengths[file.spell(name)] = file.spell(variable->getSizeExpr());
  });
  for (auto [capture, name] : llvm::zip(captures, code.loop.names))
    if (std::optional<int64_t> length =
            capture.array != nullptr ? guesses.of(capture.array->getSizeExpr()) : std::nullopt)
      code.values[name.text] = *length;
  return code;
}

} // namespace porting

std::optional<Survey> surveyFile(std::span<const char *const> arguments, const Sizes &sizes,
                                 ir::Diagnostics &diagnostics) {
  std::optional<Survey> result;
  auto survey = [&](translate::Translation &file) {
    const clang::SourceManager &sources = file.context.getSourceManager();
    porting::Surveying state{
        file,
        {file, sizes},
        {.text = sources.getBufferData(sources.getMainFileID()).str(),
         .hostArchitecture = llvm::Triple(file.compiler.getTargetOpts().Triple).getArchName().str(),
         .optimizationLevel = file.compiler.getCodeGenOpts().OptimizationLevel,
         .allowsReassociation = file.context.getLangOpts().AllowFPReassoc != 0}};
    for (const clang::FunctionDecl *function : file.definitions.functions)
      if (file.editor.isUsers(function->getBody()->getBeginLoc())) {
        size_t known = state.numbers.size();
        porting::LoopSurveyor(state, *function).search(*function->getBody(), nullptr);
        if (state.numbers.size() > known)
          porting::findScopes(state, *function);
      }
    result = std::move(state.survey);
  };
  return runJob(
             arguments,
             [&](auto &compiler) { return porting::withHostFile(compiler, diagnostics, survey); })
             ? result
             : std::nullopt;
}

} // namespace aclang::frontend
