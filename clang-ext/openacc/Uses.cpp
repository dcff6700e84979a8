#include "clang-ext/openacc/Uses.h"

#include "clang-ext/ast/Walk.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenACC.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend::openacc {

using llvm::dyn_cast;
using llvm::isa;

namespace {

/// What is done to an expression's object.
enum class Role : uint8_t {
  Read,
  Store,
  /// Only an element or a member of it is read.
  ReadPart,
  /// Its value, a pointer, may be stored through.
  Follow,
  Escape,
};

class UseFinder {
public:
  UseFinder(const clang::ASTContext &context, const clang::Stmt *whole,
            const clang::FunctionDecl *function = nullptr)
      : context(context), begin(whole->getBeginLoc()), function(function),
        isFunction(function != nullptr) {}

  void visit(const clang::Stmt *stmt, Role role = Role::Escape) {
    if (stmt == nullptr || skipped.contains(stmt))
      return;
    if (const auto *construct = dyn_cast<Construct>(stmt))
      return visitConstruct(*construct);
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(stmt))
      for (const clang::Decl *declaration : declarations->decls())
        declare(*declaration);
    if (const auto *directive = dyn_cast<clang::OMPExecutableDirective>(stmt);
        directive != nullptr && isFunction)
      noteClauses(*directive);
    const auto *expr = dyn_cast<clang::Expr>(stmt);
    if (expr == nullptr || !visitExpr(*expr, role))
      visitChildren(*stmt);
  }

  void visitConstruct(const Construct &construct) {
    llvm::SaveAndRestore inside(isInRegion,
                                isInRegion || computeKindOf(&construct) != Compute::None);
    llvm::SaveAndRestore outer(privates);
    if (isFunction)
      noteClauses(construct.clauses());
    for (const clang::OpenACCClause *clause : construct.clauses())
      visitOnDevice(*clause);
    for (const auto *clause : allOf<clang::OpenACCPrivateClause>(construct.clauses()))
      for (const clang::Expr *item : clause->getVarList())
        privates.push_back(arrayOf(item));
    if (isLoop(&construct))
      for (const clang::Stmt *loop : associatedLoops(construct))
        if (const clang::Expr *counter = counterOf(loop))
          privates.push_back(nameOf(counter));
    if (!isa<clang::OpenACCCacheConstruct>(construct))
      visitChildren(construct);
  }

  Uses uses;
  llvm::DenseSet<const clang::Stmt *> skipped;

private:
  void visitChildren(const clang::Stmt &stmt) {
    ast::forEachChild(const_cast<clang::Stmt &>(stmt), [&](clang::Stmt *&child) { visit(child); });
  }

