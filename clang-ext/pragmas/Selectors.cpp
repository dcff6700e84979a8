#include "clang-ext/pragmas/Selectors.h"

#include "clang-ext/pragmas/GeneratedCode.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

namespace aclang::frontend::pragmas {
namespace {

std::string spellingOf(const clang::Preprocessor &preprocessor, const Token &property) {
  return llvm::StringRef(preprocessor.getSpelling(property)).trim('"').str();
}

bool isOurArchitecture(llvm::StringRef name) { return name == "spir64" || name == "spirv64"; }

/// Empty if the property of this `device` selector stays as it is.
llvm::StringRef renamed(const clang::Preprocessor &preprocessor, const Token &selector,
                        const Token &property) {
  bool isDevice = preprocessor.getLangOpts().OpenMPIsTargetDevice;
  if (isWord(selector, "isa"))
    return isDevice ? "none" : "";
  if (!isWord(selector, "arch"))
    return "";
  std::string name = spellingOf(preprocessor, property);
  llvm::StringRef host =
      llvm::Triple::getArchTypeName(preprocessor.getTargetInfo().getTriple().getArch());
  // Clang knows only the second spelling.
  if (isOurArchitecture(name))
    return isDevice ? host : "spirv64";
  return isDevice && name == host ? "spirv64" : "";
}

/// `device_num` only says which device is meant, and every device is alike in the rest.
bool holdsOfTargetDevice(clang::Preprocessor &preprocessor, Tokens selectors) {
  bool holds = true;
  for (const Clause &selector : clausesIn(selectors))
    for (const Token &property : selector.arguments) {
      if (isWord(selector.name, "device_num") || property.is(tok::comma))
        continue;
      std::string name = spellingOf(preprocessor, property);
      if (isWord(selector.name, "kind") && !llvm::is_contained({"any", "host", "nohost"}, name))
        refuse(preprocessor, property,
               "the kind of the target device is known only at run time; use kind(nohost)");
      holds &= isWord(selector.name, "kind")
                   ? name != "host"
                   : isWord(selector.name, "arch") && isOurArchitecture(name);
    }
  return holds;
}

bool startsSet(Tokens words, size_t at, llvm::StringRef name) {
  return at + 2 < words.size() && isWord(words[at], name) && words[at + 1].is(tok::equal) &&
         words[at + 2].is(tok::l_brace);
}

/// Replaces the set that starts here by one that Clang knows to hold, or to fail. A set may stand
/// only once in a selector, and programs rarely use this one.
void decide(clang::Preprocessor &preprocessor, std::vector<Token> &words, size_t at, bool holds) {
  clang::SourceLocation where = words[at].getLocation();
  std::array decided = {word(preprocessor, "vendor", where), make(tok::l_paren, where),
                        word(preprocessor, holds ? "llvm" : "unknown", where),
                        make(tok::r_paren, where)};
  words[at] = word(preprocessor, "implementation", where);
  auto first = words.begin() + static_cast<ptrdiff_t>(at) + 3;
  auto last = first + std::ssize(untilClose(Tokens(words).drop_front(at + 3)));
  words.insert(words.erase(first, last), decided.begin(), decided.end());
}

/// A name that cannot be looked up, such as a member's, counts as a variable.
bool isConstant(clang::Sema &sema, Tokens expr) {
  return llvm::all_of(expr, [&](const Token &token) {
    if (!token.is(tok::identifier))
      return !token.is(tok::kw_this);
    const clang::NamedDecl *named =
        sema.LookupSingleName(sema.getCurScope(), token.getIdentifierInfo(), token.getLocation(),
                              clang::Sema::LookupOrdinaryName);
    if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(named))
      return variable->isConstexpr() ||
             variable->isUsableInConstantExpressions(sema.getASTContext());
    return llvm::isa_and_present<clang::EnumConstantDecl, clang::NonTypeTemplateParmDecl,
                                 clang::TypeDecl>(named);
  });
}

/// The first condition that is not constant, or nothing.
Tokens runTimeCondition(clang::Sema &sema, Tokens directive) {
  for (size_t i = 0; i < directive.size(); ++i)
    if (startsSet(directive, i, "user"))
      for (const Clause &selector : clausesIn(untilClose(directive.drop_front(i + 3)))) {
        Tokens expr = selector.arguments;
        if (!expr.empty() && isWord(expr.front(), "score"))
          expr = expr.drop_front(split(expr, tok::colon).front().size() + 1);
        if (!isConstant(sema, expr))
          return expr;
      }
  return {};
}

bool needsStatement(Tokens directive) {
  return llvm::any_of(clausesIn(directive), [](const Clause &clause) {
    Tokens variant =
        isWord(clause.name, "when") ? split(clause.arguments, tok::colon).front() : Tokens();
    variant = clause.arguments.drop_front(
        std::min(clause.arguments.size(), variant.empty() ? 0 : variant.size() + 1));
    if (variant.size() > 1 && isWord(variant.front(), "target"))
      variant = variant.drop_front();
    return !variant.empty() &&
           llvm::none_of(std::array{"nothing", "barrier", "taskwait", "taskyield", "flush",
                                    "cancel", "error", "update", "enter", "exit"},
                         [&](const char *name) { return isWord(variant.front(), name); });
  });
}

void appendChoices(clang::CompilerInstance &compiler, Tokens directive, Tokens statement,
                   std::vector<Token> &out) {
  Tokens condition = runTimeCondition(compiler.getSema(), directive);
  if (condition.empty()) {
    llvm::append_range(out, directive);
    return llvm::append_range(out, statement);
  }
  clang::Preprocessor &preprocessor = compiler.getPreprocessor();
  clang::SourceLocation where = condition.front().getLocation();
  out.insert(out.end(), {word(preprocessor, "if", where), make(tok::l_paren, where)});
  llvm::append_range(out, condition);
  out.push_back(make(tok::r_paren, where));
  for (llvm::StringRef outcome : {"1", "0"}) {
    std::vector<Token> decided(directive.begin(), condition.begin());
    decided.push_back(word(preprocessor, outcome, where));
    decided.insert(decided.end(), condition.end(), directive.end());
    if (outcome == "0")
      out.push_back(word(preprocessor, "else", where));
    out.push_back(make(tok::l_brace, where));
    appendChoices(compiler, decided, statement, out);
    // Clang wants a statement after a metadirective that chooses nothing.
    out.insert(out.end(), {make(tok::semi, where), make(tok::r_brace, where)});
  }
}

} // namespace

