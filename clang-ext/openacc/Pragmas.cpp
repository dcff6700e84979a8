#include "clang-ext/openacc/Pragmas.h"

#include "clang-ext/openacc/Reductions.h"
#include "clang-ext/openacc/Scops.h"
#include "clang-ext/pragmas/GeneratedCode.h"
#include "clang-ext/pragmas/PragmaHandlers.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/LiteralSupport.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace aclang::frontend::openacc {
namespace {

using namespace pragmas;
using Names = std::initializer_list<llvm::StringRef>;

/// A word of the directive's name, or a clause.
struct Part {
  Token name;
  /// With their parentheses.
  std::vector<Token> arguments;

  llvm::StringRef spelling() const {
    return name.getIdentifierInfo() != nullptr ? name.getIdentifierInfo()->getName() : "";
  }
  bool is(Names names) const { return llvm::is_contained(names, spelling()); }
  Tokens inside() const {
    return arguments.size() < 2 ? Tokens() : Tokens(arguments).drop_front().drop_back();
  }
};

std::vector<Part> partsOf(Tokens words) {
  std::vector<Part> parts;
  while (!words.empty()) {
    parts.push_back({words.consume_front()});
    if (words.empty() || words.front().isNot(tok::l_paren))
      continue;
    parts.back().arguments = words.take_front(untilClose(words.drop_front()).size() + 2);
    words = words.drop_front(parts.back().arguments.size());
  }
  return parts;
}

class Editor {
public:
  Editor(clang::Preprocessor &preprocessor, Tokens words)
      : preprocessor(preprocessor), parts(partsOf(words)) {}

  std::vector<Token> run() {
    if (parts.empty())
      return {};
    if (parts.front().is({"init", "shutdown", "set"}))
      renameDeviceTypes();
    else
      chooseDeviceType();
    for (Part &part : parts)
      mend(part);
    if (parts.front().is({"routine"}) && !hasAny({"gang", "worker", "vector", "seq"})) {
      warn(parts.front().name,
           "this 'routine' names no level of parallelism; it is taken as 'seq'");
      parts.push_back({word(preprocessor, "seq", parts.front().name.getLocation())});
    }
    if (parts.front().is({"routine"}) && hasAny({"bind"}))
      disguiseBinds();
    std::vector<Token> words;
    for (const Part &part : parts) {
      words.push_back(part.name);
      llvm::append_range(words, part.arguments);
    }
    return words;
  }

private:
  bool hasAny(Names names) const {
    return llvm::any_of(parts, [&](const Part &part) { return part.is(names); });
  }

  static bool isDeviceType(const Part &part) {
    return part.is({"device_type", "dtype"}) && !part.inside().empty();
  }

  static bool namesOurs(const Token &token) {
    return isWord(token, "opencl") || isWord(token, "not_host");
  }

  /// Clang does not know our names. The default device is one of that type.
  void renameDeviceTypes() {
    for (Part &part : llvm::make_filter_range(parts, isDeviceType))
      for (Token &token : llvm::make_filter_range(part.arguments, namesOurs))
        token = word(preprocessor, "default", token.getLocation());
  }

  static bool overrides(const Part &specific, const Part &general) {
    Names levels = {"gang", "worker", "vector"};
    Names modes = {"seq", "auto", "independent"};
    return specific.spelling() == general.spelling() || (specific.is(modes) && general.is(modes)) ||
           (specific.is({"seq"}) && general.is(levels)) ||
           (specific.is(levels) && general.is({"seq"}));
  }

  void chooseDeviceType() {
    std::vector<Part> general;
    std::vector<Part> others;
    std::optional<std::vector<Part>> wildcard;
    std::optional<std::vector<Part>> ours;
    std::vector<Part> *current = &general;
    for (const Part &part : parts) {
      if (!isDeviceType(part))
        current->push_back(part);
      else if (llvm::any_of(part.inside(), namesOurs))
        current = &ours.emplace();
      else
        current = part.inside().front().is(tok::star) ? &wildcard.emplace() : &others;
    }
    if (current == &general)
      return;
    for (const Part &part : others)
      if (part.name.isNot(tok::comma) &&
          !part.is({"async", "wait", "num_gangs", "num_workers", "vector_length", "collapse",
                    "gang", "worker", "vector", "seq", "independent", "auto", "tile", "bind"}))
        refuse(preprocessor, part.name, "this clause cannot follow 'device_type'");
    std::vector<Part> chosen = ours.value_or(wildcard.value_or(std::vector<Part>()));
    std::erase_if(general, [&](const Part &part) {
      return llvm::any_of(chosen, [&](const Part &own) { return overrides(own, part); });
    });
    parts = std::move(general);
    llvm::append_range(parts, chosen);
    std::erase_if(parts, [](const Part &part) { return part.name.is(tok::comma); });
  }

