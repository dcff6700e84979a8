#include "clang-ext/porting/Announcements.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/automatic/Candidates.h"
#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/porting/HostFile.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::porting {

using clang::FunctionDecl;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;
using translate::Translation;

namespace {

/// The instances of a template share their text, so each edit is made once.
class Edits {
public:
  explicit Edits(translate::SourceEditor &editor) : editor(editor) {}

  void wrap(size_t first, size_t last, const std::string &before, const std::string &after) {
    if (made.emplace(first, last, before, after).second)
      editor.wrap(first, last, before, after);
  }

private:
  translate::SourceEditor &editor;
  std::set<std::tuple<size_t, size_t, std::string, std::string>> made;
};

bool anyIn(const Stmt *stmt, llvm::function_ref<bool(const Stmt &)> test) {
  bool found = false;
  ast::walk(stmt, [&](const Stmt &part) { found = found || test(part); });
  return found;
}

/// Jumps would pass the calls, and nothing marks the end of memory that has no name.
bool canBeTracked(const FunctionDecl &function) {
  return !keepsHeapCalls(function) && !anyIn(function.getBody(), [](const Stmt &part) {
    const auto *call = dyn_cast<clang::CallExpr>(&part);
    const auto *temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&part);
    std::string callee = call != nullptr && call->getDirectCallee() != nullptr
                             ? libraryName(*call->getDirectCallee())
                             : "";
    const auto *declarations = dyn_cast<clang::DeclStmt>(&part);
    if (declarations != nullptr && llvm::any_of(declarations->decls(), [](const clang::Decl *each) {
          const auto *record = dyn_cast<clang::RecordDecl>(each);
          return record != nullptr && record->isAnonymousStructOrUnion();
        }))
      return true;
    return isa<clang::LabelStmt>(part) || callee == "alloca" || callee.ends_with("setjmp") ||
           (isa<clang::CompoundLiteralExpr>(part) &&
            llvm::cast<clang::Expr>(part).getType()->isArrayType()) ||
           (temporary != nullptr && temporary->getExtendingDecl() != nullptr &&
            !temporary->getType()->isScalarType());
  });
}

class FunctionAnnouncer {
public:
  FunctionAnnouncer(Translation &file, const Offloading &offloading, EffectFinder &finder,
                    Edits &edits, const FunctionDecl &function)
      : file(file), editor(file.editor), offloading(offloading), finder(finder), edits(edits),
        function(function), uses(openacc::usesOfFunction(function)),
        isAllOnHost(function.isMain()) {}

  void run() {
    const auto &body = *llvm::cast<clang::CompoundStmt>(function.getBody());
    bool isTracked = canBeTracked(function);
    std::string line = lineOf(body.body_empty() ? body : *body.body_front());
    std::string start = line + (isTracked ? "ACLANG_TRACKED;" : "ACLANG_UNTRACKED;");
    size_t brace = editor.at(body.getLBracLoc());
    for (const clang::ParmVarDecl *parameter : function.parameters())
      if (std::string mark = isTracked ? lifetimeOf(*parameter) : ""; !mark.empty())
        start += line + mark;
    edits.wrap(brace, brace, "", start);
    if (isTracked)
      place(body, false);
  }

private:
  std::string lineOf(const Stmt &stmt) const {
    const auto *directive = dyn_cast<clang::OMPExecutableDirective>(&stmt);
    return directive != nullptr && !directive->isStandaloneDirective()
               ? lineOf(*directive->getRawStmt())
               : "\n" + editor.indentAt(stmt.getBeginLoc());
  }

  bool mayGoToDevice(const clang::VarDecl &variable) const {
    clang::QualType type = variable.getType();
    if (!variable.hasLocalStorage() || type->isReferenceType())
      return true;
    return !type->isScalarType() &&
           (uses.of(&variable).escapes || anyIn(function.getBody(), [&](const Stmt &part) {
              return offloading.loops.contains(&part) &&
                     openacc::usesOf(&part, file.context).variables.contains(&variable);
            }));
  }

  std::string lifetimeOf(const clang::VarDecl &variable) const {
    HostEffects end = finder.ofDestroying(variable.getType());
    if (!variable.hasLocalStorage() || variable.getType()->isReferenceType())
      return "";
    if (end.leaves || end.touchesData() || variable.hasAttr<clang::CleanupAttr>() ||
        isa<clang::DecompositionDecl>(variable))
      return "ACLANG_LEAVE_AT_END;";
    return mayGoToDevice(variable) ? concat("ACLANG_LOCAL(", variable.getNameAsString(), ");") : "";
  }

