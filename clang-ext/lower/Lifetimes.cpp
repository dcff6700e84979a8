// When objects are destroyed. Every way out of a scope gets its own copy of the destructor calls.
#include "clang-ext/lower/BodyLowering.h"

#include "ir/Build.h"

#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {
namespace {

bool holds(const clang::Stmt *stmt, const clang::Stmt *wanted) {
  return stmt != nullptr &&
         (stmt == wanted ||
          llvm::any_of(stmt->children(), [&](const auto *child) { return holds(child, wanted); }));
}

} // namespace

void BodyLowering::destroy(const ir::Expr &object, clang::QualType type,
                           clang::SourceLocation where) {
  if (type.isDestructedType() == clang::QualType::DK_none)
    return;
  const clang::CXXRecordDecl *record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  forEachObject(
      object, type,
      [&](const ir::Expr &element, const ir::Expr &) {
        invoke(*record->getDestructor(), {ir::addressOf(element)}, where);
      },
      true);
}

void BodyLowering::destroyLater(const ir::Expr &object, clang::QualType type,
                                clang::SourceLocation where, bool isTemporary) {
  if (type.isDestructedType() != clang::QualType::DK_none)
    cleanups.push_back({[=, this] { destroy(object, type, where); }, currentScope, isTemporary});
}

void BodyLowering::emitCleanups(size_t depth) {
  for (size_t i = cleanups.size(); i-- > depth;)
    Cleanup(cleanups[i]).emit();
}

size_t BodyLowering::cleanupDepthAt(const clang::LabelDecl &label) const {
  if (auto passed = labelDepths.find(&label); passed != labelDepths.end())
    return passed->second;
  size_t depth = cleanups.size();
  while (depth > 0 && !holds(cleanups[depth - 1].owner, label.getStmt()))
    --depth;
  return depth;
}

void BodyLowering::scope(const clang::Stmt *owner, const std::function<void()> &fill) {
  llvm::SaveAndRestore inside(currentScope, owner);
  size_t depth = cleanups.size();
  fill();
  if (current->empty() || !current->back().is<ir::Return, ir::Break, ir::Continue, ir::Goto>())
    emitCleanups(depth);
  cleanups.resize(depth);
}

ir::Expr BodyLowering::fullExpression(const std::function<ir::Expr()> &evaluate) {
  llvm::SaveAndRestore inside(expressionBlock, current);
  size_t depth = cleanups.size();
  ir::Expr result = evaluate();
  std::vector<Cleanup> created(cleanups.begin() + static_cast<ptrdiff_t>(depth), cleanups.end());
  cleanups.resize(depth);
  if (result && llvm::any_of(created, [](const Cleanup &each) { return each.isForTemporary; }))
    result = save("result", result);
  for (const Cleanup &cleanup : llvm::reverse(created))
    if (cleanup.isForTemporary)
      cleanup.emit();
  llvm::copy_if(created, std::back_inserter(cleanups),
                [](const Cleanup &each) { return !each.isForTemporary; });
  return result;
}

ir::Block BodyLowering::elementBlock(const std::function<void()> &fill) {
  return collect([&] {
    fullExpression([&] {
      fill();
      return nullptr;
    });
  });
}

ir::Expr BodyLowering::temporary(const clang::Expr *init, bool outlivesExpression) {
  clang::QualType type = init->getType();
  clang::SourceLocation where = init->getExprLoc();
  // One that is made in an arm of `?:`, `&&` or `||` lives on after that arm.
  bool isConditional = expressionBlock != nullptr && expressionBlock != current;
  bool needsFlag = isConditional && type.isDestructedType() != clang::QualType::DK_none;
  ir::Var exists = ir::makeVariable("exists", ir::Type::boolean());
  ir::Expr storage;
  {
    llvm::SaveAndRestore outside(current, isConditional ? expressionBlock : current);
    storage = declareStorage("temporary", type, where);
    if (needsFlag)
      emit(ir::Decl{exists, ir::boolean(false)});
  }
  initialize(storage, init);
  destroyLater(storage, type, where, !outlivesExpression);
  if (needsFlag) {
    emit(ir::Assign{ir::use(exists), ir::boolean(true)});
    cleanups.back().emit = [exists, always = cleanups.back().emit, this] {
      emit(ir::If{ir::use(exists), collect(always)});
    };
  }
  return storage;
}

} // namespace aclang::frontend
