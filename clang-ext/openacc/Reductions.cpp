#include "clang-ext/openacc/Reductions.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/Syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSwitch.h>

namespace aclang::frontend::openacc {
namespace {

const clang::OpenACCClause *restored(const clang::OpenACCClause *clause,
                                     const clang::ASTContext &context) {
  const auto *disguise = llvm::dyn_cast<clang::OpenACCPrivateClause>(clause);
  if (disguise == nullptr)
    return clause;
  const clang::SourceManager &sources = context.getSourceManager();
  llvm::SmallString<8> buffer;
  clang::OpenACCReductionOperator operation = reductionOperator(clang::Lexer::getSpelling(
      sources.getSpellingLoc(disguise->getLParenLoc()), buffer, sources, context.getLangOpts()));
  if (operation == clang::OpenACCReductionOperator::Invalid)
    return clause;
  std::vector recipes(disguise->getVarList().size(),
                      clang::OpenACCReductionRecipeWithStorage::Empty());
  return clang::OpenACCReductionClause::Create(
      context, clause->getBeginLoc(), disguise->getLParenLoc(), operation, disguise->getVarList(),
      recipes, clause->getEndLoc());
}

} // namespace

clang::OpenACCReductionOperator reductionOperator(llvm::StringRef spelling) {
  using enum clang::OpenACCReductionOperator;
  return llvm::StringSwitch<clang::OpenACCReductionOperator>(spelling)
      .Cases({"+", "-"}, Addition)
      .Case("*", Multiplication)
      .Case("max", Max)
      .Case("min", Min)
      .Case("&", BitwiseAnd)
      .Case("|", BitwiseOr)
      .Case("^", BitwiseXOr)
      .Case("&&", And)
      .Case("||", Or)
      .Default(Invalid);
}

void restoreReductions(const clang::FunctionDecl &definition) {
  const clang::ASTContext &context = definition.getASTContext();
  if (context.getLangOpts().OpenACC)
    ast::walk(definition.getBody(), [&](const clang::Stmt &stmt) {
      if (const auto *construct = llvm::dyn_cast<Construct>(&stmt))
        for (const clang::OpenACCClause *const &clause : construct->clauses())
          const_cast<const clang::OpenACCClause *&>(clause) = restored(clause, context);
    });
}

} // namespace aclang::frontend::openacc