  /// Null if the pointer may be another when the statement uses it.
  std::optional<std::string> callFor(const HostEffects::Reach &reach, const Stmt &stmt,
                                     const HostEffects &effects) const {
    const auto *variable = llvm::cast_or_null<clang::VarDecl>(reach.variable);
    std::string call = reach.writes ? "aclang_host_writes" : "aclang_host_reads";
    bool isInside =
        variable != nullptr && !file.context.getSourceManager().isBeforeInTranslationUnit(
                                   variable->getLocation(), stmt.getBeginLoc());
    bool isReference = variable != nullptr && variable->getType()->isReferenceType();
    if (reach.pointer == nullptr && !isReference && !mayGoToDevice(*variable))
      return "";
    if (function.getTemplateInstantiationPattern() != nullptr || isInside)
      return std::nullopt;
    if (reach.pointer == nullptr) {
      std::string name = nameIn(file, function, *variable);
      return isReference || variable->getType()->isIncompleteType()
                 ? concat(call, "(&", name, ")")
                 : concat(call, "_variable(", name, ")");
    }
    bool isPointer =
        variable != nullptr && variable->getType().getNonReferenceType()->isPointerType();
    if ((isPointer && openacc::usesOf(&stmt, file.context).of(variable).mayChange()) ||
        ((reach.isInMemory || (isPointer && uses.of(variable).escapes)) &&
         (effects.storesPointers || effects.launches > 0)))
      return std::nullopt;
    std::string pointer = file.spell(reach.pointer);
    if (const auto *member = dyn_cast<clang::MemberExpr>(reach.pointer);
        isPointer && member != nullptr && member->getMemberDecl() != variable &&
        isa<clang::FieldDecl>(member->getMemberDecl()))
      return concat(call, "_member(", nameIn(file, function, *variable), ", ", pointer, ")");
    return concat(call, "(", pointer, ")");
  }

  std::vector<std::string> callsFor(const Stmt &stmt, const HostEffects &effects) {
    std::vector<std::string> calls;
    bool readsAny = effects.readsAny;
    bool writesAny = effects.writesAny;
    for (const HostEffects::Reach &reach : effects.reaches)
      if (std::optional<std::string> call = callFor(reach, stmt, effects);
          !call || !macroIn(file, *call, stmt.getBeginLoc()).empty())
        (reach.writes ? writesAny : readsAny) = true;
      else if (!call->empty() && !llvm::is_contained(calls, *call))
        calls.push_back(*call);
    std::erase_if(calls, [&, all = calls](llvm::StringRef call) {
      return call.consume_front("aclang_host_reads") &&
             (readsAny || llvm::is_contained(all, "aclang_host_writes" + call.str()));
    });
    if (writesAny)
      calls = {"aclang_host_writes_all()"};
    else if (readsAny)
      calls.emplace_back("aclang_host_reads_all()");
    return isAllOnHost ? std::vector<std::string>() : calls;
  }

  /// Whether it touches data after one of its launches, or hands one a temporary.
  bool mixesWithLaunches(const Stmt &stmt, const HostEffects &effects) {
    size_t inArguments = 0;
    bool isOneCall =
        effects.launches == 1 && isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(stmt);
    bool hasTemporary = anyIn(&stmt, [&](const Stmt &part) {
      if (offloading.tracked.contains(definitionCalledBy(part)))
        for (const Stmt *child : part.children())
          inArguments += finder.of(child).reaches.size();
      return isa<clang::MaterializeTemporaryExpr, clang::CompoundLiteralExpr>(part) &&
             !llvm::cast<clang::Expr>(part).getType()->isScalarType();
    });
    return hasTemporary || !isOneCall || effects.readsAny || effects.writesAny ||
           inArguments < effects.reaches.size();
  }

