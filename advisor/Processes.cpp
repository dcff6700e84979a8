#include "advisor/Processes.h"

#include "codegen/TemporaryFile.h"
#include "ir/Diagnostics.h"

#include <llvm/Support/Program.h>

#include <unistd.h>

namespace aclang::advisor {

Outcome runProgram(const std::vector<std::string> &command,
                   const std::map<std::string, std::string> &variables) {
  using llvm::StringRef;
  std::vector<std::string> environment;
  for (char **entry = environ; *entry != nullptr; ++entry)
    if (!variables.contains(StringRef(*entry).split('=').first.str()))
      environment.emplace_back(*entry);
  for (const auto &[name, value] : variables)
    environment.push_back(concat(name, "=", value));

  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  codegen::TemporaryFile output("out");
  codegen::TemporaryFile errors("err");
  std::string failure = "it is not on the PATH";
  bool didNotStart = !program;
  int status = !program
                   ? 0
                   : llvm::sys::ExecuteAndWait(
                         *program, std::vector<StringRef>(command.begin(), command.end()),
                         std::vector<StringRef>(environment.begin(), environment.end()),
                         {StringRef(), output.path(), errors.path()}, 0, 0, &failure, &didNotStart);
  if (didNotStart)
    throw ir::UserError({}, concat("cannot run '", command.front(), "': ", failure));
  return {status, output.read(), errors.read()};
}

} // namespace aclang::advisor
