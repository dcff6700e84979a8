// The file as CUDA C++: kernels before each function, and calls of the runtime around each region.
#include "clang-ext/translate/CudaRecords.h"

#include "clang-ext/Identifiers.h"
#include "clang-ext/ast/Walk.h"
#include "clang-ext/hmpp/Codelets.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenACC.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::translate {

using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;
namespace tok = clang::tok;

namespace {

std::string stringLiteral(std::string_view bytes) {
  constexpr size_t width = 96;
  std::string text;
  std::string line;
  for (auto [position, byte] : llvm::enumerate(bytes)) {
    bool isPlain = llvm::isAlpha(byte) || byte == '_' || byte == '.';
    line += isPlain
                ? std::string(1, byte)
                : concat("\\", std::oct, static_cast<unsigned>(static_cast<unsigned char>(byte)));
    if (line.size() >= width || position + 1 == bytes.size())
      text += "\n    \"" + std::exchange(line, "") + "\"";
  }
  return text;
}

void forEachGlobal(const clang::DeclContext &scope,
                   llvm::function_ref<void(const clang::ValueDecl &)> visit) {
  for (const clang::Decl *declaration : scope.decls())
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      forEachGlobal(*llvm::cast<clang::DeclContext>(declaration), visit);
    else if (isa<clang::VarDecl, clang::FunctionDecl>(declaration) && !declaration->isTemplated())
      visit(*llvm::cast<clang::ValueDecl>(declaration));
}

class CudaWriter {
public:
  CudaWriter(Translation &file, const ir::Module &module, const CudaCode &code)
      : file(file), editor(file.editor), module(module), code(code),
        isC(!file.context.getLangOpts().CPlusPlus) {}

  std::string run() {
    file.becomesCxx = true;
    if (isC)
      renameKeywords(file);
    removeDeclarativeDirectives();
    for (auto [region, kernels] : llvm::zip(file.regions, code.gpuKernels))
      placeKernels(*region.parent, kernels);
    for (const clang::FunctionDecl *function : file.ownFunctions()) {
      removeAnnotations(*function);
      rewrite(*function->getBody(), false);
    }
    forEachGlobal(*file.context.getTranslationUnitDecl(),
                  [&](const clang::ValueDecl &each) { removeAnnotations(each); });
    if (isC)
      adaptToCxx(file);
    return concat("// Written by aclang. Build it with: nvcc FILE $(aclang "
                  "--print-cuda-flags)\n#include <aclang/cuda.h>\n",
                  isC ? "#include <aclang/c.h>\n" : "", file.definitionsOfFlags(),
                  file.context.getLangOpts().OpenMP == 0 ? "#undef _OPENMP\n" : "",
                  "\nstatic char aclang_regions[", std::max<size_t>(file.regions.size(), 1),
                  "];\n\n", isC ? "extern \"C\" {\n" : "", editor.render(),
                  isC ? "} // extern \"C\"\n" : "", epilogue());
  }

private:
  /// Generated code must not meet the user's macros.
  std::string withoutMacros(const std::string &text) const {
    clang::Preprocessor &preprocessor = file.compiler.getPreprocessor();
    std::set<std::string> names;
    for (llvm::StringRef rest = llvm::StringRef(text).drop_until(isOfName); !rest.empty();
         rest = rest.drop_while(isOfName).drop_until(isOfName)) {
      const clang::IdentifierInfo *name = preprocessor.getIdentifierInfo(rest.take_while(isOfName));
      const clang::MacroDirective *latest =
          name->hadMacroDefinition() ? preprocessor.getLocalMacroDirectiveHistory(name) : nullptr;
      if (latest != nullptr &&
          (editor.isUsers(latest->getLocation()) ||
           file.context.getSourceManager().isWrittenInCommandLineFile(latest->getLocation())))
        names.insert(name->getName().str());
    }
    std::string before;
    std::string after;
    for (const std::string &name : names) {
      before += concat("#pragma push_macro(\"", name, "\")\n#undef ", name, "\n");
      after += concat("#pragma pop_macro(\"", name, "\")\n");
    }
    return before + text + after;
  }

  void placeKernels(const clang::FunctionDecl &parent, const std::string &kernels) {
    const clang::Decl *outermost = &parent;
    while (!outermost->getLexicalDeclContext()->isTranslationUnit())
      outermost = llvm::cast<clang::Decl>(outermost->getLexicalDeclContext());
    if (parent.getTemplateInstantiationPattern() != nullptr ||
        !editor.isUsers(parent.getLocation()))
      throw Fault{parent.getLocation(),
                  "a region in a template or in a system header cannot be translated"};
    size_t first = editor.at(outermost->getBeginLoc());
    const std::vector<clang::Token> &tokens = editor.tokens();
    while (first > 0 && !tokens[first - 1].isOneOf(tok::semi, tok::r_brace) &&
           !tokens[first - 1].isAnnotation() && editor.isUsers(tokens[first - 1].getLocation()))
      --first;
    if (!kernels.empty())
      editor.wrap(first, first,
                  concat("\n", withoutMacros(concat("extern \"C++\" {\n", kernels, "}\n")), "\n"),
                  "");
  }

