#include "clang-ext/lower/ModuleLowering.h"

#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/lower/CallTargets.h"
#include "clang-ext/lower/SupportLibrary.h"
#include "ir/Limits.h"
#include "ir/Walk.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/ScopeExit.h>

namespace aclang::frontend {

using llvm::dyn_cast;

namespace {

/// How far a recursion is followed in the hope that it ends.
constexpr size_t deepestCalls = 100;
constexpr size_t mostInstances = 2000;

struct Recursion : ir::UserError {
  using UserError::UserError;
};

} // namespace

ModuleLowering::ModuleLowering(clang::ASTContext &context, ModuleLowering *host)
    : context(context), output(host != nullptr ? host->output : std::make_shared<Output>()),
      mangler(context.createMangleContext()), isSupportLibrary(host != nullptr) {}

ModuleLowering::~ModuleLowering() = default;

SupportLibrary &ModuleLowering::support() {
  if (!supportLibrary)
    supportLibrary = std::make_unique<SupportLibrary>(*this);
  return *supportLibrary;
}

const CallTargets &ModuleLowering::callTargets() {
  if (!targets)
    targets = std::make_unique<CallTargets>(findCallTargets(context));
  return *targets;
}

ir::Location ModuleLowering::location(clang::SourceLocation where) {
  clang::PresumedLoc presumed = context.getSourceManager().getPresumedLoc(where);
  if (presumed.isInvalid())
    return {};
  std::shared_ptr<const std::string> &file = files[presumed.getFilename()];
  if (!file)
    file = std::make_shared<const std::string>(presumed.getFilename());
  if (context.getSourceManager().isInSystemHeader(where))
    systemFiles.insert(file);
  return {file, presumed.getLine(), presumed.getColumn()};
}

void ModuleLowering::fail(clang::SourceLocation where, const std::string &message) {
  throw ir::UserError(location(where), message);
}

llvm::SaveAndRestore<size_t> ModuleLowering::descend(const clang::Stmt &into) {
  if (depth >= ir::deepestSource)
    fail(into.getBeginLoc(),
         concat("statements, operators and calls nest more than ", ir::deepestSource,
                " deep here, which is the limit in a region"));
  return {depth, depth + 1};
}

void ModuleLowering::addRegion(ir::Region region, const clang::FunctionDecl &parent) {
  region.name =
      output->names.fresh(concat(parent.getNameAsString(), "_line", region.location.line));
  output->module.regions.push_back(std::move(region));
}

std::string ModuleLowering::nameOf(const clang::FunctionDecl &function) {
  std::string spelled = function.getNameAsString();
  return output->names.of(function.getCanonicalDecl(), spelled.substr(0, spelled.find('[')));
}

void ModuleLowering::addExport(const clang::FunctionDecl &definition) {
  std::string name = nameOf(definition);
  try {
    function(definition, definition.getLocation());
  } catch (const ir::UserError &error) {
    output->module.functions[name] = {
        .name = name, .location = error.location, .obstacle = error.message};
  }
  output->module.functions[name].symbol = symbolOf(definition);
}

std::string ModuleLowering::addFunction(ir::Function function) {
  std::string name = function.name = output->names.fresh(function.name);
  output->module.functions[name] = std::move(function);
  return name;
}

std::string ModuleLowering::function(const clang::FunctionDecl &declaration,
                                     clang::SourceLocation call, const KnownArguments &known) {
  std::string spelled = declaration.getNameAsString();
  const clang::FunctionDecl *definition = nullptr;
  if (!declaration.hasBody(definition)) {
    if (spelled.starts_with("__throw_"))
      fail(call, "this throws an exception, which a device cannot do");
    if (declaration.getBuiltinID() != 0 || declaration.isImplicit() ||
        context.getSourceManager().isInSystemHeader(declaration.getLocation()))
      fail(call, concat("'", spelled, "' cannot run on a device; call it outside the region"));
    definition = declaration.getMostRecentDecl();
  }
  if (forHost != nullptr && definition->isWeak())
    fail(call, concat("the link may replace '", spelled, "', which is weak"));
  if (definition->isVariadic())
    fail(call,
         concat("'", spelled, "' takes a variable number of arguments, which a device cannot"));

  if (known.empty() || !recursive.contains(definition)) {
    try {
      return instantiate({definition, {}}, call);
    } catch (const Recursion &) {
      // The outermost call of the recursion is the one whose arguments can end it.
      if (known.empty() || inProgress.contains({definition, {}}))
        throw;
      recursive.insert(definition);
    }
  }
  return instantiate({definition, known}, call);
}

std::string ModuleLowering::instantiate(const Instance &instance, clang::SourceLocation call) {
  const auto &[definition, known] = instance;
  std::string spelled = definition->getNameAsString();
  if (inProgress.contains(instance) || (!known.empty() && (inProgress.size() > deepestCalls ||
                                                           instanceNames.size() > mostInstances)))
    throw Recursion(location(call),
                    concat("'", spelled,
                           "' is recursive, to a depth that is not a small constant, ",
                           "which a device cannot run; rewrite it as a loop"));

  std::string name = nameOf(*definition);
  if (!known.empty()) {
    auto [entry, isNew] = instanceNames.try_emplace(instance);
    name = isNew ? entry->second = output->names.fresh(name) : entry->second;
  }
  ir::Functions &functions = output->module.functions;
  if (auto done = functions.find(name); done != functions.end() && done->second.obstacle.empty())
    return name;

  inProgress.insert(instance);
  llvm::scope_exit leave([&] { inProgress.erase(instance); });
  try {
    ir::Function result = BodyLowering(*this).function(*definition, name, known);
    result.symbol = result.isImported ? symbolOf(*definition) : "";
    // Once inlined, a library's statements stand at the line that the user wrote.
    if (isSupportLibrary || systemFiles.contains(result.location.file))
      ir::walk(result.body, [](ir::Stmt &stmt) { stmt.location = {}; });
    functions[name] = std::move(result);
  } catch (ir::UserError &error) {
    ir::UserError::Note note{location(call), concat("in '", spelled, "', which is called here")};
    // An error inside a library's header is told at the line that the user wrote.
    if (systemFiles.contains(error.location.file) && note.location &&
        !systemFiles.contains(note.location.file)) {
      error.notes.insert(error.notes.begin(),
                         {std::exchange(error.location, note.location), "it happens here"});
      error.message = concat("'", spelled, "' cannot run on a device: ", error.message);
    } else if (error.notes.empty() || error.notes.back().location.str() != note.location.str()) {
      error.notes.push_back(std::move(note));
    }
    throw;
  }
  return name;
}

std::string ModuleLowering::symbolOf(const clang::NamedDecl &declaration) {
  if (!mangler->shouldMangleDeclName(&declaration))
    return declaration.getNameAsString();
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&declaration))
    mangler->mangleName({constructor, clang::Ctor_Complete}, out);
  else if (const auto *destructor = dyn_cast<clang::CXXDestructorDecl>(&declaration))
    mangler->mangleName({destructor, clang::Dtor_Complete}, out);
  else
    mangler->mangleName(clang::GlobalDecl(&declaration), out);
  // An `asm` label comes with a mark that only LLVM reads.
  return symbol.substr(symbol.starts_with('\1') ? 1 : 0);
}

} // namespace aclang::frontend
