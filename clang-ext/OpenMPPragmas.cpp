#include "clang-ext/OpenMPPragmas.h"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

namespace aclang::frontend {
namespace {

namespace tok = clang::tok;
using clang::Token;
using Tokens = llvm::ArrayRef<Token>;

bool isWord(const Token &token, llvm::StringRef word) {
  return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == word;
}

/// The tokens before the first that passes the test or closes a bracket, looking past nested ones.
template <class Test> Tokens takeUntil(Tokens tokens, Test test) {
  int depth = 0;
  return tokens.take_until([&](const Token &token) {
    if (depth == 0 && test(token))
      return true;
    depth += token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) ? 1 : 0;
    depth -= token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) ? 1 : 0;
    return depth < 0;
  });
}

Tokens untilClose(Tokens tokens) {
  return takeUntil(tokens, [](const Token &) { return false; });
}

std::vector<Tokens> split(Tokens tokens, tok::TokenKind separator) {
  std::vector<Tokens> parts;
  while (true) {
    parts.push_back(takeUntil(tokens, [&](const Token &token) { return token.is(separator); }));
    if (parts.back().size() == tokens.size())
      return parts;
    tokens = tokens.drop_front(parts.back().size() + 1);
  }
}

/// `name(arguments)`
struct Clause {
  const Token &name;
  Tokens arguments;
};

std::vector<Clause> clausesIn(Tokens tokens) {
  std::vector<Clause> clauses;
  for (size_t i = 1; i < tokens.size(); ++i)
    if (tokens[i].is(tok::l_paren)) {
      clauses.push_back({tokens[i - 1], untilClose(tokens.drop_front(i + 1))});
      i += clauses.back().arguments.size() + 1;
    }
  return clauses;
}

std::vector<Tokens> itemsOf(const Clause &clause) {
  std::vector<Tokens> parts = split(clause.arguments, tok::colon);
  if (!isWord(clause.name, "linear"))
    return split(parts.back(), tok::comma);
  std::vector<Clause> modifiers = clausesIn(parts.front());
  return split(modifiers.empty() ? parts.front() : modifiers.front().arguments, tok::comma);
}

class Handler : public clang::PragmaHandler {
public:
  explicit Handler(clang::Preprocessor &preprocessor)
      : PragmaHandler("omp"), preprocessor(preprocessor) {}

  void HandlePragma(clang::Preprocessor &, clang::PragmaIntroducer introducer, Token &) override {
    std::vector<Token> words;
    Token next;
    for (preprocessor.Lex(next); !next.isOneOf(tok::eod, tok::eof); preprocessor.Lex(next))
      words.push_back(next);
    adjustSelectors(words);
    if (preprocessor.getLangOpts().OpenMP >= 50)
      mapLastValues(words);
    words.insert(words.begin(), make(tok::annot_pragma_openmp, introducer.Loc));
    words.push_back(make(tok::annot_pragma_openmp_end, next.getLocation()));
    auto stream = std::make_unique<Token[]>(words.size());
    llvm::copy(words, stream.get());
    preprocessor.EnterTokenStream(std::move(stream), words.size(), true, false);
  }

private:
  static Token make(tok::TokenKind kind, clang::SourceLocation where) {
    Token token;
    token.startToken();
    token.setKind(kind);
    token.setLocation(where);
    return token;
  }

  Token word(llvm::StringRef text, clang::SourceLocation where) const {
    Token token = make(tok::identifier, where);
    preprocessor.CreateString(text, token, where, where);
    token.setIdentifierInfo(preprocessor.getIdentifierInfo(text));
    return token;
  }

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
            maps.insert(maps.end(), {word("map", where), make(tok::l_paren, where),
                                     word("tofrom", where), make(tok::colon, where)});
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

  void adjustSelectors(std::vector<Token> &words) const {
    for (size_t i = 0; i + 2 < words.size(); ++i) {
      bool isCurrent = isWord(words[i], "device");
      if (!(isCurrent || isWord(words[i], "target_device")) || !words[i + 2].is(tok::l_brace))
        continue;
      bool isDevice = isCurrent && preprocessor.getLangOpts().OpenMPIsTargetDevice;
      for (const Clause &selector : clausesIn(untilClose(Tokens(words).drop_front(i + 3))))
        for (const Token &property : selector.arguments)
          if (property.isOneOf(tok::identifier, tok::string_literal))
            if (llvm::StringRef name = rename(selector.name, property, isDevice); !name.empty())
              words[&property - words.data()] = word(name, property.getLocation());
    }
  }

  llvm::StringRef rename(const Token &selector, const Token &property, bool isDevice) const {
    if (isWord(selector, "isa"))
      return isDevice ? "none" : "";
    if (!isWord(selector, "arch"))
      return "";
    std::string spelling = preprocessor.getSpelling(property);
    llvm::StringRef name = llvm::StringRef(spelling).trim('"');
    llvm::StringRef host =
        llvm::Triple::getArchTypeName(preprocessor.getTargetInfo().getTriple().getArch());
    // Clang knows only the second spelling.
    if (name == "spir64" || name == "spirv64")
      return isDevice ? host : "spirv64";
    return isDevice && name == host ? "spirv64" : "";
  }

  clang::Preprocessor &preprocessor;
};

/// Takes the place of the parser's handler, which exists by the time of the first pragma. Handlers
/// are removed by name and never freed by that, so the parser's own clean-up still works.
class HandlerSwap : public clang::PPCallbacks {
public:
  explicit HandlerSwap(clang::Preprocessor &preprocessor)
      : preprocessor(preprocessor), handler(preprocessor) {}

  void PragmaDirective(clang::SourceLocation, clang::PragmaIntroducerKind) override {
    if (std::exchange(isDone, true))
      return;
    preprocessor.RemovePragmaHandler(&handler);
    preprocessor.AddPragmaHandler(&handler);
  }

private:
  clang::Preprocessor &preprocessor;
  Handler handler;
  bool isDone = false;
};

/// A collector is told of the preprocessor as soon as there is one, whatever the action.
struct PreprocessorHook : clang::DependencyCollector {
  void attachToPreprocessor(clang::Preprocessor &preprocessor) override {
    preprocessor.addPPCallbacks(std::make_unique<HandlerSwap>(preprocessor));
  }
  void attachToASTReader(clang::ASTReader &) override {}
};

const clang::Decl *declarationOf(const clang::Expr *item) {
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(item->IgnoreParenImpCasts());
  return name != nullptr ? name->getDecl() : nullptr;
}

} // namespace

void adjustOpenMPPragmas(clang::CompilerInstance &compiler) {
  using namespace clang::frontend;
  if (compiler.getLangOpts().OpenMP != 0 &&
      llvm::is_contained({EmitObj, EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly,
                          ParseSyntaxOnly, GeneratePCH, GenerateModuleInterface,
                          GenerateReducedModuleInterface},
                         compiler.getFrontendOpts().ProgramAction))
    compiler.addDependencyCollector(std::make_shared<PreprocessorHook>());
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
