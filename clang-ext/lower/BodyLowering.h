#pragma once

#include "clang-ext/lower/ModuleLowering.h"
#include "ir/Loops.h"

#include <functional>

namespace clang {
class CXXConstructExpr;
} // namespace clang

namespace aclang::frontend {

/// Lowers the body of one function or region. Side effects become statements in the current block,
/// in order, so that the expressions returned are pure.
class BodyLowering {
public:
  explicit BodyLowering(ModuleLowering &unit) : unit(unit), context(unit.context) {}

  // Stmts.cpp
  ir::Function function(const clang::FunctionDecl &definition, std::string name);
  void statement(const clang::Stmt *stmt);
  /// Runs `fill` with a new current block, and returns that block.
  ir::Block collect(const std::function<void()> &fill);
  template <class Node> void emit(Node node) { current->emplace_back(std::move(node), location); }
  void emit(ir::Block block) { ir::append(*current, std::move(block)); }
  /// Keeps a value from changing with later statements.
  ir::Expr save(const std::string &name, const ir::Expr &value);
  /// Declares a variable that is not yet bound to any name, and returns its place.
  ir::Expr declareStorage(const std::string &name, clang::QualType type,
                          clang::SourceLocation where);

  // Exprs.cpp
  /// Null for an expression of type void.
  ir::Expr value(const clang::Expr *expr);
  ir::Expr condition(const clang::Expr *expr);
  void discard(const clang::Expr *expr);
  /// `a op b` as C computes it, for operands that are already converted.
  ir::Expr arithmetic(clang::BinaryOperatorKind kind, const ir::Expr &a, const ir::Expr &b);

  // Places.cpp
  ir::Expr place(const clang::Expr *expr);
  ir::Expr placeOf(const clang::ValueDecl &declaration, clang::SourceLocation use);
  /// How many elements of constant size an object of this type holds.
  ir::Expr elementCount(clang::QualType type, clang::SourceLocation use);

  // Initializers.cpp
  void initialize(const ir::Expr &target, const clang::Expr *init);
  void copy(const ir::Expr &target, const ir::Expr &source, clang::QualType type);

  ir::Type typeOf(const clang::Expr *expr) {
    return unit.type(expr->getType(), expr->getExprLoc());
  }
  [[noreturn]] void unsupported(const clang::Stmt *stmt, const std::string &what);

  ModuleLowering &unit;
  clang::ASTContext &context;
  /// The place that each name stands for, by canonical declaration.
  std::map<const clang::Decl *, ir::Expr> bindings;
  /// The lengths of variable-length arrays, as they were when their types were met.
  std::map<const clang::Expr *, ir::Expr> arrayLengths;
  /// Expressions that stand for a value which is already at hand.
  std::map<const clang::Expr *, ir::Expr> standIns;
  ir::Expr thisPointer;
  /// The level of the nearest construct that a `loop` directive would share its iterations in.
  std::optional<ir::Level> bindingLevel;
  /// From the `thread_limit` clause of an enclosing construct.
  ir::Expr threadLimit;
  ir::Location location;

private:
  /// What can be assigned to: a place, or some bits from the byte at that place on.
  struct LValue {
    ir::Expr place;
    const clang::FieldDecl *bitField = nullptr;
  };

  // Stmts.cpp
  void declaration(const clang::Decl &decl);
  void loop(const clang::Expr *test, const clang::Stmt *body, const clang::Expr *step,
            bool testsFirst);
  void returnStatement(const clang::Expr *result);
  std::string labelName(const clang::LabelDecl &label);

  // Exprs.cpp
  ir::Expr cast(const clang::CastExpr &expr);
  ir::Expr unary(const clang::UnaryOperator &expr);
  ir::Expr binary(const clang::BinaryOperator &expr);
  ir::Expr logical(const clang::BinaryOperator &expr);
  ir::Expr conditional(const clang::AbstractConditionalOperator &expr, bool wantsAddress);
  ir::Expr increment(const clang::UnaryOperator &expr, bool isUsed);
  ir::Expr assignment(const clang::BinaryOperator &expr, bool isUsed);
  ir::Expr statementExpr(const clang::StmtExpr &expr);
  ir::Expr pointerOffset(const ir::Expr &pointer, const clang::Expr *pointerExpr,
                         const ir::Expr &by);
  const clang::Expr *unwrap(const clang::Expr *expr);

  // Places.cpp
  LValue lvalue(const clang::Expr *expr);
  LValue memberOf(const ir::Expr &record, const clang::FieldDecl &field);
  ir::Expr load(const LValue &source);
  void store(const LValue &target, const ir::Expr &value);
  ir::Expr temporary(const clang::Expr *init);
  ir::Expr baseClass(const ir::Expr &object, const clang::CastExpr &conversion);
  void evaluateArrayLengths(clang::QualType type);

  // Initializers.cpp
  void initializeList(const ir::Expr &target, const clang::InitListExpr &list);
  void fillWithZeros(const ir::Expr &target);
  void construct(const ir::Expr &target, const clang::CXXConstructExpr &expr);

  // Calls.cpp
  /// For a function that returns a reference, the address.
  ir::Expr call(const clang::CallExpr &expr);

  ir::Block *current = nullptr;
  bool returnsReference = false;
  std::map<const clang::LabelDecl *, std::string> labels;
};

/// Lowers a directive that stands inside device code.
void lowerDirective(BodyLowering &body, const clang::OMPExecutableDirective &directive);
ir::Region lowerTargetRegion(BodyLowering &body, const clang::OMPExecutableDirective &target);

} // namespace aclang::frontend
