#pragma once

#include "clang-ext/lower/ModuleLowering.h"
#include "ir/Loops.h"

#include <clang/AST/ExprCXX.h>

#include <functional>
#include <set>

namespace clang {
class OpenACCConstructStmt;
}

namespace aclang::frontend {

struct OpenACCScope;

/// Lowers the body of one function or region. Side effects become statements in the current block,
/// in order, so that the expressions returned are pure.
///
/// An object that C++ does not let a compiler copy bit by bit is passed by address, and returned
/// through a first parameter.
class BodyLowering {
public:
  explicit BodyLowering(ModuleLowering &unit) : unit(unit), context(unit.context) {}

  // Functions.cpp
  ir::Function function(const clang::FunctionDecl &definition, std::string name,
                        const KnownArguments &known);
  /// Null in a region.
  const clang::FunctionDecl *definition() const { return currentFunction; }

  // Stmts.cpp
  void statement(const clang::Stmt *stmt);
  void declaration(const clang::Decl &decl);
  /// Runs `fill` with a new current block, and returns that block.
  ir::Block collect(const std::function<void()> &fill);
  /// The statement in a block and a scope of its own.
  ir::Block nested(const clang::Stmt *stmt);
  /// The body of a loop, which `break` and `continue` leave.
  ir::Block loopBody(const clang::Stmt *owner, const std::function<void()> &fill);
  template <class Node> void emit(Node node) { current->emplace_back(std::move(node), location); }
  void emit(ir::Block block) { ir::append(*current, std::move(block)); }
  /// Keeps a value from changing with later statements.
  ir::Expr save(const std::string &name, const ir::Expr &value);
  /// Declares a variable that is not yet bound to any name, and returns its place.
  ir::Expr declareStorage(const std::string &name, clang::QualType type,
                          clang::SourceLocation where, uint64_t alignment = 0);

  // Lifetimes.cpp
  /// Runs `fill`, and then destroys what it created.
  void scope(const clang::Stmt *owner, const std::function<void()> &fill);
  void destroy(const ir::Expr &object, clang::QualType type, clang::SourceLocation where);
  void destroyLater(const ir::Expr &object, clang::QualType type, clang::SourceLocation where,
                    bool isTemporary = false);

  // Exprs.cpp
  /// Null for an expression of type void.
  ir::Expr value(const clang::Expr *expr);
  ir::Expr condition(const clang::Expr *expr);
  void discard(const clang::Expr *expr);
  /// `a op b` as C computes it, for real operands that are already converted.
  ir::Expr arithmetic(clang::BinaryOperatorKind kind, const ir::Expr &a, const ir::Expr &b);

  // Numbers.cpp
  /// Between any two arithmetic or pointer types.
  ir::Expr convert(const ir::Expr &value, clang::QualType from, clang::QualType to);

  // Places.cpp
  ir::Expr place(const clang::Expr *expr);
  ir::Expr placeOf(const clang::ValueDecl &declaration, clang::SourceLocation use);
  /// How many elements of constant size an object of this type holds.
  ir::Expr elementCount(clang::QualType type, clang::SourceLocation use);

  // Initializers.cpp
  /// With no expression, to zero.
  void initialize(const ir::Expr &target, const clang::Expr *init);
  /// Bit by bit.
  void copy(const ir::Expr &target, const ir::Expr &source, clang::QualType type);
  /// Visits an object, or each element of an array of any rank. `visit` is also given its number.
  void forEachObject(const ir::Expr &whole, clang::QualType type,
                     const std::function<void(const ir::Expr &, const ir::Expr &)> &visit,
                     bool backwards = false);

  // Calls.cpp
  /// For a function that returns a reference, the address.
  ir::Expr invoke(const clang::FunctionDecl &callee, std::vector<ir::Expr> arguments,
                  clang::SourceLocation where);
  /// Calls a function of the support library.
  ir::Expr invoke(std::string_view support, std::vector<ir::Expr> arguments);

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
  /// Expressions that stand for a value or a place which is already at hand.
  std::map<const clang::Expr *, ir::Expr> standIns;
  ir::Expr thisPointer;
  ir::Location location;

  /// What is known of the current task. Each is null where it depends on the function's caller.
  struct Task {
    ir::Expr isFinal;
    ir::Expr isExplicit;
  };

  /// What the directives around the current statement tell those inside it.
  struct Enclosing {
    /// The level of the nearest construct that a `loop` directive would share its iterations in.
    std::optional<ir::Level> bindingLevel;
    /// Takes declarations that the threads of the nearest `parallel` share.
    ir::Block *sharedByThreads = nullptr;
    /// What a `scan` directive stands for.
    ir::Block scan;
    Task task;
    std::shared_ptr<OpenACCScope> openACC;
  } enclosing;

private:
  /// What can be assigned to: a place, or some bits from the byte at that place on.
  struct LValue {
    ir::Expr place;
    const clang::FieldDecl *bitField = nullptr;
    bool isVolatile = false;
  };
  struct Assignment {
    LValue target;
    ir::Expr result;
  };
  enum class Use : uint8_t { None, Value, Place };
  struct Cleanup {
    std::function<void()> emit;
    /// The statement at whose end it runs.
    const clang::Stmt *owner = nullptr;
    /// It runs at the end of the current full expression instead.
    bool isForTemporary = false;
  };

