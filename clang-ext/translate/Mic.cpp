// An OpenACC file with Xeon Phi's offload directives, and OpenMP inside them.
#include "clang-ext/translate/MicRegion.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/hmpp/Codelets.h"
#include "clang-ext/openacc/Declarations.h"
#include "clang-ext/translate/MicLoops.h"

#include <llvm/ADT/SetVector.h>

namespace aclang::frontend::translate {

using namespace openacc;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

class MicWriter {
public:
  MicWriter(Translation &file, const ir::Module &module, const std::vector<ir::RegionFacts> &facts)
      : file(file), editor(file.editor), module(module), facts(facts) {}

  std::string run() {
    for (const FoundRegion &region : file.regions)
      if (region.compute == nullptr || region.parent->getTemplateInstantiationPattern() != nullptr)
        throw Fault{
            region.parent->getLocation(),
            "only OpenACC regions outside templates can be translated to Xeon Phi directives"};
    if (std::vector<DeclaredGlobal> declared = findDeclaredGlobals(file.context); !declared.empty())
      throw Fault{declared.front().item->getExprLoc(),
                  "'declare' cannot be translated; use 'enter data'"};
    for (const clang::FunctionDecl *function : file.ownFunctions())
      ast::walk(function->getBody(), [&](const Stmt &part) { survey(part); });
    for (const clang::FunctionDecl *function : file.ownFunctions()) {
      if (isRoutine(*function) || hmpp::isCodelet(*function))
        onDevice.insert(function->getCanonicalDecl());
      rewrite(*function->getBody());
    }
    markDeclarations();
    editor.replaceInclude("openacc.h", "");
    return concat("/* Written by aclang. Build it with: aclang -fmic-offload FILE */\n",
                  file.definitionsOfFlags(), "#include <aclang/mic.h>\n\n", editor.render());
  }

private:
  void survey(const Stmt &stmt) {
    if (const auto *construct = dyn_cast<Construct>(&stmt);
        construct != nullptr && computeKindOf(construct) == Compute::None)
      for (const MicItem &item : itemsOf(file, *construct))
        everNamed.insert(item.variable);
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&stmt);
        declarations != nullptr && isa<clang::OpenACCDeclareDecl>(*declarations->decl_begin()))
      throw Fault{stmt.getBeginLoc(), "'declare' cannot be translated; use a data construct"};
    const auto *call = dyn_cast<clang::CallExpr>(&stmt);
    const clang::FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
    std::string name = callee != nullptr ? callee->getNameAsString() : "";
    if (name.starts_with("acc_") && !editor.isUsers(callee->getLocation()) &&
        !llvm::is_contained(
            {"acc_init", "acc_shutdown", "acc_malloc", "acc_free", "acc_wait", "acc_wait_all"},
            name))
      throw Fault{call->getBeginLoc(),
                  concat("'", name, "' cannot be translated; use a directive")};
    if (callee != nullptr && boundFunction(*callee) != callee)
      throw Fault{call->getBeginLoc(), "a routine with 'bind' cannot be translated"};
  }

  void rewrite(const Stmt &stmt) {
    const auto *construct = dyn_cast<Construct>(&stmt);
    if (construct != nullptr && computeKindOf(construct) != Compute::None) {
      size_t number =
          std::ranges::find(file.regions, construct, &FoundRegion::compute) - file.regions.begin();
      for (const clang::ValueDecl *variable :
           offloadRegion(file, *construct, module.regions.at(number), facts.at(number), everNamed))
        onDevice.insert(variable);
      return noteUses(stmt, false);
    }
    if (isa<clang::OpenACCHostDataConstruct, clang::OpenACCSetConstruct>(stmt))
      throw Fault{stmt.getBeginLoc(), "this directive cannot be translated"};
    if (const auto *atomic = dyn_cast<clang::OpenACCAtomicConstruct>(&stmt))
      writeAtomic(file, *atomic);
    else if (construct != nullptr && !isLoop(construct) &&
             !isa<clang::OpenACCCacheConstruct>(construct))
      writeData(*construct);
    ast::forEachChild(const_cast<Stmt &>(stmt), [&](Stmt *&child) { rewrite(*child); });
  }

  /// These transfers end before the host goes on, and so must wait for their queue.
  void writeData(const Construct &construct) {
    Around code = moveData(file, construct);
    std::string waits = waitsOf(file, construct);
    if (const auto *async = firstOf<clang::OpenACCAsyncClause>(construct.clauses()))
      waits += concat(" aclang_mic_wait(",
                      async->hasIntExpr() ? file.spell(async->getIntExpr()) : "0", ");");
    if (!code.after.empty())
      code.after.insert(0, " aclang_mic_wait_all();");
    std::string open = "{";
    if (const auto *condition = firstOf<clang::OpenACCIfClause>(construct.clauses())) {
      if (isa<clang::OpenACCDataConstruct>(construct))
        throw Fault{
            condition->getBeginLoc(),
            "'if' on a data construct cannot be translated; use 'enter data' and 'exit data'"};
      open = concat("{ if (", file.spell(condition->getConditionExpr()), ") {");
      code.after += " }";
    }
    editor.wrap(editor.at(construct.getBeginLoc()), editor.lastOf(construct),
                concat(open, waits, code.before, "\n"), code.after + " }");
    for (const MicItem &item : itemsOf(file, construct))
      if (!item.isPointer())
        onDevice.insert(item.variable);
  }

  /// A function's globals are not passed to it.
  void noteUses(const Stmt &code, bool isFunction) {
    ast::walk(&code, [&](const Stmt &part) {
      const auto *name = dyn_cast<clang::DeclRefExpr>(&part);
      if (name != nullptr && (isFunction || isa<clang::FunctionDecl>(name->getDecl()) ||
                              name->getType().isConstant(file.context)))
        onDevice.insert(nameOf(name));
    });
  }

  void markDeclarations() {
    std::set<size_t> starts;
    for (size_t i = 0; i < onDevice.size(); ++i) {
      const auto *variable = dyn_cast<clang::VarDecl>(onDevice[i]);
      if (!isa<clang::FunctionDecl>(onDevice[i]) &&
          (variable == nullptr || !variable->isFileVarDecl() ||
           variable->getType()->isPointerType()))
        continue;
      if (onDevice[i]->hasBody() && editor.isUsers(onDevice[i]->getBody()->getBeginLoc()))
        noteUses(*onDevice[i]->getBody(), true);
      for (const clang::Decl *each : onDevice[i]->redecls())
        if (std::optional<size_t> first =
                editor.find(llvm::cast<clang::DeclaratorDecl>(each)->getInnerLocStart());
            first && editor.isUsers(each->getLocation()) && !each->isImplicit() &&
            starts.insert(*first).second)
          editor.wrap(*first, *first, "__attribute__((target(mic))) ", "");
    }
  }

  Translation &file;
  SourceEditor &editor;
  const ir::Module &module;
  const std::vector<ir::RegionFacts> &facts;
  std::set<const clang::ValueDecl *> everNamed;
  llvm::SetVector<const clang::ValueDecl *> onDevice;
};

} // namespace

std::string toMic(Translation &file, const ir::Module &module,
                  const std::vector<ir::RegionFacts> &facts) {
  return MicWriter(file, module, facts).run();
}

} // namespace aclang::frontend::translate