  /// `__attribute__((annotate("...")))` has come from a codelet's directive.
  void removeAnnotations(const clang::Decl &declaration) {
    for (const auto *attribute : declaration.specific_attrs<clang::AnnotateAttr>())
      if (std::optional<size_t> name = editor.find(attribute->getLocation());
          name && attribute->getAnnotation().starts_with(hmpp::annotationPrefix))
        editor.replace(*name - 3, *name + 5, "");
  }

  void removeDeclarativeDirectives() {
    const std::vector<clang::Token> &tokens = editor.tokens();
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].isNot(tok::annot_pragma_openmp) || !editor.isUsers(tokens[i].getLocation()))
        continue;
      std::string text = editor.textOf(i, editor.endOfDirective(i));
      if (llvm::StringRef(text).contains("unified_shared_memory") ||
          text.starts_with("metadirective") || text.starts_with("declare mapper"))
        throw Fault{tokens[i].getLocation(), "this directive cannot be translated to CUDA"};
      if (llvm::StringRef(text).contains("declare target") || text.starts_with("requires"))
        editor.replace(i, editor.endOfDirective(i), "");
    }
  }

  /// The variables that the region's own statements must leave as they found them.
  std::string keepPrivates(const Stmt &construct) {
    std::vector<const clang::Expr *> items;
    if (const auto *acc = dyn_cast<openacc::Construct>(&construct)) {
      for (const auto *clause : openacc::allOf<clang::OpenACCPrivateClause>(acc->clauses()))
        llvm::append_range(items, clause->getVarList());
      if (auto region = file.captures.find(acc); region != file.captures.end())
        for (const openacc::Capture &capture : region->second.captures)
          if (capture.isChangedPrivately)
            items.push_back(capture.expr);
    } else {
      const auto &omp = llvm::cast<clang::OMPExecutableDirective>(construct);
      openacc::Uses uses =
          openacc::usesOf(omp.hasAssociatedStmt() ? omp.getRawStmt() : &omp, file.context);
      for (const clang::OMPClause *clause : omp.clauses())
        for (const Stmt *child : llvm::make_filter_range(clause->children(), [&](const Stmt *) {
               return isa<clang::OMPPrivateClause, clang::OMPFirstprivateClause>(clause);
             }))
          if (const clang::ValueDecl *variable = openacc::nameOf(llvm::cast<clang::Expr>(child));
              variable != nullptr && !isLastPrivate(omp, variable) &&
              (variable->getType()->isScalarType() ? uses.of(variable).mayChange()
                                                   : uses.of(variable).mayChangeContents))
            items.push_back(llvm::cast<clang::Expr>(child));
    }
    std::string text;
    for (const clang::Expr *item : items) {
      SectionText section = sectionOf(file, item);
      std::string name = file.spell(section.base);
      text +=
          concat(" aclang::Kept aclang_kept", kept++, "(",
                 isa<clang::ArraySectionExpr>(item->IgnoreParenImpCasts())
                     ? concat("&", name, "[", section.dimensions[0].first, "], (",
                              section.dimensions[0].length, ") * ", section.dimensions[0].stride)
                     : concat("&", name, ", sizeof ", name),
                 ");");
    }
    return text;
  }

  static bool isLastPrivate(const clang::OMPExecutableDirective &directive,
                            const clang::ValueDecl *variable) {
    return llvm::any_of(directive.getClausesOfKind<clang::OMPLastprivateClause>(),
                        [&](const auto *clause) {
                          return llvm::any_of(clause->varlist(), [&](const clang::Expr *item) {
                            return openacc::nameOf(item) == variable;
                          });
                        });
  }

  void writeConstruct(const Stmt &stmt, DirectiveText text, std::optional<size_t> region) {
    size_t first = editor.at(stmt.getBeginLoc());
    size_t last = editor.lastOf(stmt);
    std::string indent =
        "\n" + editor.indentAt(editor.tokens()[editor.endOfDirective(first) + 1].getLocation());
    if (region)
      text.records.insert(text.records.begin(),
                          concat("{aclang::Region, &aclang_regions[", *region, "]}"));
    std::string arguments =
        concat("(aclang::Directive::", text.directive, ", ", file.siteOf(stmt.getBeginLoc()), ", {",
               text.records.empty() ? "" : indent + "    ",
               llvm::join(text.records, "," + indent + "    "), "})");
    std::string declaration = concat(
        "{ aclang::Construct aclang_construct",
        text.condition.empty() ? arguments
                               : concat(" = !(", text.condition,
                                        ") ? aclang::Construct() : aclang::Construct", arguments),
        ";");
    if (region)
      editor.wrap(first, last,
                  concat(declaration, indent, "if (aclang_construct.isLeftToHost()) {",
                         keepPrivates(stmt), indent),
                  " } }");
    else
      editor.wrap(first, last, declaration + (last == editor.endOfDirective(first) ? "" : indent),
                  " }");
  }

  void rewrite(const Stmt &stmt, bool isInRegion) {
    const auto *acc = dyn_cast<openacc::Construct>(&stmt);
    const auto *omp = dyn_cast<clang::OMPExecutableDirective>(&stmt);
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&stmt);
        declarations != nullptr && isa<clang::OpenACCDeclareDecl>(*declarations->decl_begin()))
      throw Fault{stmt.getBeginLoc(),
                  "'declare' in a function cannot be translated; use a data construct"};
    auto found = llvm::find_if(file.regions, [&](const FoundRegion &each) {
      return (acc != nullptr && each.compute == acc) || (omp != nullptr && each.directive == omp);
    });
    std::optional<size_t> region = found != file.regions.end()
                                       ? std::optional<size_t>(found - file.regions.begin())
                                       : std::nullopt;
    bool isForRuntime =
        region ||
        (omp != nullptr && clang::isOpenMPTargetDataManagementDirective(omp->getDirectiveKind())) ||
        (acc != nullptr && !openacc::isLoop(acc) &&
         !isa<clang::OpenACCAtomicConstruct, clang::OpenACCCacheConstruct>(acc));
    if (isForRuntime) {
      writeConstruct(stmt,
                     acc != nullptr
                         ? describe(file, *acc)
                         : describe(file, *omp, region ? passedTo(module.regions[*region]) : 0),
                     region);
    } else if (acc != nullptr || (omp != nullptr && isInRegion)) {
      if (std::string privates = keepPrivates(stmt); !privates.empty())
        editor.wrap(editor.at(stmt.getBeginLoc()), editor.lastOf(stmt), "{" + privates, " }");
    }
    // This takes what the front end put between a directive and its statement too.
    if (size_t first = omp != nullptr || acc != nullptr ? editor.at(stmt.getBeginLoc()) : 0;
        isa<clang::OpenACCComputeConstruct>(stmt))
      editor.replace(first, editor.at(openacc::bodyOf(*acc)->getBeginLoc()) - 1, "");
    else if (omp != nullptr && (isForRuntime || isInRegion))
      editor.replace(first, editor.endOfDirective(first), "");
    if (omp != nullptr && !omp->isStandaloneDirective())
      rewrite(*omp->getRawStmt(), isInRegion || region);
    else if (omp == nullptr)
      ast::forEachChild(const_cast<Stmt &>(stmt),
                        [&](Stmt *&child) { rewrite(*child, isInRegion || region); });
  }

  static size_t passedTo(const ir::Region &region) {
    return std::ranges::count_if(region.parameters,
                                 [](const ir::Var &each) { return each->symbol.empty(); });
  }

  std::string globals() const {
    std::set<std::string> wanted = code.symbols;
    std::string text;
    forEachGlobal(*file.context.getTranslationUnitDecl(), [&](const clang::ValueDecl &each) {
      using Attribute = clang::OMPDeclareTargetDeclAttr;
      const auto *variable = dyn_cast<clang::VarDecl>(&each);
      std::optional<Attribute::MapTypeTy> kind = Attribute::isDeclareTargetDeclaration(&each);
      bool isDefined =
          variable != nullptr && variable->hasDefinition() != clang::VarDecl::DeclarationOnly;
      bool isResident =
          isDefined && kind && kind != Attribute::MT_Link && editor.isUsers(each.getLocation());
      if (&each != each.getMostRecentDecl() || each.getIdentifier() == nullptr ||
          (!isResident && wanted.empty()) ||
          (wanted.erase(file.symbolOf(each)) == 0 && !isResident))
        return;
      std::string name = file.qualifiedName(each);
      text += concat("\n     {", pragmas::quote(file.symbolOf(each)), ", (const void *)&", name,
                     ", ", isResident ? "sizeof " + name : "0", "},");
    });
    if (!wanted.empty())
      throw Fault{file.regions.front().parent->getLocation(),
                  concat("a region uses '", *wanted.begin(), "', which cannot be named in CUDA")};
    return text;
  }

  std::string epilogue() const {
    return concat("\n// The same regions for the host's cores, and the plans that launch the "
                  "kernels of both.\n",
                  withoutMacros(concat(code.hostKernels, "static const char aclang_plans[] =",
                                       stringLiteral(code.image), ";\n\n",
                                       "static aclang::Registration aclang_registration "
                                       "__attribute__((init_priority(101)))(\n",
                                       "    aclang_plans, aclang_regions, ", file.regions.size(),
                                       ",\n    {", llvm::join(code.kernels, ",\n     "), "},\n")),
                  "    {", globals(), "});\n");
  }

  Translation &file;
  SourceEditor &editor;
  const ir::Module &module;
  const CudaCode &code;
  bool isC;
  size_t kept = 0;
};

} // namespace

std::string toCuda(Translation &file, const ir::Module &module, const CudaCode &code) {
  return CudaWriter(file, module, code).run();
}

} // namespace aclang::frontend::translate