  // Functions.cpp
  void bindParameters(const clang::FunctionDecl &definition, const KnownArguments &known,
                      ir::Function &function);
  void returnStatement(const clang::Expr *result);
  bool replaceTailCall(const clang::Expr *result);

  // Stmts.cpp
  struct Loop {
    const clang::Stmt *whole;
    const clang::Expr *test;
    const clang::Expr *step = nullptr;
    const clang::VarDecl *testedVariable = nullptr;
    const clang::Stmt *elementDeclaration = nullptr;
    bool testsFirst = true;
  };
  void loop(const Loop &header, const clang::Stmt *body);
  bool loopStatement(const clang::Stmt *stmt);
  bool jumpStatement(const clang::Stmt *stmt);
  void compound(const clang::CompoundStmt &stmt);
  void branch(const clang::IfStmt &stmt);
  void variable(const clang::VarDecl &declared);
  std::string labelName(const clang::LabelDecl &label);

  // Lifetimes.cpp
  /// Emits the cleanups above this depth, as a jump out of their scopes needs.
  void emitCleanups(size_t depth);
  size_t cleanupDepthAt(const clang::LabelDecl &label) const;
  /// Runs `evaluate`, keeps its value, and destroys its temporaries.
  ir::Expr fullExpression(const std::function<ir::Expr()> &evaluate);
  /// The code for one element of an array, whose temporaries end with it.
  ir::Block elementBlock(const std::function<void()> &fill);
  ir::Expr temporary(const clang::Expr *init, bool outlivesExpression = false);

  // Exprs.cpp
  ir::Expr cast(const clang::CastExpr &expr);
  ir::Expr unary(const clang::UnaryOperator &expr);
  ir::Expr binary(const clang::BinaryOperator &expr);
  ir::Expr logical(const clang::BinaryOperator &expr);
  ir::Expr conditional(const clang::AbstractConditionalOperator &expr, bool wantsAddress);
  Assignment increment(const clang::UnaryOperator &expr, Use use);
  Assignment assignment(const clang::BinaryOperator &expr, Use use);
  ir::Expr statementExpr(const clang::StmtExpr &expr);
  ir::Expr pointerOffset(const ir::Expr &pointer, const clang::Expr *pointerExpr,
                         const ir::Expr &by);
  ir::Expr otherValue(const clang::Expr *expr);
  const clang::Expr *unwrap(const clang::Expr *expr);

  // Numbers.cpp
  /// An operand of arithmetic. One of half precision is a float.
  ir::Expr operand(const clang::Expr *expr);
  /// `a op b` for real or complex operands.
  ir::Expr compute(clang::BinaryOperatorKind kind, const ir::Expr &a, const ir::Expr &b);
  ir::Expr makeComplex(const ir::Expr &real, const ir::Expr &imaginary);
  /// The type in which arithmetic on this one is done.
  clang::QualType widened(clang::QualType type) const;

  // Places.cpp
  LValue lvalue(const clang::Expr *expr);
  LValue namedLValue(const clang::Expr *expr);
  LValue castLValue(const clang::CastExpr &expr);
  LValue memberOf(const ir::Expr &record, const clang::FieldDecl &field);
  /// Of an object or a function.
  ir::Expr address(const clang::Expr *expr);
  /// What a reference of this type with this address stands for.
  ir::Expr referent(const ir::Expr &address, clang::QualType type, clang::SourceLocation use);
  /// The part of the object that starts so many bytes into it.
  ir::Expr partAt(const ir::Expr &object, int64_t offset, clang::QualType type);
  ir::Expr load(const LValue &source);
  void store(const LValue &target, const ir::Expr &value);
  void evaluateArrayLengths(clang::QualType type);

  // Statics.cpp
  void staticVariable(const clang::VarDecl &declared);
  /// Finds the device's copy, and makes it if this is the first time.
  ir::Expr findStatic(const clang::VarDecl &declared);

  // MemberFunctionPointers.cpp
  /// Null unless the expression makes, converts, tests or compares such a pointer.
  ir::Expr memberFunctionPointerValue(const clang::Expr *expr);

  // Initializers.cpp
  void initializeList(const ir::Expr &target, const clang::Expr &list,
                      llvm::ArrayRef<const clang::Expr *> inits, const clang::Expr *filler,
                      const clang::FieldDecl *unionField);
  void initializeField(const ir::Expr &record, const clang::FieldDecl &field,
                       const clang::Expr *init);
  bool initializeInPlace(const ir::Expr &target, const clang::Expr *init);
  /// Neither touches padding at the end, in which a class around the object may keep a field.
  void fillWithZeros(const ir::Expr &target, clang::QualType type);
  void copyObject(const ir::Expr &target, const ir::Expr &source, clang::QualType type);

