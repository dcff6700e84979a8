#include "clang-ext/pragmas/PragmaHandlers.h"

#include "clang-ext/pragmas/GeneratedCode.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace aclang::frontend::pragmas {
namespace {

void enter(clang::Preprocessor &preprocessor, Tokens tokens, bool expands) {
  if (tokens.empty())
    return;
  auto stream = std::make_unique<Token[]>(tokens.size());
  llvm::copy(tokens, stream.get());
  preprocessor.EnterTokenStream(std::move(stream), tokens.size(), !expands, false);
}

/// In C, Clang's parser never ends if it meets `::` where a type or an expression may start.
void refuseScopesInC(clang::Preprocessor &preprocessor, std::vector<Token> &tokens) {
  for (size_t i = 1; i < tokens.size() && !preprocessor.getLangOpts().CPlusPlus; ++i)
    if (tokens[i].is(tok::coloncolon) &&
        tokens[i - 1].isOneOf(tok::l_paren, tok::kw_sizeof, tok::kw__Countof, tok::kw_alignof,
                              tok::kw__Alignof, tok::kw___alignof, tok::kw_typeof,
                              tok::kw_typeof_unqual)) {
      refuse(preprocessor, tokens[i], "in C, an expression cannot start with '::'");
      tokens[i] = word(preprocessor, "1", tokens[i].getLocation());
    }
}

class Handler : public clang::PragmaHandler {
public:
  Handler(llvm::StringRef family, std::function<std::vector<Token>(Pragma)> edit)
      : PragmaHandler(family), edit(std::move(edit)) {}

  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer introducer,
                    Token &) override {
    std::vector<Token> words;
    Token next;
    for (preprocessor.Lex(next); !next.isOneOf(tok::eod, tok::eof); preprocessor.Lex(next))
      words.push_back(next);
    try {
      std::vector<Token> code = edit({std::move(words), introducer.Loc, next.getLocation()});
      refuseScopesInC(preprocessor, code);
      enter(preprocessor, code, false);
    } catch (const Fault &fault) {
      frontend::refuse(preprocessor.getDiagnostics(), fault.where, fault.message);
    }
  }

private:
  std::function<std::vector<Token>(Pragma)> edit;
};

/// Takes the place of the parser's handler, which exists by the time of the first pragma. Handlers
/// are removed by name and never freed by that, so the parser's own clean-up still works.
class HandlerSwap : public clang::PPCallbacks {
public:
  HandlerSwap(clang::Preprocessor &preprocessor, Handler handler)
      : preprocessor(preprocessor), handler(std::move(handler)) {}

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

struct PreprocessorHook : clang::DependencyCollector {
  explicit PreprocessorHook(std::function<void(clang::Preprocessor &)> use) : use(std::move(use)) {}

  void attachToPreprocessor(clang::Preprocessor &preprocessor) override { use(preprocessor); }
  void attachToASTReader(clang::ASTReader &) override {}

  std::function<void(clang::Preprocessor &)> use;
};

struct EndOfFile : clang::PPCallbacks {
  explicit EndOfFile(std::function<void()> check) : check(std::move(check)) {}

  void EndOfMainFile() override { check(); }

