// C as C++. The runtime's <aclang/c.h> has the keywords that a macro can supply.
#include "clang-ext/translate/Translation.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>

namespace aclang::frontend::translate {

using clang::Expr;
using llvm::dyn_cast;

namespace {

/// C++ has no variable lengths in a function's type, and nothing but a length in brackets.
bool needsOtherType(const clang::ParmVarDecl &parameter) {
  const clang::ArrayType *array = parameter.getOriginalType()->getAsArrayTypeUnsafe();
  return parameter.getOriginalType()->isVariablyModifiedType() ||
         (array != nullptr && (array->getIndexTypeCVRQualifiers() != 0 ||
                               array->getSizeModifier() != clang::ArraySizeModifier::Normal));
}

clang::QualType pointerTypeOf(const clang::ParmVarDecl &parameter) {
  return parameter.getASTContext().getQualifiedType(
      parameter.getASTContext().getPointerType(parameter.getType()->getPointeeType()),
      parameter.getType().getQualifiers());
}

class Adapter : public clang::DynamicRecursiveASTVisitor {
public:
  explicit Adapter(Translation &file) : file(file), editor(file.editor) {
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(clang::Decl *declaration) override {
    return declaration == nullptr ||
           (!llvm::isa<clang::TranslationUnitDecl, clang::CapturedDecl>(declaration) &&
            !editor.isUsers(declaration->getLocation())) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitFunctionDecl(clang::FunctionDecl *function) override {
    if (!function->hasWrittenPrototype() && function->getNumParams() > 0 && !function->isImplicit())
      fault = {function->getLocation(),
               "C++ has no old-style definitions; give the parameters their types in the list"};
    std::string casts;
    for (const clang::ParmVarDecl *parameter : function->parameters()) {
      std::optional<size_t> first = editor.find(parameter->getBeginLoc());
      std::optional<size_t> last = editor.find(parameter->getEndLoc());
      if (!first || !last || !needsOtherType(*parameter))
        continue;
      std::string name = parameter->getNameAsString();
      clang::QualType type = pointerTypeOf(*parameter);
      if (!type->isVariablyModifiedType()) {
        editor.replace(*first, *last, file.spell(type, name));
        continue;
      }
      bool isConstant = file.context.getBaseElementType(type->getPointeeType()).isConstQualified();
      editor.replace(
          *first, *last,
          concat(isConstant ? "const " : "", "void *", name, name.empty() ? "" : "_data"));
      if (!name.empty() && parameter->isReferenced())
        casts += concat("\n  ", file.spell(type, name), " = (",
                        file.spell(type.getUnqualifiedType()), ")", name, "_data;");
    }
    if (function->doesThisDeclarationHaveABody() && !casts.empty()) {
      size_t brace = editor.at(function->getBody()->getBeginLoc());
      editor.wrap(brace, brace, "", casts);
    }
    return true;
  }

  /// GCC's C++ takes no two variable lengths for the same.
  bool VisitVarDecl(clang::VarDecl *variable) override {
    if (const clang::VarDecl *earlier = variable->getPreviousDecl();
        earlier != nullptr && !earlier->hasExternalStorage() && !variable->hasExternalStorage())
      fault = {earlier->getLocation(), "C++ cannot define a variable twice; keep one definition"};
    keepLinkage(*variable);
    if (variable->hasInit() && variable->getType()->isPointerType() &&
        variable->getType()->isVariablyModifiedType() &&
        variable->getType()->getContainedAutoType() == nullptr)
      cast(*variable->getInit(),
           concat("__typeof__(", editor.withNewNames(variable->getNameAsString()), ")"));
    return true;
  }

  bool VisitUnaryOperator(clang::UnaryOperator *operation) override {
    if (operation->isIncrementDecrementOp())
      checkStep(*operation);
    else if (operation->isArithmeticOp())
      keepUnsigned(*operation->getSubExpr());
    return true;
  }

  bool VisitRecordTypeLoc(clang::RecordTypeLoc type) override {
    checkScope(*type.getDecl()->getDefinitionOrSelf(), type.getBeginLoc());
    return true;
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr *name) override {
    if (const auto *enumeration = dyn_cast<clang::EnumDecl>(name->getDecl()->getDeclContext()))
      checkScope(*enumeration, name->getLocation());
    return true;
  }

  bool VisitBinaryOperator(clang::BinaryOperator *operation) override {
    if (operation->isCompoundAssignmentOp())
      checkStep(*operation);
    if (!operation->isEqualityOp() && !operation->isLogicalOp() && !operation->isCommaOp() &&
        operation->getOpcode() != clang::BO_Assign) {
      keepUnsigned(*operation->getLHS());
      keepUnsigned(*operation->getRHS());
    }
    if (operation->getOpcode() == clang::BO_Assign && operation->getType()->isPointerType() &&
        operation->getType()->isVariablyModifiedType())
      cast(*operation->getRHS(), concat("__typeof__(", file.spell(operation->getLHS()), ")"));
    return true;
  }

  bool VisitCallExpr(clang::CallExpr *call) override {
    const clang::FunctionDecl *callee = call->getDirectCallee();
    if (callee == nullptr ||
        !editor.isUsers(file.context.getSourceManager().getSpellingLoc(call->getRParenLoc())))
      return true;
    // C++'s versions of these return a pointer to constants when they are given one.
    if (!editor.isUsers(callee->getLocation()) &&
        llvm::is_contained({"strchr", "strrchr", "strstr", "strpbrk", "memchr"}, callee->getName()))
      enclose(*call, file.spell(call->getType()));
    for (auto [argument, parameter] : llvm::zip(call->arguments(), callee->parameters())) {
      clang::QualType given = argument->IgnoreImpCasts()->getType();
      // C++ would pick the overload of `sqrt` or `abs` for the argument's own type.
      if (!editor.isUsers(callee->getLocation()) && given->isRealType() &&
          parameter->getType()->isRealType() &&
          (given->isRealFloatingType() || parameter->getType()->isRealFloatingType() ||
           callee->getName() == "abs") &&
          !file.context.hasSameUnqualifiedType(given, parameter->getType()))
        cast(*argument, file.spell(parameter->getType().getUnqualifiedType()));
      if (parameter->getType()->isVariablyModifiedType())
        done.insert(argument);
    }
    return true;
  }

  bool VisitImplicitCastExpr(clang::ImplicitCastExpr *conversion) override {
    clang::QualType to = conversion->getType();
    clang::QualType from = conversion->getSubExpr()->getType();
    clang::CastKind kind = conversion->getCastKind();
    bool changesPointer =
        to->isPointerType() && from->isPointerType() && kind != clang::CK_LValueToRValue &&
        ((llvm::is_contained({clang::CK_BitCast, clang::CK_NullToPointer}, kind) &&
          (!to->isVoidPointerType() || from->isFunctionPointerType())) ||
         (from->getPointeeType().isConstQualified() && !to->getPointeeType().isConstQualified()));
    const auto *name = dyn_cast<clang::DeclRefExpr>(conversion->IgnoreParenImpCasts());
    bool makesEnumerator =
        to->isEnumeralType() && kind == clang::CK_IntegralCast &&
        (name == nullptr || !llvm::isa<clang::EnumConstantDecl>(name->getDecl()));
    if (changesPointer || makesEnumerator) {
      // C++ has a NULL of its own.
      bool isNull = from->isVoidPointerType() &&
                    file.context.getSourceManager().isInSystemMacro(conversion->getBeginLoc()) &&
                    conversion->getSubExpr()->isNullPointerConstant(
                        file.context, Expr::NPC_NeverValueDependent) != Expr::NPCK_NotNull;
      cast(*conversion, file.spell(to.getUnqualifiedType()), isNull);
    }
    return true;
  }

  bool VisitUnaryExprOrTypeTraitExpr(clang::UnaryExprOrTypeTraitExpr *size) override {
    // In C++, such a value may be a `char`, a `bool` or a whole array.
    const Expr *value = size->isArgumentType() ? nullptr : size->getArgumentExpr()->IgnoreParens();
    if (llvm::isa_and_nonnull<clang::CharacterLiteral, clang::BinaryOperator, clang::UnaryOperator,
                              clang::ConditionalOperator>(value) &&
        !value->isLValue() && value->getType()->isScalarType() &&
        editor.isUsers(file.context.getSourceManager().getSpellingLoc(size->getOperatorLoc())))
      cast(*value, value->getType()->isPointerType() ? "void *" : file.spell(value->getType()));
    return true;
  }

  bool VisitExpr(Expr *expr) override {
    if ((llvm::isa<clang::GenericSelectionExpr>(expr) || expr->getType()->isAnyComplexType() ||
         expr->getType()->isAtomicType()) &&
        editor.isUsers(file.context.getSourceManager().getSpellingLoc(expr->getExprLoc())))
      fault = {expr->getExprLoc(),
               "C++ has no _Generic, _Complex or _Atomic, so this cannot be translated"};
    return true;
  }

  /// Nothing may be thrown through Clang.
  std::optional<Fault> fault;

private:
  /// C computes with an enum that has no negative value as `unsigned`, and C++ as `int`.
  void keepUnsigned(const Expr &operand) {
    if (operand.IgnoreImpCasts()->getType()->isEnumeralType() &&
        operand.getType()->isSpecificBuiltinType(clang::BuiltinType::UInt) && !operand.isLValue())
      cast(operand, "unsigned");
  }

  /// In C++, a constant is its file's own unless it is declared `extern`.
  void keepLinkage(const clang::VarDecl &variable) {
    std::optional<size_t> first = editor.find(variable.getBeginLoc());
    if (!first || !variable.isFileVarDecl() || variable.getStorageClass() != clang::SC_None ||
        !variable.getType().isConstant(file.context) || variable.getPreviousDecl() != nullptr ||
        !file.context.getSourceManager().isInMainFile(variable.getLocation()))
      return;
    // With that word, a neighbour that has no initializer would no longer be defined.
    if (!startsOfUnset.contains(variable.getBeginLoc()) && madeExternal.insert(*first).second)
      editor.wrap(*first, *first, "extern ", "");
  }

  /// Where the declarations of the file's variables start, if one in them has no initializer.
  std::set<clang::SourceLocation> findUnset() const {
    std::set<clang::SourceLocation> starts;
    for (const clang::Decl *each : file.context.getTranslationUnitDecl()->decls())
      if (const auto *variable = dyn_cast<clang::VarDecl>(each);
          variable != nullptr && !variable->hasInit())
        starts.insert(variable->getBeginLoc());
    return starts;
  }

  void checkStep(const Expr &step) {
    if (step.getType()->isEnumeralType())
      fault = {step.getExprLoc(), "C++ cannot step an enum; assign it its next value instead"};
  }

  void checkScope(const clang::TagDecl &tag, clang::SourceLocation use) {
    const auto *outer = dyn_cast<clang::RecordDecl>(tag.getLexicalDeclContext());
    if (outer != nullptr && tag.isThisDeclarationADefinition() &&
        editor.isUsers(tag.getLocation()) && use.isValid() &&
        file.context.getSourceManager().isBeforeInTranslationUnit(outer->getEndLoc(), use))
      fault = {use, "in C++ this name belongs to the struct that declares it; declare it outside"};
  }

  /// For a value that a subscript may follow.
  void enclose(const Expr &expr, const std::string &type) {
    std::optional<size_t> first = editor.find(expr.getBeginLoc());
    if (std::optional<size_t> last = editor.find(expr.getEndLoc()); first && last)
      editor.wrap(*first, *last, concat("((", type, ")"), ")");
  }

  void cast(const Expr &expr, const std::string &type, bool isWeak = false) {
    std::optional<size_t> first = editor.find(expr.getBeginLoc());
    std::optional<size_t> last = editor.find(expr.getEndLoc());
    const Expr *inner = expr.IgnoreImpCasts();
    if (!done.insert(&expr).second || !first || !last || llvm::isa<clang::InitListExpr>(inner) ||
        (llvm::isa<clang::CStyleCastExpr>(inner) &&
         llvm::isa<clang::TypeOfExprType>(inner->getType().getTypePtr())))
      return;
    bool isLoose = llvm::isa<clang::BinaryOperator, clang::AbstractConditionalOperator>(inner);
    editor.wrap(*first, *last, concat("(", type, isLoose ? ")(" : ")"), isLoose ? ")" : "", isWeak);
  }

  Translation &file;
  SourceEditor &editor;
  std::set<const Expr *> done;
  std::set<size_t> madeExternal;
  std::set<clang::SourceLocation> startsOfUnset = findUnset();
};

} // namespace

void renameKeywords(Translation &file) {
  clang::LangOptions cxx;
  cxx.CPlusPlus = cxx.CPlusPlus11 = cxx.CPlusPlus20 = cxx.Coroutines = cxx.Bool =
      cxx.CXXOperatorNames = 1;
  clang::IdentifierTable keywords(cxx);
  const clang::SourceManager &sources = file.context.getSourceManager();
  for (const clang::Token &token : file.editor.tokens()) {
    if (token.isNot(clang::tok::identifier) || token.getFlag(pragmas::generatedFlag))
      continue;
    llvm::StringRef name = token.getIdentifierInfo()->getName();
    bool isKeyword = keywords.get(name).getTokenID() != clang::tok::identifier &&
                     !name.starts_with("_") && !name.ends_with("_t");
    if (isKeyword && file.editor.isUsers(sources.getSpellingLoc(token.getLocation())) &&
        file.editor.find(token.getLocation()))
      file.editor.rename(name.str());
  }
  // CUDA's headers declare these for every file.
  for (const clang::Decl *declaration : file.context.getTranslationUnitDecl()->decls())
    if (const auto *named = dyn_cast<clang::NamedDecl>(declaration);
        named != nullptr && file.editor.isUsers(named->getLocation()) &&
        llvm::is_contained({"min", "max", "norm", "rsqrt", "dim3", "float2", "float3", "float4",
                            "double2", "double3", "int2", "int3", "warpSize", "std"},
                           named->getName())) {
      if (llvm::isa<clang::ValueDecl>(named) && named->isExternallyVisible() && !named->hasBody() &&
          named->isUsed())
        throw Fault{named->getLocation(), concat("CUDA has a '", named->getName().str(),
                                                 "' of its own; rename this one")};
      file.editor.rename(named->getName().str());
    }
}

void adaptToCxx(Translation &file) {
  Adapter adapter(file);
  adapter.TraverseAST(file.context);
  if (adapter.fault)
    throw Fault(*adapter.fault);
  adaptInitializers(file);
}

} // namespace aclang::frontend::translate