  // Classes.cpp
  void construct(const ir::Expr &target, clang::QualType whole,
                 const clang::CXXConstructExpr &expr);
  void startConstructor(const clang::CXXConstructorDecl &constructor);
  void startDestructor(const clang::CXXDestructorDecl &destructor);
  void startLambda(const clang::CXXRecordDecl &closure);
  void createClosure(const ir::Expr &target, const clang::LambdaExpr &lambda);
  ir::Expr baseOf(const ir::Expr &object, const clang::CXXRecordDecl &derived,
                  const clang::CXXRecordDecl &base);
  /// Converts an object to its base class, or back.
  ir::Expr convertClass(const ir::Expr &object, const clang::CastExpr &conversion);
  ir::Expr newObject(const clang::CXXNewExpr &expr);
  void deleteObject(const clang::CXXDeleteExpr &expr);

  // Dispatch.cpp
  using Invoker =
      std::function<ir::Expr(BodyLowering &, const clang::FunctionDecl &, const ir::Expr &object)>;
  ir::Expr callThroughPointer(const ir::Expr &pointer, const clang::CallExpr &expr,
                              const std::vector<ir::Expr> &arguments);
  ir::Expr callThroughMember(const clang::BinaryOperator &access, const clang::CallExpr &expr,
                             const ir::Expr &storage);
  /// Runs `invoker` on the object's own version of the method.
  ir::Expr callVirtual(const clang::CXXMethodDecl &method, const ir::Expr &object,
                       clang::SourceLocation where, const Invoker &invoker);
  void setDynamicType(const ir::Expr &object, const clang::CXXRecordDecl &type);

  // Calls.cpp
  /// For a function that returns a reference, the address. `storage` takes a result in memory.
  ir::Expr call(const clang::CallExpr &expr, const ir::Expr &storage = nullptr);
  ir::Expr callMethod(const clang::CXXMethodDecl &method, const clang::CallExpr &expr,
                      const ir::Expr &storage);
  ir::Expr argument(const clang::Expr *expr);
  ir::Expr emitCall(const std::string &name, std::vector<ir::Expr> arguments);

  // Builtins.cpp
  /// Lowers the calls whose arguments are more than values. Returns false for any other.
  bool lowerBuiltin(const clang::CallExpr &expr, ir::Expr &result);

  ir::Block *current = nullptr;
  /// The block that holds the current full expression, and so its temporaries.
  ir::Block *expressionBlock = nullptr;
  std::vector<Cleanup> cleanups;
  const clang::Stmt *currentScope = nullptr;
  size_t breakDepth = 0;
  size_t continueDepth = 0;
  std::map<const clang::LabelDecl *, std::string> labels;
  std::map<const clang::LabelDecl *, size_t> labelDepths;

  const clang::FunctionDecl *currentFunction = nullptr;
  std::vector<ir::Var> parameters;
  /// The `static` variables whose declarations a jump may pass, so that each use must find them.
  std::set<const clang::VarDecl *> unboundStatics;
  ir::Expr resultStorage;
  /// Where a call of the function to itself jumps, once there is one.
  std::string restartLabel;
  /// Constants are followed through variables, to find where a recursion ends.
  bool followsConstants = false;
  /// The object that a default member initializer means by `this`.
  ir::Expr objectBeingInitialized;
  /// The counter of the nearest ArrayInitLoopExpr.
  ir::Expr elementNumber;
};

inline constexpr std::string_view heapIsFull =
    "'new' finds no room on the device; ACLANG_HEAP_BYTES sets the size of its heap";

/// The name, without any `__builtin_`, of a function of the C library, the OpenMP runtime or the
/// compiler. Empty for any other.
std::string libraryName(const clang::FunctionDecl &function);

/// Whether every use of the variable in the statement only reads its value.
bool isOnlyRead(const clang::VarDecl &variable, const clang::Stmt *stmt);

/// Whether a `goto` or a `switch` can land in the statement.
bool hasLabel(const clang::Stmt *stmt);

/// Lowers a directive that stands inside device code.
void lowerDirective(BodyLowering &body, const clang::OMPExecutableDirective &directive);
void lowerDirective(BodyLowering &body, const clang::OpenACCConstructStmt &directive);

/// Whether OpenACC's `kernels` or `auto` applies to the loop, which is being lowered.
bool isLeftToAnalysis(const BodyLowering &body, const clang::Stmt *loop);

/// Lowers a directive with the statement under it, ignoring any `target` in its name.
void lowerConstruct(BodyLowering &body, const clang::OMPExecutableDirective &directive);

/// `onHost` is the same construct in the host's parse, which decides what is passed.
ir::Region lowerTargetRegion(BodyLowering &body, const clang::OMPExecutableDirective &target,
                             const clang::OMPExecutableDirective &onHost);

} // namespace aclang::frontend
