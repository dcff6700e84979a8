#include "clang-ext/mic/Offload.h"

#include "clang-ext/pragmas/OuterVariables.h"
#include "image/Mic.h"
#include "ir/Diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>

namespace aclang::frontend::mic {
using namespace pragmas;
using namespace image::mic;

namespace {

bool isStatic(const clang::ValueDecl &variable) {
  const auto *declared = llvm::dyn_cast<clang::VarDecl>(&variable);
  return declared != nullptr && declared->hasGlobalStorage();
}

bool isPointer(const clang::ValueDecl &variable) {
  clang::QualType type = variable.getType().getNonReferenceType();
  return type->isPointerType() && !type->isFunctionPointerType();
}

/// The text around one directive.
class Text {
public:
  Text(std::string site, bool isRegion, std::set<const clang::ValueDecl *> &forgotten)
      : site(std::move(site)), isRegion(isRegion), forgotten(forgotten) {}

  void add(const Item &item, const clang::ValueDecl &variable, bool mayChange) {
    clang::QualType type = variable.getType().getNonReferenceType();
    bool hasModifiers = !item.allocatesIf.empty() || !item.freesIf.empty();
    bool isWhole = !isPointer(variable) && (item.length.empty() || !type->isArrayType());
    if (isPointer(variable) && item.length.empty() && (item.isIn || item.isOut))
      throw Fault{item.where,
                  concat("the size of '", item.name, "' cannot be found; add ': length(...)'")};
    if (!isPointer(variable) && !isStatic(variable) && !hasModifiers)
      checkLocal(item, variable, mayChange);
    if (isRegion && type->isScalarType() && isWhole && !isStatic(variable) && !hasModifiers &&
        !item.isOut) {
      clauses += concat(" firstprivate(", item.name, ")");
      return;
    }

    std::string number = std::to_string(count++);
    std::string section = item.name;
    std::string whole =
        concat(quote(item.name), ", &", item.name, ", &", item.name, ", sizeof ", item.name);
    std::string range = whole;
    if (!isWhole) {
      declarations +=
          concat(" const long mic_first", number, " = ", item.first.empty() ? "0" : item.first,
                 ", mic_length", number, " = ", item.length.empty() ? "0" : item.length, ";");
      std::string pointer = item.name;
      if (type->isVoidPointerType()) {
        pointer = "mic_bytes" + number;
        declarations += concat(" char *", pointer, " = (char *)", item.name, ";");
      }
      section =
          concat(pointer, "[mic_first", number, ":mic_length", number, "]", item.innerDimensions);
      range = concat(quote(item.name), ", ", pointer, ", ", pointer, " + mic_first", number,
                     ", mic_length", number, " * (long)sizeof *", pointer);
    }
    bool lasts = isStatic(variable) && !isPointer(variable);
    if (lasts && !type->isIncompleteType())
      call(before, std::to_string(Static), whole);
    bool moves = item.isIn || item.isOut;
    // By default `nocopy` finds a pointer's data where it is, and anything else lives for one
    // directive.
    std::string usual = moves || !isPointer(variable) ? "1" : "0";
    std::string allocates = lasts ? "0" : item.allocatesIf.empty() ? usual : item.allocatesIf;
    std::string frees = lasts ? "0" : item.freesIf.empty() ? usual : item.freesIf;
    addLifetime(number, allocates, frees, range, lasts);
    if (isRegion)
      clauses += concat(" map(", moves ? "always, " : "", item.isIn ? "to" : "",
                        item.isOut ? "from" : "", moves ? "" : "alloc", ": ", section, ")");
    else if (moves)
      call(before, std::to_string((item.isIn ? int{In} : 0) | (item.isOut ? int{Out} : 0)), range);
  }

  /// What the statement names and no clause does goes both ways.
  void addImplicit(const OuterVariable &used) {
    const clang::ValueDecl &variable = *used.variable;
    clang::QualType type = variable.getType().getNonReferenceType();
    bool isOnDevice = variable.hasAttr<clang::OMPDeclareTargetDeclAttr>();
    if (type.isConstant(variable.getASTContext()) || type->isIncompleteType())
      return;
    if (isPointer(variable))
      clauses += isOnDevice ? concat(" map(alloc: ", variable.getNameAsString(), "[0:0])") : "";
    else if (!type->isScalarType() || used.mayChange || isStatic(variable))
      add({.name = variable.getNameAsString(),
           .isIn = true,
           .isOut = used.mayChange || !type->isScalarType()},
          variable, used.mayChange);
  }

