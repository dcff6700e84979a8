#include "clang-ext/Survey.h"

#include <clang/Options/Options.h>
#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace aclang::frontend {
namespace {

std::string findDatabase(llvm::StringRef file) {
  for (llvm::StringRef folder = llvm::sys::path::parent_path(file); !folder.empty();
       folder = llvm::sys::path::parent_path(folder))
    for (const char *name : {"/compile_commands.json", "/build/compile_commands.json"})
      if (llvm::sys::fs::exists(folder + name))
        return folder.str() + name;
  return "";
}

bool isUnknownToClang(llvm::StringRef word) {
  std::string flag = word.str();
  unsigned missing = 0;
  unsigned count = 0;
  llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      {flag.c_str()}, missing, count, llvm::opt::Visibility(clang::options::ClangOption));
  return (word.starts_with("-f") || word.starts_with("-m")) && !word.starts_with("-fopt-poly") &&
         parsed.hasArg(clang::options::OPT_UNKNOWN);
}

} // namespace

std::vector<std::string> findCompileFlags(const std::string &file, const std::string &folder) {
  using namespace clang::tooling;
  llvm::SmallString<128> path;
  if (llvm::sys::fs::real_path(file, path))
    return {};
  std::string database = folder.empty() ? findDatabase(path) : folder;
  if (database.empty())
    return {};
  if (llvm::sys::fs::is_directory(database))
    database += "/compile_commands.json";
  std::string failure;
  std::unique_ptr<JSONCompilationDatabase> loaded =
      JSONCompilationDatabase::loadFromFile(database, failure, JSONCommandLineSyntax::Gnu);
  if (!loaded)
    throw ir::UserError({}, concat("cannot read '", database, "': ", failure));
  std::vector<clang::tooling::CompileCommand> commands = loaded->getCompileCommands(path);
  if (commands.empty() && !folder.empty())
    throw ir::UserError({}, concat("'", database, "' has no command for '", file, "'"));
  if (commands.empty())
    return {};
  const clang::tooling::CompileCommand &found = commands.front();
  CommandLineArguments words =
      combineAdjusters(getClangStripOutputAdjuster(),
                       getClangStripDependencyFileAdjuster())(found.CommandLine, found.Filename);
  auto absolute = [&](llvm::StringRef relative) {
    llvm::SmallString<128> whole(relative);
    llvm::sys::path::make_absolute(found.Directory, whole);
    return whole.str().str();
  };
  std::vector<std::string> flags;
  bool isPath = false;
  for (llvm::StringRef word : llvm::drop_begin(words)) {
    if (word == "-c" || word == "--" || llvm::sys::fs::equivalent(absolute(word), path))
      continue;
    // The project may be built by another compiler.
    if (!isPath && isUnknownToClang(word)) {
      llvm::errs() << "aclang-advisor: warning: '" << word << "', from " << database
                   << ", is left out, since Clang does not know it\n";
      continue;
    }
    // The flags are used in another folder.
    for (llvm::StringRef flag :
         {"-I", "-isystem", "-iquote", "-idirafter", "-imacros", "-include-pch", "-include", "-L"})
      if (!isPath && word.consume_front(flag)) {
        flags.push_back(flag.str());
        isPath = true;
      }
    if (!word.empty())
      flags.push_back(std::exchange(isPath, false) ? absolute(word) : word.str());
  }
  return flags;
}

} // namespace aclang::frontend
