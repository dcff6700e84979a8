#pragma once

#include "clang-ext/FindDeviceCode.h"

#include <llvm/ADT/DenseSet.h>

#include <string>

namespace clang {
class CodeGenerator;
class Decl;
} // namespace clang

namespace llvm {
class Module;
}

namespace aclang::frontend::openacc {

/// A compute construct for which host code was written.
struct HostConstruct {
  /// The symbol whose address stands for it.
  std::string id;
  WantedRegion wanted;
};

/// Clang generates nothing for OpenACC's directives. This adds calls of the runtime to its tree,
/// and must see each function before the code generator does. The directives stay, as do the
/// statements under them, which are the host's version.
class HostCode {
public:
  /// Until it has been called, the file is taken to have no directives.
  void noteDirective() { hasDirectives = true; }

  /// For the functions that the declaration defines.
  void complete(clang::Decl &declaration);
  /// For the remaining ones. Returns the symbols of the globals that `declare` puts on the device.
  std::vector<std::string> finish(clang::ASTContext &context, clang::CodeGenerator &generator);

  /// The constructs whose code was generated. Defines their ids.
  std::vector<HostConstruct> takeGenerated(llvm::Module &module) const;

private:
  void complete(const Definitions &definitions);

  bool hasDirectives = false;
  llvm::DenseSet<const clang::FunctionDecl *> completed;
  std::vector<HostConstruct> constructs;
};

} // namespace aclang::frontend::openacc