  std::string declarations;
  std::string before;
  std::string clauses;
  std::string after;

private:
  void call(std::string &code, const std::string &flags, const std::string &range) const {
    code += concat(" __oclrt_mic(", flags, ", ", site, ", mic_device, ", range, ");");
  }

  /// A region's own map allocates and frees what is absent.
  void addLifetime(const std::string &number, const std::string &allocates,
                   const std::string &frees, const std::string &range, bool lasts) {
    if (lasts || (allocates == "1" && frees == "1"))
      return;
    declarations += concat(" const int mic_allocates", number, " = !!(", allocates, "), mic_frees",
                           number, " = !!(", frees, ");");
    before += concat(" if (!mic_allocates", number, " || !mic_frees", number, ")");
    call(before, concat("mic_allocates", number, " ? ", int{Allocates}, " : ", int{MustBePresent}),
         range);
    after += concat(" if (mic_frees", number, " && !mic_allocates", number, ")");
    call(after, std::to_string(Frees), range);
  }

  void checkLocal(const Item &item, const clang::ValueDecl &variable, bool mayChange) {
    bool isScalar = variable.getType().getNonReferenceType()->isScalarType();
    if (!item.isIn && (forgotten.contains(&variable) || (!isRegion && item.isOut)) &&
        (!item.isOut || !isRegion))
      throw Fault{item.where, concat("the device's copy of the local '", item.name,
                                     "' has ended with the directive that made it; add ",
                                     "alloc_if and free_if to both, or make it static")};
    if ((!isScalar && (item.isIn || !item.isOut)) || (isScalar && mayChange && !item.isOut))
      forgotten.insert(&variable);
  }

  std::string site;
  bool isRegion;
  std::set<const clang::ValueDecl *> &forgotten;
  size_t count = 0;
};

} // namespace

std::string prototypesFor(const clang::LangOptions &language) {
  return language.CPlusPlus ? concat("extern \"C\" { ", prototypes, " }") : std::string(prototypes);
}

std::vector<Token> OffloadWriter::write(llvm::StringRef family, const Pragma &pragma) {
  clang::Preprocessor &preprocessor = compiler.getPreprocessor();
  Clauses clauses = parse(preprocessor, family, pragma);
  std::vector<const clang::ValueDecl *> listed;
  for (const Item &item : clauses.items) {
    refuseIfHiddenByClass(compiler.getSema(), item.name, item.where);
    if (listed.emplace_back(findVariable(compiler.getSema(), item.name)) == nullptr)
      throw Fault{item.where, concat("'", item.name, "' is not a variable")};
  }
  bool isRegion = family == "offload";
  StatementReader body =
      isRegion ? StatementReader(preprocessor) : StatementReader([] { return make(tok::eof, {}); });
  std::vector<OuterVariable> used = outerVariablesOf(compiler.getSema(), body.tokens, true);

  CodeWriter code(preprocessor, pragma.begin);
  Text text(code.site(), isRegion, forgotten);
  for (auto [item, variable] : llvm::zip(clauses.items, listed))
    text.add(item, *variable, llvm::any_of(used, [&](const OuterVariable &each) {
               return each.variable == variable && each.mayChange;
             }));
  for (const OuterVariable &each : used)
    if (!llvm::is_contained(listed, each.variable))
      text.addImplicit(each);
  bool hasCondition = !clauses.condition.empty();
  code.write(concat("const int mic_offloads = !!(", hasCondition ? clauses.condition : "1",
                    "), mic_device = mic_offloads ? __oclrt_mic_device(", code.site(), ", ",
                    clauses.target, ", ", clauses.isMandatory, ") : 0;", text.declarations,
                    " (void)mic_device;"));
  // Each directive ends before the host goes on, so a signal has come by the time of any wait.
  for (const std::string &tag : clauses.tags)
    code.write(concat("(void)(", tag, ");"));
  code.write(concat("if (mic_offloads) {", text.before, " }"));
  if (isRegion) {
    code.writeOpenMP(concat("target", hasCondition ? " if(mic_offloads)" : "",
                            clauses.target != "-1" ? " device(mic_device)" : "", text.clauses));
    code.write("{");
    code.write(body.tokens);
    code.write("}");
  }
  code.write(concat("if (mic_offloads) {", text.after, " } }"));
  if (isRegion)
    code.write(body.lookahead);
  return code.tokens;
}

} // namespace aclang::frontend::mic
