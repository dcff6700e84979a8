#include "clang-ext/porting/OpenMP.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/automatic/Candidates.h"
#include "clang-ext/porting/Accesses.h"
#include "clang-ext/porting/Announcements.h"
#include "clang-ext/porting/TargetLoop.h"

namespace aclang::frontend::porting {
namespace {

using Directive = clang::OMPExecutableDirective;

class FileWriter {
public:
  FileWriter(translate::Translation &file, const Translator &translator)
      : file(file), translator(translator) {}

  std::string run(ir::Diagnostics &diagnostics) {
    for (const clang::FunctionDecl *function : file.definitions.functions)
      if (file.editor.isUsers(function->getBody()->getBeginLoc()))
        search(*function, *function->getBody(), false);
    llvm::DenseSet<const clang::Stmt *> offloaded;
    for (const auto &[position, construct] : constructs) {
      ir::Location location = locationOf(file, construct.instances.front()->getBeginLoc());
      if (!construct.cause.empty()) {
        diagnostics.missed(location, "the loop stays on the host: " + construct.cause);
        continue;
      }
      diagnostics.done(location, "the loop is offloaded");
      offloaded.insert_range(construct.instances);
    }
    file.editor.keepOtherDirectives();
    if (offloaded.empty())
      return file.definitionsOfFlags() + file.editor.render();
    announceHostCode(file, offloaded);
    for (const auto &[position, construct] : constructs)
      if (construct.cause.empty())
        writeTargetLoop(file, *construct.instances.front(), construct.loop);
    std::map<std::string, size_t> constants;
    for (const clang::Stmt *loop : offloaded)
      constants.merge(constantsOfCallees(file, *loop));
    for (const auto &[name, end] : constants)
      file.editor.wrap(end, end, "", concat("\n#pragma omp declare target(", name, ")\n"));
    bool strays = llvm::any_of(file.ownFunctions(), [](const clang::FunctionDecl *function) {
      return mayMoveBeforeArray(function->getBody());
    });
    return concat(strays ? "#define ACLANG_POINTERS_STRAY 1\n" : "",
                  "#include <aclang/resident.h>\n", file.definitionsOfFlags(),
                  file.editor.render());
  }

private:
  /// One text, which the instances of a template share.
  struct Construct {
    std::vector<const Directive *> instances;
    TargetLoop loop;
    /// Why it stays on the host.
    std::string cause;
  };

  void search(const clang::FunctionDecl &function, const clang::Stmt &stmt, bool isEnclosed) {
    if (automatic::isParallel(stmt))
      return add(function, llvm::cast<Directive>(stmt), isEnclosed);
    if (!automatic::isOffloaded(stmt))
      ast::forEachChild(const_cast<clang::Stmt &>(stmt), [&](clang::Stmt *&child) {
        search(function, *child, isEnclosed || llvm::isa<Directive>(stmt));
      });
  }

  void add(const clang::FunctionDecl &function, const Directive &directive, bool isEnclosed) {
    Construct &construct = constructs[file.editor.at(directive.getBeginLoc())];
    construct.instances.push_back(&directive);
    try {
      if (isEnclosed)
        throw ir::UserError({}, "it stands inside another directive");
      if (!llvm::isa<clang::CompoundStmt>(function.getBody()))
        throw ir::UserError({}, "its function's body is not a plain block");
      std::vector<automatic::Capture> captures =
          finders.try_emplace(&function, function).first->second.capturesOf(directive);
      TargetLoop loop = planTargetLoop(
          directive, captures,
          translator.describeHostData(lowerHostLoop(file, function, directive, captures)));
      for (const std::string &use : loop.uses)
        if (std::string macro = macroIn(file, use, directive.getBeginLoc()); !macro.empty())
          throw ir::UserError({},
                              concat("its data cannot be named, since '", macro, "' is a macro"));
      if (construct.instances.size() > 1 && loop != construct.loop && construct.cause.empty())
        throw ir::UserError({}, "the instances of its template use different data");
      construct.loop = std::move(loop);
    } catch (const ir::UserError &cause) {
      construct.cause = describeCause(cause, locationOf(file, directive.getBeginLoc()));
    } catch (const std::logic_error &error) {
      construct.cause = concat("internal error: ", error.what());
    }
  }

  translate::Translation &file;
  const Translator &translator;
  std::map<const clang::FunctionDecl *, automatic::CaptureFinder> finders;
  /// By the position of their first tokens.
  std::map<size_t, Construct> constructs;
};

} // namespace

bool writeWithTargets(clang::CompilerInstance &compiler, const Translator &translator,
                      ir::Diagnostics &diagnostics) {
  return withHostFile(compiler, diagnostics, [&](translate::Translation &file) {
    file.requireNoForcedIncludes();
    translator.write(FileWriter(file, translator).run(diagnostics));
  });
}

} // namespace aclang::frontend::porting