  void declare(const clang::Decl &declaration) {
    if (const auto *directive = dyn_cast<clang::OpenACCDeclareDecl>(&declaration))
      noteClauses(directive->clauses());
    if (const auto *alias = dyn_cast<clang::TypedefNameDecl>(&declaration))
      noteType(alias->getUnderlyingType());
    const auto *variable = dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr || variable->hasExternalStorage())
      return;
    noteType(variable->getType());
    if (isFunction) {
      uses.variables[variable].hasUnseenRead |= variable->hasAttr<clang::CleanupAttr>();
      return;
    }
    own.insert(variable);
    if (const auto *whole = dyn_cast<clang::DecompositionDecl>(variable))
      own.insert_range(whole->flat_bindings());
  }

  void noteClauses(Clauses clauses) {
    for (const clang::OpenACCClause *clause : clauses)
      for (const clang::Expr *expr : expressionsOf(*clause))
        if (!isa<clang::OpenACCPrivateClause>(clause) || nameOf(expr) == nullptr)
          ast::walk(expr, [&](const clang::Stmt &part) {
            if (const auto *name = dyn_cast<clang::DeclRefExpr>(&part))
              uses.variables[nameOf(name)].isInClause = true;
          });
  }

  void noteClauses(const clang::OMPExecutableDirective &directive) {
    for (const clang::OMPClause *clause : directive.clauses())
      for (const clang::Stmt *item : clause->children()) {
        bool hasCall = false;
        ast::walk(item, [&](const clang::Stmt &part) {
          hasCall |= isa<clang::CallExpr>(part);
          if (const auto *name = dyn_cast<clang::DeclRefExpr>(&part)) {
            Use &use = uses.variables[nameOf(name)];
            use.isUsedByOpenMP = true;
            use.isAddressTaken |= hasCall;
          }
        });
      }
  }

  /// As a lambda's captures are. What an OpenMP construct captures stays the function's own.
  bool isOfOuterFunction(const clang::ValueDecl &variable) const {
    const clang::DeclContext *scope = variable.getDeclContext();
    while (isa<clang::CapturedDecl>(scope))
      scope = scope->getParent();
    return !scope->Equals(function);
  }

  void visitBounds(const clang::Expr *item) {
    item = item->IgnoreParenImpCasts();
    if (const auto *section = dyn_cast<clang::ArraySectionExpr>(item)) {
      visit(section->getLowerBound(), Role::Read);
      visit(section->getLength(), Role::Read);
      visitBounds(section->getBase());
    } else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(item)) {
      visit(element->getIdx(), Role::Read);
      visitBounds(element->getBase());
    } else {
      noteType(item->getType());
    }
  }

  /// The parts of a clause that the device evaluates.
  void visitOnDevice(const clang::OpenACCClause &clause) {
    if (isa<clang::OpenACCNumGangsClause, clang::OpenACCGangClause>(clause))
      for (const clang::Expr *expr : expressionsOf(clause))
        visit(expr, Role::Read);
    if (!isa<clang::OpenACCPrivateClause, clang::OpenACCFirstPrivateClause,
             clang::OpenACCReductionClause>(clause))
      return;
    for (const clang::Expr *item : itemsOf(clause)) {
      visitBounds(item);
      if (isa<clang::OpenACCReductionClause>(clause))
        visit(item, Role::Store);
    }
  }

  void noteType(clang::QualType type) {
    while (!type.isNull() && type->isVariablyModifiedType()) {
      const clang::ArrayType *array = context.getAsArrayType(type);
      const auto *variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(array);
      const clang::Expr *length = variable != nullptr ? variable->getSizeExpr() : nullptr;
      if (length != nullptr && lengths.insert(length).second) {
        ast::walk(isFunction && !isInRegion ? length : nullptr, [&](const clang::Stmt &part) {
          if (const auto *name = dyn_cast<clang::DeclRefExpr>(&part))
            uses.variables[nameOf(name)].hasUnseenRead = true;
        });
        if (context.getSourceManager().isBeforeInTranslationUnit(length->getExprLoc(), begin))
          uses.arrays.push_back(variable);
        else
          visit(length, Role::Read);
      }
      type = array != nullptr ? array->getElementType() : type->getPointeeType();
    }
  }

  void note(const clang::DeclRefExpr &name, Role role) {
    const clang::ValueDecl *variable = nameOf(&name);
    // A reference to a global is a constant to Clang, but its target is not.
    bool isUsed =
        name.isNonOdrUse() == clang::NOUR_None ||
        (name.isNonOdrUse() == clang::NOUR_Constant && variable->getType()->isReferenceType());
    if (!isa<clang::VarDecl, clang::BindingDecl>(variable) || !isUsed || own.contains(variable) ||
        llvm::is_contained(privates, variable))
      return;
    Use &use = uses.variables[variable];
    use.first = use.first != nullptr ? use.first : &name;
    if (role == Role::Store)
      use.store = use.store != nullptr ? use.store : &name;
    else if (!isFunction || !isInRegion)
      use.lastRead = &name;
    bool isCaptured = isFunction && name.refersToEnclosingVariableOrCapture();
    use.escapes |= role == Role::Escape || isCaptured;
    use.isAddressTaken |= role == Role::Escape || (isCaptured && isOfOuterFunction(*variable));
    use.isUsedByOpenMP |= isCaptured;
    use.mayChangeContents |= role != Role::Read && role != Role::ReadPart;
  }

  void visitCast(const clang::ImplicitCastExpr &cast, Role role) {
    bool onlyReads = role == Role::Read || role == Role::ReadPart;
    switch (cast.getCastKind()) {
    case clang::CK_LValueToRValue:
      return visit(cast.getSubExpr(),
                   cast.getType()->isPointerType() && !onlyReads ? Role::Follow : Role::Read);
    case clang::CK_NoOp:
      // Binding a constant reference changes nothing, but keeps the address.
      if (cast.isGLValue() && cast.getType().isConstQualified() && cast.getType()->isScalarType() &&
          !isFunction && !cast.getType()->isPointerType())
        role = Role::Read;
      [[fallthrough]];
    case clang::CK_ArrayToPointerDecay:
      return visit(cast.getSubExpr(), role);
    default:
      return visit(cast.getSubExpr());
    }
  }

  /// Returns false if the children are yet to be visited.
  bool visitExpr(const clang::Expr &expr, Role role) {
    // A callee's type, and an argument's, may have lengths that are the callee's own parameters.
    if (!isa<clang::ImplicitCastExpr>(expr))
      noteType(expr.getType());
    Role ofWhole = role == Role::Read || role == Role::ReadPart ? Role::ReadPart : Role::Escape;
    const auto *binary = dyn_cast<clang::BinaryOperator>(&expr);
    const auto *unary = dyn_cast<clang::UnaryOperator>(&expr);
    if (const auto *name = dyn_cast<clang::DeclRefExpr>(&expr)) {
      note(*name, role);
    } else if (const auto *self = dyn_cast<clang::CXXThisExpr>(&expr)) {
      uses.self = self;
    } else if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(&expr)) {
      visitCast(*cast, role);
    } else if (const auto *parentheses = dyn_cast<clang::ParenExpr>(&expr)) {
      visit(parentheses->getSubExpr(), role);
    } else if (const auto *member = dyn_cast<clang::MemberExpr>(&expr)) {
      visit(member->getBase(), ofWhole);
    } else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&expr)) {
      visit(element->getBase(), ofWhole);
      visit(element->getIdx());
    } else if (const auto *section = dyn_cast<clang::ArraySectionExpr>(&expr)) {
      visit(section->getBase(), ofWhole);
      visit(section->getLowerBound(), Role::Read);
      visit(section->getLength(), Role::Read);
    } else if (const auto *choice = dyn_cast<clang::ConditionalOperator>(&expr)) {
      visit(choice->getCond());
      visit(choice->getTrueExpr(), role);
      visit(choice->getFalseExpr(), role);
    } else if (binary != nullptr && binary->isAssignmentOp()) {
      visit(binary->getLHS(), Role::Store);
      visit(binary->getRHS());
    } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
      visit(unary->getSubExpr(), Role::Store);
    } else if (unary != nullptr && unary->getOpcode() == clang::UO_Deref) {
      visit(unary->getSubExpr(), ofWhole);
    } else if (const auto *size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&expr)) {
      noteType(size->getTypeOfArgument());
    } else {
      return false;
    }
    return true;
  }

  const clang::ASTContext &context;
  clang::SourceLocation begin;
  const clang::FunctionDecl *function;
  bool isFunction;
  bool isInRegion = false;
  std::vector<const clang::ValueDecl *> privates;
  llvm::DenseSet<const clang::ValueDecl *> own;
  llvm::DenseSet<const clang::Expr *> lengths;
};

} // namespace

