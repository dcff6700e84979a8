#include "clang-ext/translate/Translation.h"
#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/DataItems.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace aclang::frontend::translate {

using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;

namespace {

class SectionReader {
public:
  explicit SectionReader(const Translation &file) : file(file), context(file.context) {}

  SectionText read(const Expr *item) {
    section.name = file.spell(item);
    item = item->IgnoreParenImpCasts();
    descend(item);
    if (const clang::ArrayType *parameter = openacc::arrayTypeOfParameter(item))
      addDimension("0", declaredLength(*parameter), true);
    else if (isa<clang::CXXThisExpr>(item))
      addDimension("0", "1", true);
    bool isFollowed = !section.dimensions.empty() && section.base->getType()->isPointerType();
    if (section.base->HasSideEffects(context, false) || !(isFollowed || section.base->isGLValue()))
      throw Fault{item->getExprLoc(),
                  "an item of a data clause needs an address, and cannot have side effects"};
    if (isFollowed)
      follow(section.base);
    else
      findObject(section.base);
    section.origin = isFollowed ? section.object : "&" + operand(section.base);
    section.bytes = sizeOfElement();
    return section;
  }

private:
  std::string operand(const Expr *expr) const {
    bool isPostfix =
        isa<clang::DeclRefExpr, clang::MemberExpr, clang::ArraySubscriptExpr, clang::CXXThisExpr>(
            expr);
    return isPostfix ? file.spell(expr) : "(" + file.spell(expr) + ")";
  }

  std::string sizeOfElement() const { return type->isVoidType() ? "1" : "sizeof " + element; }

  std::string declaredLength(const clang::ArrayType &array) const {
    if (const auto *fixed = dyn_cast<clang::ConstantArrayType>(&array))
      return std::to_string(fixed->getZExtSize());
    const auto *variable = dyn_cast<clang::VariableArrayType>(&array);
    return variable != nullptr ? file.spell(variable->getSizeExpr()) : "";
  }

  void descend(const Expr *expr) {
    expr = expr->IgnoreParenImpCasts();
    if (!openacc::hasSection(expr)) {
      section.base = expr;
      element = operand(expr);
      type = expr->getType();
      return;
    }
    const auto *range = dyn_cast<clang::ArraySectionExpr>(expr);
    const auto *single = dyn_cast<clang::ArraySubscriptExpr>(expr);
    const Expr *base = range != nullptr ? range->getBase() : single->getBase();
    descend(base);
    const Expr *start = range != nullptr ? range->getLowerBound() : single->getIdx();
    std::string first = start != nullptr ? file.spell(start) : "0";
    if (range == nullptr || range->getColonLocFirst().isInvalid())
      return addDimension(first, "1", false);
    if (range->isOMPArraySection() && range->getStride() != nullptr)
      throw Fault{expr->getExprLoc(), "a section with a stride cannot be translated"};
    const clang::ArrayType *array = context.getAsArrayType(type);
    const clang::ArrayType *declared =
        array != nullptr ? array : openacc::arrayTypeOfParameter(base);
    std::string whole = declared != nullptr ? declaredLength(*declared) : "";
    if (const Expr *length = range->getLength()) {
      std::optional<llvm::APSInt> constant = length->getIntegerConstantExpr(context);
      return addDimension(
          first, file.spell(length),
          first == "0" &&
              whole == (constant ? std::to_string(constant->getExtValue()) : file.spell(length)));
    }
    if (whole.empty())
      throw Fault{expr->getExprLoc(), "the length of this section is not known; give it"};
    if (array != nullptr)
      whole = concat("sizeof ", element, " / sizeof ", element, "[0]");
    addDimension(first, first == "0" ? whole : concat("(", whole, ") - (", first, ")"),
                 first == "0");
  }

  void addDimension(const std::string &first, const std::string &length, bool isWhole) {
    if (!section.dimensions.empty())
      section.dimensions.back().holdsPointers = type->isPointerType();
    type = type->isPointerType() ? type->getPointeeType()
                                 : context.getAsArrayType(type)->getElementType();
    element += "[0]";
    section.dimensions.push_back({first, length, sizeOfElement(), false, isWhole});
  }

  void findObject(const Expr *place) {
    const Expr *whole = openacc::wholeOf(place);
    if (whole != nullptr && whole->getType()->isPointerType())
      follow(whole);
    else if (whole != nullptr)
      findObject(whole);
    else
      section.object = "&" + operand(place);
  }

