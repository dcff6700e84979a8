#include "clang-ext/PragmaHandlers.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>

namespace aclang::frontend::pragmas {
namespace {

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
    words = edit({std::move(words), introducer.Loc, next.getLocation()});
    if (words.empty())
      return;
    auto stream = std::make_unique<Token[]>(words.size());
    llvm::copy(words, stream.get());
    preprocessor.EnterTokenStream(std::move(stream), words.size(), true, false);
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

/// A collector is told of the preprocessor as soon as there is one, whatever the action.
struct PreprocessorHook : clang::DependencyCollector {
  PreprocessorHook(Handler handler, bool hasRival)
      : handler(std::move(handler)), hasRival(hasRival) {}

  void attachToPreprocessor(clang::Preprocessor &preprocessor) override {
    if (hasRival)
      preprocessor.addPPCallbacks(std::make_unique<HandlerSwap>(preprocessor, handler));
    else
      preprocessor.AddPragmaHandler(std::make_unique<Handler>(handler).release());
  }
  void attachToASTReader(clang::ASTReader &) override {}

  Handler handler;
  bool hasRival;
};

} // namespace

bool parsesInput(const clang::CompilerInstance &compiler) {
  using namespace clang::frontend;
  return llvm::is_contained({EmitObj, EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly,
                             ParseSyntaxOnly, GeneratePCH, GenerateModuleInterface,
                             GenerateReducedModuleInterface},
                            compiler.getFrontendOpts().ProgramAction);
}

void takeOver(clang::CompilerInstance &compiler, llvm::StringRef family,
              std::function<std::vector<Token>(Pragma)> edit) {
  compiler.addDependencyCollector(
      std::make_shared<PreprocessorHook>(Handler(family, std::move(edit)), parsesInput(compiler)));
}

void addFamily(clang::CompilerInstance &compiler, llvm::StringRef family,
               std::function<std::vector<Token>(Pragma)> edit) {
  compiler.addDependencyCollector(
      std::make_shared<PreprocessorHook>(Handler(family, std::move(edit)), false));
}

} // namespace aclang::frontend::pragmas