void adjustSelectors(clang::Preprocessor &preprocessor, std::vector<Token> &words) {
  for (size_t i = 0; i < words.size(); ++i) {
    bool isTarget = startsSet(words, i, "target_device");
    bool isConstruct = isWord(words.front(), "metadirective") && startsSet(words, i, "construct");
    if (!isTarget && !isConstruct && !startsSet(words, i, "device"))
      continue;
    Tokens selectors = untilClose(Tokens(words).drop_front(i + 3));
    if (isConstruct && (selectors.size() != 1 || !isWord(selectors.front(), "target")))
      refuse(preprocessor, words[i], "in a metadirective, only construct={target} is supported");
    if (isTarget || isConstruct) {
      decide(preprocessor, words, i,
             isTarget ? holdsOfTargetDevice(preprocessor, selectors)
                      : preprocessor.getLangOpts().OpenMPIsTargetDevice);
      continue;
    }
    for (const Clause &selector : clausesIn(selectors))
      for (const Token &property : selector.arguments)
        if (property.isOneOf(tok::identifier, tok::string_literal))
          if (llvm::StringRef name = renamed(preprocessor, selector.name, property); !name.empty())
            words[&property - words.data()] = word(preprocessor, name, property.getLocation());
  }
}

std::vector<Token> expandRunTimeChoices(clang::CompilerInstance &compiler,
                                        std::vector<Token> directive) {
  if (!isWord(directive[1], "metadirective") ||
      runTimeCondition(compiler.getSema(), directive).empty())
    return directive;
  std::optional<StatementReader> statement;
  if (needsStatement(directive))
    statement.emplace(compiler.getPreprocessor());
  std::vector<Token> choices;
  appendChoices(compiler, directive, statement ? Tokens(statement->tokens) : Tokens(), choices);
  if (statement)
    llvm::append_range(choices, statement->lookahead);
  return choices;
}

} // namespace aclang::frontend::pragmas
