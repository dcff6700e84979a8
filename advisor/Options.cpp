#include "advisor/Options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace aclang::advisor {

const std::string_view helpText =
    R"(usage: aclang-advisor [options] file [compiler flags] [other inputs] [-- program arguments]

Ranks the ways to offload each OpenMP parallel loop of a C or C++ file. Implies -fopenmp -O3.

  -o <file>                 Write the file with each loop's best variant
  --in-place                Write that over the input
  --diff                    Print it as a patch, in place of the table
  --json                    Print JSON in place of the table
  --allow-host              Leave a loop on the host if it is faster there
  --variant [<line>=]<n>    Choose this row of the table, or 'host', for one loop or for all
  --measure                 Build and run every variant, compare their outputs, and choose by time
  --repeats <n>             Take the fastest of this many runs. Default: 2
  --size <name>=<n>,...     The values of integers that the source does not give
  --size <n>                The value of all others. Default: 1000
  --length <name>=<count>   The elements behind a pointer whose subscripts depend on data
  --assume-restrict         Write no tests for arrays that overlap
  --model <file>            A model from scripts/train. Default: ACLANG_MODEL, else one for PoCL
  -p <folder>               Where compile_commands.json is. Default: the nearest above the file
  --features <name>=<n>,... Add each variant's source, and its features at these sizes, to the JSON
)";

namespace {

using llvm::StringRef;

[[noreturn]] void fail(const std::string &message) { throw ir::UserError({}, message); }

int64_t wholeNumber(StringRef flag, StringRef text, int64_t least) {
  int64_t value = 0;
  if (text.getAsInteger(10, value) || value < least)
    fail(concat("'", flag.str(), "' needs a whole number of at least ", least, ", not '",
                text.str(), "'"));
  return value;
}

void addSizes(StringRef flag, StringRef list, SizeList &sizes) {
  for (StringRef item : llvm::split(list, ','))
    sizes[item.split('=').first.str()] = wholeNumber(flag, item.split('=').second, 0);
}

bool isSource(StringRef path) {
  return llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".C"},
                            llvm::sys::path::extension(path));
}

class Parser {
public:
  explicit Parser(std::span<const std::string> arguments) : rest(arguments) {}

  Options run() {
    while (!rest.empty()) {
      StringRef argument = take("");
      if (argument == "--")
        llvm::append_range(options.programArguments, std::exchange(rest, {}));
      else if (!parseSwitch(argument) && !parseValue(argument))
        parseForCompiler(argument);
    }
    if (!options.showsHelp && !options.showsVersion)
      check();
    return std::move(options);
  }

private:
  StringRef take(StringRef flag) {
    if (rest.empty())
      fail(concat("'", flag.str(), "' needs a value"));
    return std::exchange(rest, rest.subspan(1)).front();
  }

  bool parseSwitch(StringRef flag) {
    const std::map<StringRef, bool *> switches = {{"--allow-host", &options.allowsHost},
                                                  {"--assume-restrict", &options.assumesRestrict},
                                                  {"--diff", &options.printsDiff},
                                                  {"--help", &options.showsHelp},
                                                  {"-h", &options.showsHelp},
                                                  {"--in-place", &options.isInPlace},
                                                  {"--json", &options.printsJson},
                                                  {"--measure", &options.measures},
                                                  {"--version", &options.showsVersion}};
    auto found = switches.find(flag);
    if (found != switches.end())
      *found->second = true;
    return found != switches.end();
  }

  bool parseValue(StringRef argument) {
    StringRef flag = argument.split('=').first;
    if (!llvm::is_contained(
            {"-o", "-p", "--model", "--size", "--length", "--variant", "--repeats", "--features"},
            flag))
      return false;
    StringRef value = flag == argument ? take(flag) : argument.split('=').second;
    auto [name, given] = value.split('=');
    if (flag == "-o")
      options.output = value;
    else if (flag == "-p")
      options.buildFolder = value;
    else if (flag == "--model")
      options.model = value;
    else if (flag == "--repeats")
      options.repeats = wholeNumber(flag, value, 1);
    else if (flag == "--features")
      addSizes(flag, value, options.featureSizes.emplace_back());
    else if (flag == "--variant")
      addPick(flag, given.empty() ? "" : name, given.empty() ? value : given);
    else if (flag == "--size" && name == value)
      options.sizes.fallback = wholeNumber(flag, value, 1);
    else if (flag == "--size")
      addSizes(flag, value, options.sizes.given);
    else if (given.empty())
      fail("the form is: --length NAME=COUNT");
    else
      options.lengths[name.str()] = given;
    return true;
  }

  void addPick(StringRef flag, StringRef line, StringRef rank) {
    Pick &pick = options.picks.emplace_back();
    if (!line.empty())
      pick.line = wholeNumber(flag, line, 1);
    pick.rank = rank == "host" ? 0 : wholeNumber(flag, rank, 1);
  }

  void parseForCompiler(StringRef argument) {
    if (argument.starts_with("-l") || !argument.starts_with('-')) {
      if (options.file.empty() && isSource(argument))
        options.file = argument;
      else
        options.otherInputs.push_back(argument.str());
      if (argument == "-l")
        options.otherInputs.push_back(take(argument).str());
    } else if (argument.starts_with("-o") && !argument.contains('=')) {
      options.output = argument.drop_front(2);
    } else if (argument != "-c") {
      options.flags.push_back(argument.str());
      if (driver::takesNextArgument(argument))
        options.flags.push_back(take(argument).str());
    }
  }

  void check() {
    if (options.file.empty())
      fail("no C or C++ file is given; --help shows the usage");
    if (options.printsDiff && options.printsJson)
      fail("--diff and --json both go to the standard output; give one of them");
    if (options.isInPlace && !options.output.empty())
      fail("give either -o or --in-place");
    if (llvm::sys::fs::equivalent(options.file, options.output))
      fail(concat("-o would overwrite '", options.file, "'; --in-place asks for that"));
    if (auto second = llvm::find_if(options.otherInputs, isSource);
        !options.measures && second != options.otherInputs.end())
      fail(concat("it advises on one file at a time; only --measure would use '", *second, "'"));
    // A link stays a link.
    if (llvm::SmallString<128> target;
        options.isInPlace && !llvm::sys::fs::real_path(options.file, target))
      options.output = target.str();
  }

  std::span<const std::string> rest;
  Options options;
};

} // namespace

Options parseOptions(std::span<const std::string> arguments) { return Parser(arguments).run(); }

} // namespace aclang::advisor