  void placeAround(const Stmt &stmt, const HostEffects &effects, bool isAlone) {
    std::vector<std::string> before;
    std::vector<std::string> after;
    if (effects.leaves || (effects.launches > 0 && mixesWithLaunches(stmt, effects))) {
      // Variables that end inside it are not marked.
      bool leaves = effects.leaves || !isa<clang::Expr, clang::DeclStmt, clang::ReturnStmt>(stmt);
      before = {leaves ? "aclang_leave()" : "aclang_pause()"};
      after.assign(isa<clang::ReturnStmt>(stmt) ? 0 : 1, "aclang_resume();");
      isAllOnHost = true;
    } else {
      before = callsFor(stmt, effects);
      isAllOnHost = effects.launches == 0 &&
                    (isAllOnHost || llvm::is_contained(before, "aclang_host_writes_all()"));
    }
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&stmt))
      for (const clang::Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<clang::VarDecl>(declaration))
          if (std::string mark = lifetimeOf(*variable); !mark.empty())
            after.push_back(mark);
    std::string line = lineOf(stmt);
    if (!before.empty() || !after.empty())
      edits.wrap(
          editor.at(stmt.getBeginLoc()), editor.lastOf(stmt),
          concat(isAlone ? "{ " : "", llvm::join(before, "; "), before.empty() ? "" : ";" + line),
          concat(after.empty() ? "" : line, llvm::join(after, " "), isAlone ? " }" : ""));
  }

  /// The statements inside one that can be announced apart, and the expressions around those.
  static std::pair<std::vector<const Stmt *>, std::vector<const Stmt *>> partsOf(const Stmt &stmt) {
    if (const auto *branch = dyn_cast<clang::IfStmt>(&stmt);
        branch != nullptr && !branch->isConstexpr() && !branch->isConsteval())
      return {{branch->getThen(), branch->getElse()},
              {branch->getInit(), branch->getConditionVariableDeclStmt(), branch->getCond()}};
    if (const auto *loop = dyn_cast<clang::ForStmt>(&stmt))
      return {
          {loop->getBody()},
          {loop->getInit(), loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getInc()}};
    if (const auto *loop = dyn_cast<clang::WhileStmt>(&stmt))
      return {{loop->getBody()}, {loop->getConditionVariableDeclStmt(), loop->getCond()}};
    if (const auto *loop = dyn_cast<clang::DoStmt>(&stmt))
      return {{loop->getBody()}, {loop->getCond()}};
    if (const auto *attempt = dyn_cast<clang::CXXTryStmt>(&stmt)) {
      std::vector<const Stmt *> blocks = {attempt->getTryBlock()};
      for (unsigned i = 0; i < attempt->getNumHandlers(); ++i)
        blocks.push_back(attempt->getHandler(i)->getHandlerBlock());
      return {blocks, {}};
    }
    if (isa<clang::CompoundStmt>(stmt))
      return {{stmt.child_begin(), stmt.child_end()}, {}};
    return {};
  }

  bool declaresMarkedVariable(const Stmt *stmt) const {
    const auto *declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(stmt);
    return declarations != nullptr &&
           llvm::any_of(declarations->decls(), [&](const clang::Decl *each) {
             return isa<clang::VarDecl>(each) &&
                    !lifetimeOf(*llvm::cast<clang::VarDecl>(each)).empty();
           });
  }

  bool fitsInHeader(const Stmt *part) {
    HostEffects effects = finder.of(part);
    // A condition that declares a variable has no text of its own.
    bool isDeclaration = anyIn(part, [&](const Stmt &each) {
      const auto *name = dyn_cast<clang::DeclRefExpr>(&each);
      return name != nullptr && name->getLocation() == name->getDecl()->getLocation();
    });
    return part == nullptr ||
           (!effects.leaves && !declaresMarkedVariable(part) &&
            (effects.launches == 0 || !mixesWithLaunches(*part, effects)) &&
            ((isa<clang::Expr>(part) && !isDeclaration) || !effects.touchesData()));
  }

  void place(const Stmt &stmt, bool isAlone) {
    if (offloading.loops.contains(&stmt)) {
      isAllOnHost = false;
      return;
    }
    HostEffects effects = finder.of(&stmt);
    auto [inner, header] = partsOf(stmt);
    bool isLoop = isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(stmt) &&
                  !stmt.getBeginLoc().isMacroID();
    bool isWhole =
        effects.launches == 0 && &stmt != function.getBody() &&
        (isLoop || stmt.getBeginLoc().isMacroID() ||
         llvm::any_of(inner, [&](const Stmt *each) { return declaresMarkedVariable(each); }));
    if (inner.empty() || isWhole ||
        !llvm::all_of(header, [&](auto *part) { return fitsInHeader(part); }))
      return placeAround(stmt, effects, isAlone);

    bool isBlock = isa<clang::CompoundStmt>(stmt);
    isAllOnHost &= isBlock || effects.launches == 0;
    bool wasAllOnHost = isAllOnHost;
    // A destructor leaves the tracking off.
    if (isBlock && &stmt != function.getBody() && !isa<clang::ReturnStmt>(inner.back()) &&
        effects.leaves &&
        llvm::any_of(inner, [&](const Stmt *each) { return declaresMarkedVariable(each); })) {
      size_t brace = editor.at(stmt.getBeginLoc());
      edits.wrap(brace, brace, "", lineOf(*inner.front()) + "ACLANG_TRACKED;");
    }
    for (const Stmt *part : header)
      if (std::vector<std::string> calls =
              part != nullptr ? callsFor(*part, finder.of(part)) : std::vector<std::string>();
          !calls.empty())
        edits.wrap(editor.at(part->getBeginLoc()), editor.at(part->getEndLoc()),
                   "(" + llvm::join(calls, ", ") + ", ", ")");
    for (const Stmt *each : inner)
      if (each != nullptr) {
        place(*each, !isBlock);
        isAllOnHost = isBlock ? isAllOnHost : wasAllOnHost;
      }
  }

  Translation &file;
  translate::SourceEditor &editor;
  const Offloading &offloading;
  EffectFinder &finder;
  Edits &edits;
  const FunctionDecl &function;
  openacc::Uses uses;
  /// The device has nothing at this point.
  bool isAllOnHost;
};

