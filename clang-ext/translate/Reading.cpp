#include "clang-ext/translate/Reading.h"

#include "clang-ext/pragmas/PragmaHandlers.h"

namespace aclang::frontend::translate {
namespace {

struct Recorder : clang::PPCallbacks {
  Recorder(const clang::SourceManager &sources, std::shared_ptr<Reading> reading)
      : sources(sources), reading(std::move(reading)) {}

  void PragmaDirective(clang::SourceLocation where,
                       clang::PragmaIntroducerKind introducer) override {
    if (introducer == clang::PIK_HashPragma && !sources.isInSystemHeader(where))
      reading->pragmas.push_back(where);
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef name,
                          bool isAngled, clang::CharSourceRange nameRange,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override {
    isEntering = file && !sources.isInSystemHeader(hash);
    clang::SourceLocation end = nameRange.getBegin().isMacroID()
                                    ? sources.getExpansionLoc(nameRange.getBegin())
                                    : nameRange.getBegin();
    if (isEntering)
      reading->includes.push_back({{hash, end}, name.str(), isAngled, &file->getFileEntry()});
  }

  void FileChanged(clang::SourceLocation where, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind, clang::FileID) override {
    if (reason == EnterFile && std::exchange(isEntering, false))
      reading->includes.back().contents = sources.getFileID(where);
  }

  const clang::SourceManager &sources;
  std::shared_ptr<Reading> reading;
  bool isEntering = false;
};

} // namespace

std::shared_ptr<const Reading> record(clang::CompilerInstance &compiler) {
  auto reading = std::make_shared<Reading>();
  pragmas::withPreprocessor(compiler, [reading](clang::Preprocessor &preprocessor) {
    preprocessor.addPPCallbacks(
        std::make_unique<Recorder>(preprocessor.getSourceManager(), reading));
    preprocessor.setTokenWatcher(
        [reading](const clang::Token &token) { reading->tokens.push_back(token); });
  });
  return reading;
}

} // namespace aclang::frontend::translate
