#include "clang-ext/pragmas/OuterVariables.h"

#include "clang-ext/pragmas/GeneratedCode.h"

#include <clang/Sema/Sema.h>

namespace aclang::frontend::pragmas {
namespace {

const clang::NamedDecl *lookUp(clang::Sema &sema, llvm::StringRef name) {
  return sema.LookupSingleName(sema.getCurScope(), &sema.getASTContext().Idents.get(name), {},
                               clang::Sema::LookupOrdinaryName);
}

class Search {
public:
  Search(clang::Sema &sema, Tokens tokens, bool needsAllChanged)
      : sema(sema), tokens(tokens), needsAllChanged(needsAllChanged) {}

  std::vector<OuterVariable> run() {
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (i > 0 && tokens[i - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace,
                                         tok::annot_pragma_openmp_end))
        noteDeclarators(i, i + untilClose(tokens.drop_front(i)).size());
      if (i > 1 && tokens[i - 2].is(tok::kw_for))
        noteDeclarators(i, i - 2 + lengthOfStatement(tokens.drop_front(i - 2)));
      // The names of clauses are no variables, and what they list is named in the code too.
      if (tokens[i].isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openacc))
        while (i + 1 < tokens.size() && !tokens[i + 1].isAnnotation())
          noteReduced(++i);
      else if (tokens[i].is(tok::identifier) &&
               (i == 0 || !tokens[i - 1].isOneOf(tok::period, tok::arrow, tok::coloncolon)))
        note(i, mayChange(i));
    }
    return std::move(found);
  }

private:
  bool startsDeclaration(size_t at) const {
    const Token &token = tokens[at];
    if (token.is(tok::identifier))
      return llvm::isa_and_nonnull<clang::TypeDecl>(
                 lookUp(sema, token.getIdentifierInfo()->getName())) ||
             (at + 1 < tokens.size() && tokens[at + 1].is(tok::identifier));
    return token.isSimpleTypeSpecifier(sema.getLangOpts()) ||
           token.isOneOf(tok::kw_const, tok::kw_static, tok::kw_register, tok::kw_struct,
                         tok::kw_enum, tok::kw_union, tok::kw_volatile, tok::kw_typeof,
                         tok::kw_constexpr);
  }

  void noteDeclarators(size_t at, size_t endOfScope) {
    if (!startsDeclaration(at))
      return;
    Tokens whole =
        takeUntil(tokens.drop_front(at), [](const Token &each) { return each.is(tok::semi); });
    for (Tokens declarator : split(whole, tok::comma)) {
      Tokens head = declarator.take_until([](const Token &each) {
        return each.isOneOf(tok::equal, tok::l_square, tok::l_brace, tok::colon);
      });
      auto name = std::find_if(head.rbegin(), head.rend(),
                               [](const Token &each) { return each.is(tok::identifier); });
      if (name != head.rend())
        declared.push_back({name->getIdentifierInfo(), endOfScope});
    }
  }

  void noteReduced(size_t at) {
    if (isWord(tokens[at], "reduction") && at + 2 < tokens.size())
      for (Tokens item :
           split(split(untilClose(tokens.drop_front(at + 2)), tok::colon).back(), tok::comma))
        if (!item.empty() && item.front().is(tok::identifier))
          note(item.data() - tokens.data(), true);
  }

  bool mayChange(size_t at) const {
    size_t first = at;
    size_t last = at;
    while (first > 0 && last + 1 < tokens.size() && tokens[first - 1].is(tok::l_paren) &&
           tokens[last + 1].is(tok::r_paren))
      --first, ++last;
    Token before = first > 0 ? tokens[first - 1] : make(tok::semi, {});
    Token after = last + 1 < tokens.size() ? tokens[last + 1] : make(tok::semi, {});
    bool mayBindReference =
        sema.getLangOpts().CPlusPlus &&
        (first != at ||
         (before.isOneOf(tok::l_paren, tok::comma, tok::equal, tok::l_brace, tok::question,
                         tok::colon) &&
          after.isOneOf(tok::r_paren, tok::comma, tok::semi, tok::r_brace, tok::colon)));
    return mayBindReference || before.isOneOf(tok::amp, tok::plusplus, tok::minusminus) ||
           after.isOneOf(tok::plusplus, tok::minusminus, tok::equal, tok::plusequal,
                         tok::minusequal, tok::starequal, tok::slashequal, tok::percentequal,
                         tok::ampequal, tok::pipeequal, tok::caretequal, tok::lesslessequal,
                         tok::greatergreaterequal);
  }

  void note(size_t at, bool changes) {
    const clang::IdentifierInfo *name = tokens[at].getIdentifierInfo();
    if (llvm::any_of(declared,
                     [&](const Declared &each) { return each.name == name && at < each.end; }))
      return;
    if (changes && needsAllChanged)
      refuseIfHiddenByClass(sema, name->getName(), tokens[at].getLocation());
    const clang::ValueDecl *variable = findVariable(sema, name->getName());
    if (!llvm::isa_and_nonnull<clang::VarDecl>(variable))
      return;
    auto known = std::ranges::find(found, variable, &OuterVariable::variable);
    if (known == found.end())
      known = found.insert(known, {variable});
    known->mayChange |= changes;
  }

  struct Declared {
    const clang::IdentifierInfo *name;
    size_t end;
  };

  clang::Sema &sema;
  Tokens tokens;
  bool needsAllChanged;
  std::vector<Declared> declared;
  std::vector<OuterVariable> found;
};

} // namespace

const clang::ValueDecl *findVariable(clang::Sema &sema, llvm::StringRef name) {
  const clang::NamedDecl *found = lookUp(sema, name);
  return llvm::isa_and_nonnull<clang::VarDecl, clang::FieldDecl>(found)
             ? llvm::cast<clang::ValueDecl>(found)
             : nullptr;
}

void refuseIfHiddenByClass(clang::Sema &sema, llvm::StringRef name, clang::SourceLocation where) {
  if (sema.CurContext->isRecord() && lookUp(sema, name) == nullptr)
    throw Fault{where, "this directive cannot see '" + name.str() +
                           "', because its method is defined in the class; define it outside"};
}

std::vector<OuterVariable> outerVariablesOf(clang::Sema &sema, Tokens statement,
                                            bool needsAllChanged) {
  return Search(sema, statement, needsAllChanged).run();
}

} // namespace aclang::frontend::pragmas
