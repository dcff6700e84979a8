#include "clang-ext/Job.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <llvm/Support/BuryPointer.h>

namespace aclang::frontend {

bool runJob(std::span<const char *const> arguments,
            const std::function<bool(clang::CompilerInstance &)> &job) {
  // Complaints about the arguments wait until it is known how they are to be printed.
  clang::DiagnosticOptions earlyOptions;
  clang::TextDiagnosticBuffer complaints;
  clang::DiagnosticsEngine early(clang::DiagnosticIDs::create(), earlyOptions, &complaints, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  bool isValid = clang::CompilerInvocation::CreateFromArgs(
      *invocation, {arguments.data(), arguments.size()}, early);
  auto compiler = std::make_unique<clang::CompilerInstance>(invocation);
  compiler->createVirtualFileSystem(llvm::vfs::getRealFileSystem(), &complaints);
  compiler->createDiagnostics();
  complaints.FlushDiagnostics(compiler->getDiagnostics());
  bool succeeded = isValid && job(*compiler);
  if (compiler->getFrontendOpts().DisableFree)
    llvm::BuryPointer(std::move(compiler));
  return succeeded;
}

} // namespace aclang::frontend