  void disguiseReduction(Part &part) const {
    Tokens inside = part.inside();
    // What is not valid is left for Clang to report.
    if (inside.size() < 3 || inside[1].isNot(tok::colon) ||
        reductionOperator(preprocessor.getSpelling(inside[0])) ==
            clang::OpenACCReductionOperator::Invalid ||
        !(hasAny({"loop"}) || parts.front().is({"parallel", "serial"})))
      return;
    if (inside[0].is(tok::minus))
      warn(inside[0], "OpenACC has no '-' reduction; it is taken as '+'");
    part.name = word(preprocessor, "private", part.name.getLocation());
    part.arguments[0].setLocation(inside[0].getLocation());
    part.arguments.erase(part.arguments.begin() + 1, part.arguments.begin() + 3);
  }

  std::string boundName(const Part &part) const {
    Tokens inside = part.inside();
    bool isClosed = !inside.empty() && part.arguments.back().is(tok::r_paren);
    if (isClosed && inside.size() == 1 && inside.front().is(tok::identifier))
      return inside.front().getIdentifierInfo()->getName().str();
    auto isString = [](const Token &token) { return tok::isStringLiteral(token.getKind()); };
    if (!isClosed || !llvm::all_of(inside, isString))
      throw Fault{part.name.getLocation(), "'bind' takes a function's name, or that as a string"};
    return clang::StringLiteralParser(inside, preprocessor,
                                      clang::StringLiteralEvalMethod::Unevaluated)
        .GetString()
        .str();
  }

  /// Clang crashes if only one of a function's directives has `bind`. So it becomes a last
  /// `device_type(host)`, of which `chooseDeviceType` has left no others. `boundFunction` finds the
  /// name where that `host` is spelled.
  void disguiseBinds() {
    std::vector<Part> disguised;
    for (const Part &part : parts)
      if (part.is({"bind"})) {
        clang::SourceLocation where = part.name.getLocation();
        Token type = make(tok::identifier, where);
        preprocessor.CreateString(boundName(part), type, where, where);
        type.setIdentifierInfo(preprocessor.getIdentifierInfo("host"));
        disguised.push_back({word(preprocessor, "device_type", where),
                             {part.arguments.front(), type, part.arguments.back()}});
      }
    std::erase_if(parts,
                  [](const Part &part) { return part.is({"bind"}) || part.name.is(tok::comma); });
    llvm::append_range(parts, disguised);
  }

  /// Clang refuses `u[-1:n]`, though `u` may point past a halo. So the start is made unsigned.
  void allowNegativeStarts(Part &part) const {
    std::vector<Token> &tokens = part.arguments;
    for (auto at = tokens.begin(); at != tokens.end(); ++at) {
      if (at->isNot(tok::l_square))
        continue;
      Tokens rest(std::to_address(at + 1), std::to_address(tokens.end()));
      Tokens start = takeUntil(rest, [](const Token &token) { return token.is(tok::colon); });
      auto has = [&](tok::TokenKind kind) {
        return llvm::any_of(start, [&](const Token &token) { return token.is(kind); });
      };
      if (start.size() == rest.size() || rest[start.size()].isNot(tok::colon) || !has(tok::minus) ||
          has(tok::question))
        continue;
      clang::SourceLocation where = at->getLocation();
      auto keyword = [&](llvm::StringRef name) {
        Token token = word(preprocessor, name, where);
        token.setLocation(where);
        return token;
      };
      bool isCxx = preprocessor.getLangOpts().CPlusPlus;
      std::vector<Token> cast = {make(isCxx ? tok::less : tok::l_paren, where), keyword("unsigned"),
                                 keyword("long"), make(isCxx ? tok::greater : tok::r_paren, where),
                                 make(tok::l_paren, where)};
      if (isCxx)
        cast.insert(cast.begin(), keyword("static_cast"));
      at = tokens.insert(at + 1 + std::ssize(start), make(tok::r_paren, where)) - std::ssize(start);
      at = tokens.insert(at, cast.begin(), cast.end());
    }
  }