  std::function<void()> check;
};

struct MacrosOn : clang::PPCallbacks {
  explicit MacrosOn(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void FileChanged(clang::SourceLocation, FileChangeReason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override {
    if (!std::exchange(isDone, true))
      preprocessor.SetEnableMacroExpansion();
  }

  clang::Preprocessor &preprocessor;
  bool isDone = false;
};

} // namespace

void acceptSpelledOut(clang::CompilerInstance &compiler) {
  withPreprocessor(compiler, [](clang::Preprocessor &preprocessor) {
    preprocessor.addPPCallbacks(std::make_unique<MacrosOn>(preprocessor));
  });
}

bool parsesInput(const clang::CompilerInstance &compiler) {
  using namespace clang::frontend;
  return llvm::is_contained({EmitObj, EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly,
                             ParseSyntaxOnly, GeneratePCH, GenerateModuleInterface,
                             GenerateReducedModuleInterface},
                            compiler.getFrontendOpts().ProgramAction);
}

void withPreprocessor(clang::CompilerInstance &compiler,
                      std::function<void(clang::Preprocessor &)> use) {
  compiler.addDependencyCollector(std::make_shared<PreprocessorHook>(std::move(use)));
}

void atEndOfFile(clang::CompilerInstance &compiler, const std::function<void()> &check) {
  withPreprocessor(compiler, [check](clang::Preprocessor &preprocessor) {
    preprocessor.addPPCallbacks(std::make_unique<EndOfFile>(check));
  });
}

void takeOver(clang::CompilerInstance &compiler, llvm::StringRef family,
              std::function<std::vector<Token>(Pragma)> edit) {
  if (!parsesInput(compiler))
    return addFamily(compiler, family, std::move(edit));
  withPreprocessor(
      compiler, [handler = Handler(family, std::move(edit))](clang::Preprocessor &preprocessor) {
        preprocessor.addPPCallbacks(std::make_unique<HandlerSwap>(preprocessor, handler));
      });
}

void addFamily(clang::CompilerInstance &compiler, llvm::StringRef family,
               std::function<std::vector<Token>(Pragma)> edit) {
  withPreprocessor(compiler,
                   [handler = Handler(family, std::move(edit))](clang::Preprocessor &preprocessor) {
                     preprocessor.AddPragmaHandler(std::make_unique<Handler>(handler).release());
                   });
}

std::vector<Token> spelledOut(clang::Preprocessor &preprocessor, llvm::StringRef family,
                              const Pragma &pragma) {
  CodeWriter code(preprocessor, pragma.begin);
  code.write("\n_Pragma(" + quote(family.str() + " " + spell(preprocessor, pragma.words)) + ")");
  return code.tokens;
}

void spellOutFamily(clang::CompilerInstance &compiler, llvm::StringRef family) {
  acceptSpelledOut(compiler);
  if (compiler.getFrontendOpts().ProgramAction == clang::frontend::PrintPreprocessedInput)
    addFamily(compiler, family, [&compiler, family](const Pragma &pragma) {
      return spelledOut(compiler.getPreprocessor(), family, pragma);
    });
}

void predefine(clang::CompilerInstance &compiler, const std::string &text) {
  withPreprocessor(compiler, [text](clang::Preprocessor &preprocessor) {
    preprocessor.setPredefines("# 1 \"<built-in>\" 3\n" + text + "\n" +
                               preprocessor.getPredefines());
  });
}

Deferral::Deferral(clang::CompilerInstance &compiler, std::string name)
    : compiler(compiler), family(std::move(name)),
      waiting(std::make_shared<std::vector<std::pair<clang::SourceLocation, Writer>>>()) {
  addFamily(compiler, family, [&compiler, waiting = waiting](const Pragma &pragma) {
    if (waiting->empty())
      throw Fault{pragma.begin, "this pragma is aclang's own"};
    auto [where, writer] = std::move(waiting->back());
    waiting->pop_back();
    try {
      return writer();
    } catch (const Fault &fault) {
      frontend::refuse(compiler.getDiagnostics(), fault.where, fault.message);
      return std::vector{make(tok::r_brace, where)};
    }
  });
}

void Deferral::openBlock(clang::SourceLocation where, Writer writer) const {
  waiting->emplace_back(where, std::move(writer));
  CodeWriter code(compiler.getPreprocessor(), where);
  code.write("{ _Pragma(" + quote(family) + ")");
  enter(compiler.getPreprocessor(), code.tokens, true);
}

void addMark(clang::CompilerInstance &compiler, const char *mark) {
  compiler.getPreprocessorOpts().Macros.emplace_back(mark, true);
}

bool hasMark(const clang::CompilerInstance &compiler, const char *mark) {
  return llvm::is_contained(compiler.getPreprocessorOpts().Macros,
                            std::pair<std::string, bool>(mark, true));
}

} // namespace aclang::frontend::pragmas
