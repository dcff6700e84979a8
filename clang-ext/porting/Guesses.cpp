#include "clang-ext/porting/Guesses.h"

#include "clang-ext/ast/Walk.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace aclang::frontend::porting {

using clang::Expr;
using llvm::dyn_cast;

namespace {

constexpr unsigned deepest = 12;

std::optional<int64_t> apply(clang::BinaryOperatorKind kind, int64_t a, int64_t b) {
  int64_t result = 0;
  if ((kind == clang::BO_Add && !__builtin_add_overflow(a, b, &result)) ||
      (kind == clang::BO_Sub && !__builtin_sub_overflow(a, b, &result)) ||
      (kind == clang::BO_Mul && !__builtin_mul_overflow(a, b, &result)))
    return result;
  return kind == clang::BO_Div && b > 0 ? std::optional(a / b) : std::nullopt;
}

} // namespace

std::pair<const clang::VarDecl *, const Expr *> startOf(const clang::ForStmt &loop) {
  if (const auto *start = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getInit());
      start != nullptr && start->getOpcode() == clang::BO_Assign)
    return {llvm::dyn_cast_or_null<clang::VarDecl>(openacc::nameOf(start->getLHS())),
            start->getRHS()};
  const auto *start = llvm::dyn_cast_or_null<clang::DeclStmt>(loop.getInit());
  const auto *counter = start != nullptr && start->isSingleDecl()
                            ? dyn_cast<clang::VarDecl>(start->getSingleDecl())
                            : nullptr;
  if (counter == nullptr || !counter->hasInit())
    return {};
  return {counter, counter->getInit()};
}

Guesses::Guesses(const translate::Translation &file, const Sizes &sizes)
    : context(file.context), sizes(sizes) {
  for (const clang::FunctionDecl *function : file.definitions.functions)
    ast::walk(file.editor.isUsers(function->getLocation()) ? function->getBody() : nullptr,
              [&](const clang::Stmt &part) {
                if (const auto *loop = dyn_cast<clang::ForStmt>(&part))
                  loops.emplace(startOf(*loop).first, loop);
                if (const auto *store = dyn_cast<clang::BinaryOperator>(&part);
                    store != nullptr && store->getOpcode() == clang::BO_Assign) {
                  const auto *member = dyn_cast<clang::MemberExpr>(store->getLHS()->IgnoreParens());
                  values.emplace(member != nullptr ? member->getMemberDecl()
                                                   : openacc::nameOf(store->getLHS()),
                                 store->getRHS());
                }
                const auto *call = dyn_cast<clang::CallExpr>(&part);
                const clang::FunctionDecl *callee =
                    call != nullptr ? call->getDirectCallee() : nullptr;
                if (callee != nullptr && callee->isDefined() &&
                    !llvm::isa<clang::CXXOperatorCallExpr>(call))
                  for (auto [parameter, argument] :
                       llvm::zip(callee->getDefinition()->parameters(), call->arguments()))
                    values.emplace(parameter, argument);
              });
}

std::optional<int64_t> Guesses::of(const clang::ValueDecl &variable, const clang::Stmt &user,
                                   unsigned depth) const {
  if (auto given = sizes.given.find(variable.getNameAsString()); given != sizes.given.end())
    return given->second;
  for (auto [entry, end] = loops.equal_range(&variable); entry != end; ++entry)
    if (const clang::Stmt *body = entry->second->getBody();
        context.getSourceManager().isPointWithin(user.getBeginLoc(), body->getBeginLoc(),
                                                 body->getEndLoc())) {
      std::optional<Range> range = rangeOf(*entry->second, depth + 1);
      return range ? std::optional(range->first / 2 + range->limit / 2) : std::nullopt;
    }
  const auto *declared = dyn_cast<clang::VarDecl>(&variable);
  std::optional<int64_t> initial;
  if (declared != nullptr && !llvm::isa<clang::ParmVarDecl>(declared))
    initial = of(declared->getAnyInitializer(), depth + 1);
  // A zero is more likely to wait for the real value.
  if (initial.value_or(0) != 0)
    return initial;
  auto [entry, end] = values.equal_range(variable.getCanonicalDecl());
  if (entry == end)
    return initial;
  std::optional<int64_t> largest;
  for (; entry != end; ++entry)
    largest = std::max(largest, of(entry->second, depth + 3));
  return largest;
}

std::optional<int64_t> Guesses::of(const Expr *expr, unsigned depth) const {
  if (expr == nullptr || depth > deepest || !expr->getType()->isIntegerType() ||
      expr->isValueDependent())
    return std::nullopt;
  expr = expr->IgnoreParenCasts();
  if (const clang::ValueDecl *variable = openacc::nameOf(expr);
      llvm::isa_and_nonnull<clang::VarDecl>(variable))
    return of(*variable, *expr, depth);
  if (clang::Expr::EvalResult result; expr->EvaluateAsInt(result, context))
    return result.Val.getInt().tryExtValue();
  if (const auto *member = dyn_cast<clang::MemberExpr>(expr))
    return of(*member->getMemberDecl(), *expr, depth);
  if (const auto *choice = dyn_cast<clang::ConditionalOperator>(expr))
    return std::max(of(choice->getTrueExpr(), depth + 1), of(choice->getFalseExpr(), depth + 1));
  const auto *binary = dyn_cast<clang::BinaryOperator>(expr);
  std::optional<int64_t> a = binary != nullptr ? of(binary->getLHS(), depth + 1) : std::nullopt;
  std::optional<int64_t> b = a ? of(binary->getRHS(), depth + 1) : std::nullopt;
  return a && b ? apply(binary->getOpcode(), *a, *b) : std::nullopt;
}

std::optional<Guesses::Range> Guesses::rangeOf(const clang::ForStmt &loop, unsigned depth) const {
  auto [counter, first] = startOf(loop);
  const auto *test = llvm::dyn_cast_or_null<clang::BinaryOperator>(loop.getCond());
  if (counter == nullptr || test == nullptr || !test->isComparisonOp() || depth > deepest ||
      openacc::nameOf(test->getLHS()) != counter)
    return std::nullopt;
  const auto *step = llvm::dyn_cast_or_null<clang::CompoundAssignOperator>(loop.getInc());
  int64_t beyond =
      test->getOpcode() == clang::BO_LE ? 1 : (test->getOpcode() == clang::BO_GE ? -1 : 0);
  return Range{of(first, depth).value_or(sizes.fallback),
               of(test->getRHS(), depth).value_or(sizes.fallback) + beyond,
               step != nullptr ? of(step->getRHS(), depth).value_or(1) : 1};
}

double Guesses::tripsOf(const clang::Stmt &loop) const {
  const auto *counted = dyn_cast<clang::ForStmt>(&loop);
  std::optional<Range> range = counted != nullptr ? rangeOf(*counted, 0) : std::nullopt;
  if (!range || range->step == 0)
    return static_cast<double>(sizes.fallback);
  return std::max(std::abs((static_cast<double>(range->limit) - static_cast<double>(range->first)) /
                           static_cast<double>(range->step)),
                  1.0);
}

} // namespace aclang::frontend::porting