void replaceHeapCall(Translation &file, const Stmt &stmt, Edits &edits) {
  translate::SourceEditor &editor = file.editor;
  auto wrap = [&](const Stmt &part, const std::string &before, const std::string &after) {
    edits.wrap(editor.at(part.getBeginLoc()), editor.at(part.getEndLoc()), before, after);
  };
  if (const auto *made = dyn_cast<clang::CXXNewExpr>(&stmt)) {
    // As written, since a template's instances share it.
    clang::SourceRange size = (*made->getArraySize())->getSourceRange();
    std::string text = editor.textOf(editor.at(size.getBegin()), editor.at(size.getEnd()));
    return wrap(stmt, "aclang_new(", concat(", ", text, ")"));
  }
  if (const auto *ended = dyn_cast<clang::CXXDeleteExpr>(&stmt))
    return wrap(*ended->getArgument(), "aclang_delete(", ")");
  const auto &call = llvm::cast<clang::CallExpr>(stmt);
  editor.replace(editor.at(call.getCallee()->getBeginLoc()),
                 editor.at(call.getCallee()->getEndLoc()),
                 "aclang_" + libraryName(*call.getDirectCallee()));
}

/// Whether a call is sure to run this text, and to start at its first statement.
bool mayTrackForCallers(const FunctionDecl &function) {
  const clang::SourceManager &sources = function.getASTContext().getSourceManager();
  return !isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function) &&
         (!function.isExternallyVisible() ||
          sources.isInMainFile(sources.getExpansionLoc(function.getLocation())));
}

} // namespace

void announceHostCode(Translation &file, llvm::DenseSet<const Stmt *> loops) {
  Offloading offloading{std::move(loops)};
  std::vector<const FunctionDecl *> own;
  llvm::copy_if(file.definitions.functions, std::back_inserter(own), [&](const FunctionDecl *each) {
    return file.editor.isUsers(each->getBody()->getBeginLoc()) && !each->isDefaulted() &&
           !each->isImplicit();
  });
  std::set<clang::SourceLocation> launching;
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (const FunctionDecl *function : own)
      if (isa<clang::CompoundStmt>(function->getBody()) &&
          (!function->isConstexpr() || isLambdaCallOperator(function)) &&
          anyIn(function->getBody(), [&](const Stmt &part) {
            return offloading.loops.contains(&part) ||
                   offloading.tracked.contains(definitionCalledBy(part));
          })) {
        launching.insert(function->getBody()->getBeginLoc());
        hasGrown |= mayTrackForCallers(*function) && offloading.tracked.insert(function).second;
      }

  EffectFinder finder(file, offloading);
  Edits edits(file.editor);
  for (const FunctionDecl *function : own)
    if (launching.contains(function->getBody()->getBeginLoc()))
      FunctionAnnouncer(file, offloading, finder, edits, *function).run();
  for (const FunctionDecl *function : own) {
    if (keepsHeapCalls(*function))
      continue;
    llvm::DenseSet<const Stmt *> onDevice;
    ast::walk(function->getBody(), [&](const Stmt &region) {
      if (automatic::isOffloaded(region))
        ast::walk(&region, [&](const Stmt &part) { onDevice.insert(&part); });
    });
    std::vector<const Stmt *> code = {function->getBody()};
    if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(function))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits())
        code.push_back(initializer->getInit());
    for (const Stmt *each : code)
      ast::walk(each, [&](const Stmt &part) {
        if (isReplacedHeapCall(file, part) && !onDevice.contains(&part))
          replaceHeapCall(file, part, edits);
      });
  }
}

} // namespace aclang::frontend::porting
