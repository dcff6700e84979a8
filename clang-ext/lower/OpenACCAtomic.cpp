// Every form of `atomic` is lowered as the plain statement that it is, on a stand-in for the shared
// place. Following that code gives the new value as an expression of the old one.
#include "clang-ext/ast/Walk.h"
#include "clang-ext/lower/Atomics.h"
#include "clang-ext/lower/OpenACC.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {
namespace {

using namespace openacc;

const clang::Expr *unwrapped(const clang::Stmt *stmt) {
  return llvm::cast<clang::Expr>(stmt)->IgnoreImplicit()->IgnoreParenImpCasts();
}

/// What an assignment or an increment changes.
const clang::Expr *targetOf(const clang::Stmt *stmt) {
  const clang::Expr *expr = unwrapped(stmt);
  if (const auto *assignment = llvm::dyn_cast<clang::BinaryOperator>(expr))
    return assignment->getLHS()->IgnoreParenImpCasts();
  return llvm::cast<clang::UnaryOperator>(expr)->getSubExpr()->IgnoreParenImpCasts();
}

struct Roles {
  const clang::Expr *shared = nullptr;
  const clang::Expr *captured = nullptr;
};

Roles rolesIn(const clang::OpenACCAtomicConstruct &atomic, const clang::ASTContext &context) {
  const auto *block = llvm::dyn_cast<clang::CompoundStmt>(bodyOf(atomic));
  if (block == nullptr) {
    clang::OpenACCAtomicConstruct::StmtInfo parts = atomic.getAssociatedStmtInfo();
    const clang::Expr *captured = parts.First.V != nullptr ? parts.First.V : parts.Second.V;
    return {parts.First.X->IgnoreParenImpCasts(),
            captured != nullptr ? captured->IgnoreParenImpCasts() : nullptr};
  }
  // Clang's own answer takes the `x |= y` of `{x |= y; v = x;}` for the read.
  const clang::Expr *first = targetOf(block->body_front());
  const clang::Expr *second = targetOf(block->body_back());
  const auto *read = llvm::dyn_cast<clang::BinaryOperator>(unwrapped(block->body_front()));
  bool readsFirst = read != nullptr && read->getOpcode() == clang::BO_Assign &&
                    llvm::is_contained(occurrencesOf(second, read, context),
                                       read->getRHS()->IgnoreParenImpCasts());
  return readsFirst ? Roles{second, first} : Roles{first, second};
}

/// Evaluates now, and once, the parts of the statement that involve none of `kept`.
void evaluateOperands(BodyLowering &body, const clang::Stmt *stmt,
                      const std::vector<const clang::Expr *> &kept) {
  if (llvm::is_contained(kept, stmt))
    return;
  bool isInvolved = false;
  ast::walk(stmt, [&](const clang::Stmt &part) { isInvolved |= llvm::is_contained(kept, &part); });
  if (const auto *operand = llvm::dyn_cast<clang::Expr>(stmt); operand != nullptr && !isInvolved) {
    ir::Expr value = body.save("operand", body.value(operand));
    body.standIns[operand] = value;
    return;
  }
  for (const clang::Stmt *child : stmt->children())
    evaluateOperands(body, child, kept);
}

/// Null if the code is more than assignments to variables.
ir::Expr valueAfter(const ir::Block &code, const ir::Var &variable, const ir::Expr &before) {
  ir::Substitution values = {{variable, before}};
  for (const ir::Stmt &stmt : code) {
    auto [target, value] = ir::definitionIn(stmt);
    if (!target)
      return nullptr;
    if (value)
      values[target] = ir::substitute(value, values);
  }
  return values[variable];
}

} // namespace

void lowerAtomic(BodyLowering &body, const clang::OpenACCAtomicConstruct &atomic) {
  const clang::Stmt *stmt = bodyOf(atomic);
  auto [shared, captured] = rolesIn(atomic, body.context);
  if (!body.typeOf(shared).isScalar() || shared->getType()->isFloat16Type())
    return body.emit(ir::Critical{body.nested(stmt)});

  llvm::SaveAndRestore outer(body.standIns);
  ir::Expr place = body.place(shared);
  ir::Expr standIn = ir::use(ir::makeVariable("seen", place->type));
  std::vector<const clang::Expr *> kept = occurrencesOf(shared, stmt, body.context);
  for (const clang::Expr *each : kept)
    body.standIns[each] = standIn;

  ir::Block capture;
  if (captured != nullptr) {
    kept.push_back(captured);
    ir::Expr target = body.place(kept.back());
    ir::Expr result = ir::use(ir::makeVariable("captured", target->type));
    body.emit(ir::Decl{result->variable});
    body.standIns[kept.back()] = result;
    capture = {ir::Stmt(ir::Assign{target, result}, body.location)};
  }
  evaluateOperands(body, stmt, kept);

  ir::Block code = body.nested(stmt);
  ir::Expr old = accessAtomically(body, place, false, [&](const ir::Expr &before) -> ir::Expr {
    ir::Expr after = valueAfter(code, standIn->variable, before);
    if (!after)
      body.unsupported(stmt, "an atomic statement with operands of this type");
    return after == before ? nullptr : after;
  });
  if (captured == nullptr)
    return;
  body.emit(ir::Decl{standIn->variable, old});
  body.emit(std::move(code));
  body.emit(std::move(capture));
}

} // namespace aclang::frontend
