#include "clang-ext/openacc/Scops.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/pragmas/PragmaHandlers.h"

#include <clang/AST/ParentMapContext.h>
#include <clang/Frontend/CompilerInstance.h>

namespace aclang::frontend::openacc {
using namespace pragmas;

namespace {

/// The directive's name is spelled like this, though the parser sees `kernels`.
constexpr llvm::StringLiteral spelling = "aclang_scop";

} // namespace

void readScopPragmas(clang::CompilerInstance &compiler, const std::function<void()> &onPragma) {
  auto start = std::make_shared<clang::SourceLocation>();
  auto toggle = [&compiler, start](const Pragma &pragma, bool opens) {
    bool isOpen = start->isValid();
    const char *problem = !pragma.words.empty() ? "this pragma takes no clauses" : nullptr;
    if (isOpen == opens)
      problem = opens ? "a scop cannot start inside another" : "this 'endscop' ends no scop";
    if (problem != nullptr)
      refuse(compiler.getPreprocessor(), make(tok::identifier, pragma.begin), problem);
    if (isOpen != opens)
      *start = opens ? pragma.begin : clang::SourceLocation();
    return isOpen != opens;
  };
  // Clang would only miss a brace, and at the end of the file.
  atEndOfFile(compiler, [&compiler, start] {
    if (start->isValid())
      refuse(compiler.getPreprocessor(), make(tok::identifier, *start),
             "this scop has no '#pragma endscop'");
  });
  addFamily(compiler, "scop", [&compiler, toggle, onPragma](const Pragma &pragma) {
    if (!toggle(pragma, true))
      return std::vector<Token>();
    if (onPragma)
      onPragma();
    Token name = word(compiler.getPreprocessor(), spelling, pragma.begin);
    name.setIdentifierInfo(compiler.getPreprocessor().getIdentifierInfo("kernels"));
    return std::vector{make(tok::annot_pragma_openacc, pragma.begin), name,
                       make(tok::annot_pragma_openacc_end, pragma.end),
                       make(tok::l_brace, pragma.end)};
  });
  addFamily(compiler, "endscop", [toggle](const Pragma &pragma) {
    return toggle(pragma, false) ? std::vector{make(tok::r_brace, pragma.begin)}
                                 : std::vector<Token>();
  });
}

bool isScop(const Construct &compute, const clang::ASTContext &context) {
  return spellingOf(compute, context) == spelling;
}

std::optional<std::string> obstacleToScop(const Construct &scop, clang::ASTContext &context) {
  const auto *body = llvm::dyn_cast<clang::CompoundStmt>(bodyOf(scop));
  const clang::Stmt *around = &scop;
  do {
    clang::DynTypedNodeList parents = context.getParents(*around);
    around = parents.empty() ? nullptr : parents[0].get<clang::Stmt>();
  } while (llvm::isa_and_nonnull<clang::LabelStmt, clang::SwitchCase>(around));
  if (body == nullptr || around == nullptr)
    return std::nullopt;
  if (!llvm::isa<clang::CompoundStmt>(around) && body->size() != 1)
    return "this scop starts in the body of a statement and ends behind it; add braces";

  const clang::SourceManager &sources = context.getSourceManager();
  std::optional<std::string> obstacle;
  for (const clang::Stmt *stmt : body->body())
    if (const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(stmt))
      for (const clang::Decl *declaration : declarations->decls()) {
        const auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration);
        if (variable == nullptr || variable->needsDestruction(context) != clang::QualType::DK_none)
          return "this scop declares a type, a function or an object with a destructor; move the "
                 "declaration before '#pragma scop', or into braces";
        ast::walk(around, [&](const clang::Stmt &part) {
          const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part);
          if (name != nullptr && name->getDecl()->getDeclName() == variable->getDeclName() &&
              sources.isBeforeInTranslationUnit(body->getEndLoc(), name->getLocation()) &&
              sources.isBeforeInTranslationUnit(name->getDecl()->getLocation(), scop.getBeginLoc()))
            obstacle = "'" + variable->getNameAsString() +
                       "' is declared in this scop and used after it; declare it before "
                       "'#pragma scop'";
        });
      }
  return obstacle;
}

} // namespace aclang::frontend::openacc
