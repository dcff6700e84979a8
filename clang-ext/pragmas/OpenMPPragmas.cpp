#include "clang-ext/pragmas/OpenMPPragmas.h"

#include "clang-ext/pragmas/GeneratedCode.h"
#include "clang-ext/pragmas/PragmaHandlers.h"
#include "clang-ext/pragmas/Selectors.h"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

namespace aclang::frontend {
namespace {

using namespace pragmas;

std::vector<Tokens> itemsOf(const Clause &clause) {
  std::vector<Tokens> parts = split(clause.arguments, tok::colon);
  if (!isWord(clause.name, "linear"))
    return split(parts.back(), tok::comma);
  std::vector<Clause> modifiers = clausesIn(parts.front());
  return split(modifiers.empty() ? parts.front() : modifiers.front().arguments, tok::comma);
}

/// Clang looks for the end of a metadirective's brackets past the end of the file.
void requireClosedBrackets(Tokens words) {
  std::vector<const Token *> open;
  auto closerOf = [](const Token &opener) {
    if (opener.is(tok::l_paren))
      return tok::r_paren;
    return opener.is(tok::l_square) ? tok::r_square : tok::r_brace;
  };
  for (const Token &token : words) {
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
      open.push_back(&token);
    if (open.empty() || !token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace))
      continue;
    if (token.isNot(closerOf(*open.back())))
      break;
    open.pop_back();
  }
  if (!open.empty())
    throw Fault{open.back()->getLocation(), std::string("this bracket has no matching '") +
                                                tok::getPunctuatorSpelling(closerOf(*open.back())) +
                                                "'"};
}

class Editor {
public:
  explicit Editor(clang::CompilerInstance &compiler)
      : compiler(compiler), preprocessor(compiler.getPreprocessor()) {}

  std::vector<Token> run(Pragma pragma) const {
    std::vector<Token> &words = pragma.words;
    if (!words.empty() && isWord(words.front(), "metadirective"))
      requireClosedBrackets(words);
    refuseIterators(words);
    adjustSelectors(preprocessor, words);
    if (preprocessor.getLangOpts().OpenMP >= 50)
      mapLastValues(words);
    words.insert(words.begin(), make(tok::annot_pragma_openmp, pragma.begin));
    words.push_back(make(tok::annot_pragma_openmp_end, pragma.end));
    return expandRunTimeChoices(compiler, std::move(words));
  }

private:
  /// `s` for `s.a[0:n]`, and `m` for `this->m`.
  std::string variableOf(Tokens item) const {
    if (item.size() > 2 && item.front().is(tok::kw_this))
      item = item.drop_front(2);
    std::string name;
    for (const Token &token : item.take_while(
             [](const Token &each) { return each.isOneOf(tok::identifier, tok::coloncolon); }))
      name += token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : "::";
    return name;
  }

  std::vector<Token> mapsFor(Tokens directive) const {
    std::vector<Clause> clauses = clausesIn(directive);
    std::set<std::string> mapped = {""};
    for (const Clause &clause : clauses)
      if (isWord(clause.name, "map") || isWord(clause.name, "is_device_ptr") ||
          isWord(clause.name, "has_device_addr"))
        for (Tokens item : itemsOf(clause))
          mapped.insert(variableOf(item));
    std::vector<Token> maps;
    for (const Clause &clause : clauses)
      if (isWord(clause.name, "lastprivate") || isWord(clause.name, "linear"))
        for (Tokens item : itemsOf(clause))
          if (mapped.insert(variableOf(item)).second) {
            clang::SourceLocation where = clause.name.getLocation();
            maps.insert(maps.end(), {word(preprocessor, "map", where), make(tok::l_paren, where),
                                     word(preprocessor, "tofrom", where), make(tok::colon, where)});
            llvm::append_range(maps, item);
            maps.push_back(make(tok::r_paren, where));
          }
    return maps;
  }

  /// A `metadirective` has its directives after a colon or a parenthesis.
  void mapLastValues(std::vector<Token> &words) const {
    for (size_t i = 0; i + 1 < words.size(); ++i)
      if (isWord(words[i], "target") && words[i + 1].is(tok::identifier) &&
          (i == 0 || words[i - 1].isOneOf(tok::colon, tok::l_paren))) {
        Tokens directive = untilClose(Tokens(words).drop_front(i));
        std::vector<Token> maps = mapsFor(directive);
        words.insert(words.begin() + i + directive.size(), maps.begin(), maps.end());
      }
  }

  /// Clang accepts these, and then moves the wrong data.
  void refuseIterators(Tokens words) const {
    for (const Clause &clause : clausesIn(words))
      if (isWord(clause.name, "map") || isWord(clause.name, "to") || isWord(clause.name, "from"))
        for (const Clause &modifier : clausesIn(split(clause.arguments, tok::colon).front()))
          if (isWord(modifier.name, "iterator"))
            refuse(preprocessor, modifier.name,
                   "an 'iterator' in a data clause is not supported; use an array section, or put "
                   "the directive in a loop");
  }

  clang::CompilerInstance &compiler;
  clang::Preprocessor &preprocessor;
};

const clang::Decl *declarationOf(const clang::Expr *item) {
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(item->IgnoreParenImpCasts());
  return name != nullptr ? name->getDecl() : nullptr;
}

} // namespace

void adjustOpenMPPragmas(clang::CompilerInstance &compiler) {
  if (compiler.getLangOpts().OpenMP != 0 && parsesInput(compiler))
    takeOver(compiler, "omp",
             [&](Pragma pragma) { return Editor(compiler).run(std::move(pragma)); });
}

const clang::Expr *findMovedPointer(const clang::OMPExecutableDirective &directive) {
  for (const auto *map : directive.getClausesOfKind<clang::OMPMapClause>()) {
    // An added map ends where the clause that asked for it begins.
    auto isItsCause = [&](const clang::OMPClause *other) {
      return other->getBeginLoc() == map->getEndLoc();
    };
    if (map->isImplicit() || map->varlist_empty() || llvm::none_of(directive.clauses(), isItsCause))
      continue;
    const clang::Expr *item = *map->varlist_begin();
    auto names = [&](const auto *clause) {
      return !clause->isImplicit() &&
             llvm::any_of(clause->varlist(), [&](const clang::Expr *other) {
               return declarationOf(other) == declarationOf(item);
             });
    };
    if (item->getType()->isPointerType() &&
        (llvm::any_of(directive.getClausesOfKind<clang::OMPLinearClause>(), names) ||
         llvm::any_of(directive.getClausesOfKind<clang::OMPFirstprivateClause>(), names)))
      return item;
  }
  return nullptr;
}

} // namespace aclang::frontend