  void follow(const Expr *pointer) {
    section.object = file.spell(pointer);
    if (openacc::mayBeAttached(pointer))
      section.holder = "&" + operand(pointer);
  }

  const Translation &file;
  clang::ASTContext &context;
  SectionText section;
  /// The first element of the dimensions so far, and its type.
  std::string element;
  clang::QualType type;
};

clang::PrintingPolicy policyFor(const Translation &file) {
  clang::PrintingPolicy policy = file.context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.Restrict &= !file.becomesCxx;
  return policy;
}

} // namespace

std::string Translation::spell(const Expr *expr) const {
  std::string text;
  llvm::raw_string_ostream out(text);
  expr->printPretty(out, nullptr, policyFor(*this));
  return editor.withNewNames(text);
}

std::string Translation::spell(clang::QualType type, const std::string &name) const {
  std::string text;
  llvm::raw_string_ostream out(text);
  type.print(out, policyFor(*this), name);
  return editor.withNewNames(text);
}

std::string Translation::qualifiedName(const clang::NamedDecl &declaration) const {
  std::string text;
  llvm::raw_string_ostream out(text);
  declaration.printQualifiedName(out, policyFor(*this));
  return editor.withNewNames(text);
}

std::string Translation::siteOf(clang::SourceLocation where) const {
  return pragmas::CodeWriter(compiler.getPreprocessor(), where).site();
}

std::string Translation::definitionsOfFlags() const {
  auto isUsed = [&](llvm::StringRef name) {
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    const clang::MacroInfo *macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
    return macro == nullptr || macro->isUsed();
  };
  std::string text;
  for (const auto &[macro, isUndefined] : compiler.getPreprocessorOpts().Macros) {
    auto [head, value] = llvm::StringRef(macro).split('=');
    llvm::StringRef name = head.split('(').first;
    if (name.starts_with("__GCC") || name.starts_with("__ACLANG_WITH") ||
        (isUndefined && name == "_OPENACC") || (name == "__ACLANG__" && !isUsed(name)))
      continue;
    text += concat("#undef ", name.str(), "\n");
    if (!isUndefined)
      text += concat("#define ", head.str(), " ", head.size() == macro.size() ? "1" : value.str(),
                     "\n");
  }
  return text;
}

void Translation::requireNoForcedIncludes() const {
  if (!compiler.getPreprocessorOpts().Includes.empty())
    throw ir::UserError({}, "a translation cannot hold what -include names; use #include");
}

std::vector<const clang::FunctionDecl *> Translation::ownFunctions() const {
  std::vector<const clang::FunctionDecl *> own;
  for (const clang::FunctionDecl *function : definitions.functions)
    if (editor.isUsers(function->getLocation()) &&
        function->getTemplateInstantiationPattern() == nullptr && !function->isImplicit())
      own.push_back(function);
  return own;
}

SectionText sectionOf(const Translation &file, const Expr *item) {
  return SectionReader(file).read(item);
}

std::string lengthOf(const Translation &file, const clang::VariableArrayType &array,
                     const clang::Stmt &code) {
  std::string length = file.spell(array.getSizeExpr());
  const clang::SourceManager &sources = file.context.getSourceManager();
  ast::walk(&code, [&](const clang::Stmt &part) {
    const auto *name = dyn_cast<clang::DeclRefExpr>(&part);
    if (name == nullptr ||
        !sources.isBeforeInTranslationUnit(name->getDecl()->getLocation(), code.getBeginLoc()))
      return;
    std::string row = file.spell(name);
    for (clang::QualType type = name->getType(); !type.isNull() && type->isVariablyModifiedType();
         row += "[0]") {
      const clang::ArrayType *inner = file.context.getAsArrayType(type);
      if (const auto *variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(inner);
          variable != nullptr && variable->getSizeExpr() == array.getSizeExpr())
        length = concat("sizeof ", row, " / ",
                        inner->getElementType()->isVariablyModifiedType()
                            ? "aclang::max(sizeof " + row + "[0], 1UL)"
                            : "sizeof " + row + "[0]");
      type = inner != nullptr ? inner->getElementType() : type->getPointeeType();
    }
  });
  return length;
}

} // namespace aclang::frontend::translate