Uses usesOf(const clang::Stmt *stmt, const clang::ASTContext &context) {
  UseFinder finder(context, stmt);
  finder.visit(stmt);
  return std::move(finder.uses);
}

Uses usesOfFunction(const clang::FunctionDecl &definition) {
  UseFinder finder(definition.getASTContext(), definition.getBody(), &definition);
  finder.visit(definition.getBody());
  return std::move(finder.uses);
}

std::vector<Reduced> reductionsOf(const Construct &loop, const clang::ASTContext &context) {
  std::vector<Reduced> result;
  for (const auto *clause : allOf<clang::OpenACCReductionClause>(loop.clauses()))
    for (const clang::Expr *item : clause->getVarList())
      result.push_back({clause, item});

  std::vector<std::pair<const Construct *, Reduced>> inner;
  for (const Construct *each : outermostLoopsIn(bodyOf(loop)))
    for (const Reduced &reduced : reductionsOf(*each, context))
      inner.emplace_back(each, reduced);
  if (inner.empty())
    return result;
  Uses all = usesOf(&loop, context);
  Uses withCounters = usesOf(bodyOf(loop), context);
  for (const auto &[holder, candidate] : inner) {
    const clang::ValueDecl *variable = arrayOf(candidate.item);
    auto isSame = [&](const Reduced &other) {
      return !occurrencesOf(candidate.item, other.item, context).empty();
    };
    auto sharesVariable = [&](const Reduced &other) {
      return variable != nullptr ? arrayOf(other.item) == variable : isSame(other);
    };
    // The item must mean the same thing outside the loop.
    bool isFixed = llvm::all_of(usesOf(candidate.item, context).variables, [&](const auto &used) {
      return all.variables.contains(used.first) && (used.first == variable || variable == nullptr ||
                                                    !withCounters.of(used.first).mayChange());
    });
    if (!isFixed || llvm::any_of(result, sharesVariable))
      continue;
    UseFinder rest(context, &loop);
    size_t inReductions = 0;
    for (const auto &[other, reduced] : inner)
      if (isSame(reduced) &&
          reduced.clause->getReductionOp() == candidate.clause->getReductionOp()) {
        rest.skipped.insert(other);
        inReductions += occurrencesOf(candidate.item, other, context).size();
      }
    rest.visit(&loop);
    if (variable != nullptr ? !rest.uses.variables.contains(variable)
                            : occurrencesOf(candidate.item, &loop, context).size() == inReductions)
      result.push_back(candidate);
  }
  return result;
}

} // namespace aclang::frontend::openacc