  void mend(Part &part) {
    Tokens inside = part.inside();
    if (part.is({"reduction"}))
      return disguiseReduction(part);
    if (!part.is({"private", "firstprivate", "cache"}))
      allowNegativeStarts(part);
    inside = part.inside();
    // Sizes are hints, which Clang takes only in some places and forms.
    if (part.is({"tile"}) && !inside.empty()) {
      std::vector<Token> sizes = {part.arguments.front()};
      for (size_t left = split(inside, tok::comma).size(); left > 0; --left)
        sizes.insert(sizes.end(), {make(tok::star, part.name.getLocation()),
                                   left > 1 ? make(tok::comma, part.name.getLocation())
                                            : part.arguments.back()});
      part.arguments = std::move(sizes);
    }
    bool hasLayout = llvm::any_of(inside, [](const Token &token) {
      return token.is(tok::kw_static) || isWord(token, "dim");
    });
    if (part.is({"gang", "worker", "vector"}) && !inside.empty() && !hasLayout &&
        !parts.front().is({"routine"})) {
      if (parts.front().is({"parallel", "serial"}))
        warn(part.name, "OpenACC allows a size here only in 'kernels'; it is taken as a hint");
      part.arguments.clear();
    }
  }

  void warn(const Token &token, const char *message) const {
    frontend::warn(preprocessor.getDiagnostics(), token.getLocation(), message);
  }

  clang::Preprocessor &preprocessor;
  std::vector<Part> parts;
};

bool isPlainCompute(Tokens words) {
  return !words.empty() && (words.size() == 1 || !isWord(words[1], "loop")) &&
         llvm::any_of(Names{"parallel", "serial", "kernels"},
                      [&](llvm::StringRef name) { return isWord(words.front(), name); });
}

/// Clang takes a `break` in a loop right under a compute construct for a jump out of it. So
/// `if (0) {} else` goes between them, which `bodyOf` looks through.
std::vector<Token> spacer(clang::Preprocessor &preprocessor, clang::SourceLocation where) {
  // Clang does not judge the indentation of what seems to come from a macro.
  Token first = word(preprocessor, "if", where);
  auto bracket = [&](tok::TokenKind kind) { return make(kind, first.getLocation()); };
  return {first,
          bracket(tok::l_paren),
          word(preprocessor, "0", where),
          bracket(tok::r_paren),
          bracket(tok::l_brace),
          bracket(tok::r_brace),
          word(preprocessor, "else", where)};
}

constexpr const char *withoutAcc = "__ACLANG_WITHOUT_ACC";
constexpr const char *withScop = "__ACLANG_WITH_SCOP";

} // namespace

void enable(clang::CompilerInstance &compiler, Families families) {
  compiler.getLangOpts().OpenACC = true;
  // That of version 3.3. It comes before the user's own flags.
  auto &macros = compiler.getPreprocessorOpts().Macros;
  macros.insert(macros.begin(), {{"_OPENACC", true},
                                 {families.acc ? "_OPENACC=202211" : withoutAcc, !families.acc}});
  if (families.scop)
    addMark(compiler, withScop);
}

void adjustPragmas(clang::CompilerInstance &compiler, const std::function<void()> &onPragma) {
  if (!compiler.getLangOpts().OpenACC)
    return;
  if (hasMark(compiler, withScop) && parsesInput(compiler))
    readScopPragmas(compiler, onPragma);
  if (hasMark(compiler, withoutAcc)) {
    if (parsesInput(compiler))
      takeOver(compiler, "acc", [](const Pragma &) { return std::vector<Token>(); });
    return;
  }
  if (compiler.getFrontendOpts().ProgramAction == clang::frontend::PrintPreprocessedInput)
    takeOver(compiler, "acc", [&](const Pragma &pragma) {
      return spelledOut(compiler.getPreprocessor(), "acc", pragma);
    });
  if (!parsesInput(compiler))
    return;
  acceptSpelledOut(compiler);
  takeOver(compiler, "acc", [&compiler, onPragma](const Pragma &pragma) {
    if (onPragma)
      onPragma();
    std::vector<Token> words = Editor(compiler.getPreprocessor(), pragma.words).run();
    words.insert(words.begin(), make(tok::annot_pragma_openacc, pragma.begin));
    words.push_back(make(tok::annot_pragma_openacc_end, pragma.end));
    if (isPlainCompute(pragma.words))
      llvm::append_range(words, spacer(compiler.getPreprocessor(), pragma.begin));
    return words;
  });
}

} // namespace aclang::frontend::openacc
