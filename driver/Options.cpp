#include "driver/Options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

namespace aclang::driver {

const std::string_view helpText =
    R"(aclang compiles C and C++ with offloading directives for any OpenCL device.
It takes every flag of clang, and these:

  -fopenmp-targets=spir64   Offload OpenMP 'target' constructs. Implies -fopenmp
  -fopenacc, -acc           Offload OpenACC constructs
  -fhmpp                    Offload OpenHMPP's codelets and regions
  -fmic-offload             Offload Intel's Xeon Phi directives. Implies -fopenmp
  -fscop                    Offload the code between '#pragma scop' and '#pragma endscop'
  -fauto-offload[=always]   Offload plain 'parallel' loops where that pays, or wherever possible.
                            Implies -fopenmp
  -fopt-poly=<level>        none, tile, stripmine, vectorize or all. Default: all from -O2 up
  -tile-size=<n>[,<n>...]   Override the chosen tile sizes
  --offload-arch=<list>     Device classes among cpu, gpu, mali, fpga, phi. Default: cpu,gpu
  --kernel-formats=<list>   Forms to embed among source, spirv, spir. Default: all three
  --emit=<kind>             Write opencl, spirv, spir or ir to the -o file, and link nothing
  --emit=cuda, --emit=mic   Write the whole file as CUDA, or its OpenACC as Xeon Phi directives
  --emit=openmp             Write a file of plain CPU OpenMP with 'target' directives
  --print-cuda-flags        Print what nvcc needs to build that CUDA
  -foffload-check[=compare] Build in checks for mistakes with data. With 'compare', also run each
                            region on the host, and report the first element that differs
  -Minfo, -Rpass=offload, -Rpass-missed=offload
                            Say what was done to each loop, and what stood in the way
  -rtl-mode=<mode>          The program's default for ACLANG_LOG: none, verbose, profile or all
  --list-devices            Print the OpenCL devices that programs will find
  --export-kernels=<file> <program>...
                            Write all their kernels of one class, by default fpga, as OpenCL C
  --prebuild=<file> <program>...
                            Build all their kernels for the default device, for ACLANG_BINARY
  --oclrt-path=<folder>     Link with the liboclrt in this folder, as when cross-compiling
  --tune=<file> <program> [<argument>...]
                            Search a program's tile sizes, and write them for ACLANG_TUNING

Programs read ACLANG_LOG, ACLANG_PROFILE, ACLANG_TRACE, ACLANG_DEVICE and more; see 'man aclang'.

)";

namespace {

using frontend::AutoOffload;
using image::checks::Mode;
using Names = std::vector<std::string_view>;

[[noreturn]] void fail(const std::string &message) { throw ir::UserError({}, message); }

template <class Choice, class List>
Choice choose(llvm::StringRef flag, llvm::StringRef value, const List &valid) {
  auto found = std::ranges::find(valid, std::string_view(value));
  if (found == valid.end())
    fail(concat("'", value.str(), "' is not understood in '", flag.str(),
                "'; the valid values are: ",
                llvm::join(std::vector<std::string>(valid.begin(), valid.end()), ", ")));
  return static_cast<Choice>(found - valid.begin());
}

[[noreturn]] void refuseTarget(llvm::StringRef target, llvm::StringRef flag) {
  fail(concat("aclang cannot offload to '", target.str(), "' in '", flag.str(),
              "'; use -fopenmp-targets=spir64, which runs on any OpenCL device"));
}

/// The offloading flags of GCC, NVIDIA, IBM and Intel, and those that Clang passes to their tools.
bool isForOtherCompiler(llvm::StringRef name) {
  return name.starts_with("-Xopenmp-target") ||
         llvm::is_contained({"-foffload", "-foffload-options", "-mp", "-gpu", "-ta", "-qoffload",
                             "-qtgtarch", "-qopenmp-offload"},
                            name);
}

class Parser {
public:
  CommandLine run(const std::vector<std::string> &arguments) {
    bool isValue = false;
    for (const std::string &argument : arguments) {
      if (!isValue && parseOwn(argument)) {
        result.own.push_back(argument);
        continue;
      }
      bool isOpenMP = !isValue && (argument == "-fiopenmp" || argument == "-qopenmp");
      result.clang.push_back(isOpenMP ? "-fopenmp" : argument);
      if (!isValue)
        observe(result.clang.back());
      isValue = !isValue && takesNextArgument(argument);
    }
    options.offloads |= options.acceptsMic;
    if (options.emit)
      takeOutput();
    if (options.emit == Emit::OpenMP)
      checkPortingFlags();
    else if (options.emit && options.autoOffload != AutoOffload::Off)
      fail("with -fauto-offload, --emit writes only 'openmp'; --export-kernels takes the kernels "
           "from the linked program");
    if (options.emit == Emit::Mic && !options.needsRuntime())
      parseOwn(result.own.emplace_back("-fopenacc"));
    if ((options.emit == Emit::Mic && (options.offloads || options.acceptsHmpp)) ||
        (options.emit == Emit::Cuda && options.acceptsMic))
      fail("--emit=mic translates OpenACC and scops, and --emit=cuda those, OpenMP and OpenHMPP");
    // As in Clang, naming an architecture beside -fopenmp asks for offloading.
    if (!options.needsRuntime() && (options.emit || (hasOpenMP && !classesGiven.empty()))) {
      options.offloads = true;
      result.own.emplace_back("-fopenmp-targets=spir64");
    }
    if (options.checks != Mode::Off && options.emit >= Emit::Cuda)
      fail("-foffload-check builds checks into a program, and not into a translation; check the "
           "original file");
    if (options.needsRuntime() && usesOtherRuntime)
      fail("offloading needs LLVM's OpenMP runtime; pass plain -fopenmp");
    if (options.needsRuntime() && dropsHostVersions)
      fail("-fopenmp-offload-mandatory is not supported; run the program with "
           "OMP_TARGET_OFFLOAD=mandatory");
    if (!options.exportedKernels.empty() || !options.prebuiltKernels.empty())
      checkWholeProgramFlags();
    if (!classesGiven.empty())
      options.classes = classesGiven;
    return std::move(result);
  }

private:
  void checkPortingFlags() {
    if (options.acceptsOpenACC || options.acceptsScops || options.acceptsHmpp || options.acceptsMic)
      fail("--emit=openmp translates plain CPU OpenMP, and no other directives");
    if (options.autoOffload == AutoOffload::Off)
      parseOwn(result.own.emplace_back("-fauto-offload"));
  }

  void takeOutput() {
    std::vector<std::string> &rest = result.clang;
    auto flag = std::ranges::find_if(
        rest, [](const std::string &argument) { return argument.starts_with("-o"); });
    if (flag == rest.end() || (*flag == "-o" && flag + 1 == rest.end()))
      return;
    bool isSeparate = *flag == "-o";
    options.output = isSeparate ? flag[1] : flag->substr(2);
    result.own.push_back("-o" + options.output);
    rest.erase(flag, flag + (isSeparate ? 2 : 1));
  }

  /// Takes note of a flag that goes to Clang as well.
  void observe(llvm::StringRef flag) {
    hasOpenMP |= flag == "-fopenmp" || flag.starts_with("-fopenmp=");
    usesOtherRuntime |= flag == "-fopenmp=libgomp";
    dropsHostVersions |= flag == "-fopenmp-offload-mandatory";
    options.showsVersion |= flag == "--version";
    options.showsHelp |= flag == "--help" || flag == "-help";
    if (flag == "-w" || flag == "--no-warnings") {
      options.remarks.warnings = false;
      result.own.push_back(flag.str());
    }
    auto [name, pattern] = flag.split('=');
    bool *shown = name == "-Rpass" ? &options.remarks.done : &options.remarks.missed;
    if ((name == "-Rpass" || name == "-Rpass-missed") && llvm::Regex(pattern).match("offload")) {
      *shown = true;
      result.own.push_back(flag.str());
    }
  }

  void parseTargets(llvm::StringRef flag, llvm::StringRef list) {
    for (llvm::StringRef triple : llvm::split(list, ',')) {
      llvm::StringRef architecture = triple.split('-').first;
      if (!llvm::is_contained({"spir64", "spirv64", "opencl"}, architecture))
        refuseTarget(triple, flag);
    }
    options.offloads = true;
  }

  void parseClasses(llvm::StringRef flag, llvm::StringRef list) {
    Names names;
    for (const targets::Target &target : targets::allTargets())
      names.push_back(target.name);
    for (llvm::StringRef name : llvm::split(list, ','))
      if (llvm::Regex("^(sm_|compute_|gfx|native$)").match(name))
        refuseTarget(name, flag);
      else if (const auto *target = &targets::allTargets()[choose<size_t>(flag, name, names)];
               !llvm::is_contained(classesGiven, target))
        classesGiven.push_back(target);
  }

  void parseTileSizes(llvm::StringRef flag, llvm::StringRef list) {
    constexpr int64_t largest = 1 << 20;
    options.tileSizes.clear();
    for (llvm::StringRef text : llvm::split(list, ','))
      if (int64_t &size = options.tileSizes.emplace_back();
          text.getAsInteger(10, size) || size < 1 || size > largest)
        fail(concat("'", flag.str(), "' needs whole numbers from 1 to ", largest,
                    ", separated by commas"));
  }

  std::string *pathNamed(llvm::StringRef name) {
    if (name == "--export-kernels")
      return &options.exportedKernels;
    if (name == "--prebuild")
      return &options.prebuiltKernels;
    return name == "--oclrt-path" ? &options.runtimeFolder : nullptr;
  }

  void checkWholeProgramFlags() {
    if (result.clang.empty() ||
        llvm::any_of(result.clang, [](const std::string &each) { return each.starts_with('-'); }))
      fail("the form is: aclang --export-kernels=FILE [--offload-arch=CLASS] PROGRAM..., or "
           "aclang --prebuild=FILE PROGRAM...");
    for (const std::string &program : result.clang)
      if (llvm::sys::fs::equivalent(program, options.exportedKernels + options.prebuiltKernels))
        fail(concat("the kernels of '", program, "' would overwrite it; name another file"));
    if (!options.prebuiltKernels.empty() && !classesGiven.empty())
      fail("--prebuild builds the class of the device; ACLANG_DEVICE_CLASS chooses another");
    if (classesGiven.size() > 1 ||
        (!options.prebuiltKernels.empty() && !options.exportedKernels.empty()))
      fail("one command writes one file, with the kernels of one class");
    options.classes = {targets::findTarget("fpga")};
  }

  bool parseOwn(llvm::StringRef flag) {
    auto [name, value] = flag.split('=');
    if (name == "--tune")
      fail("the form is: aclang --tune=FILE PROGRAM [ARGUMENT...]");
    if (isForOtherCompiler(name) || (name == "-acc" && !value.empty() && value != "gpu"))
      fail(concat("'", flag.str(), "' is for another compiler; to offload with aclang, use ",
                  "-fopenmp-targets=spir64 or -fopenacc, which run on any OpenCL device"));

    if (llvm::is_contained({"-fopenmp-targets", "--offload-targets", "-omptargets"}, name)) {
      parseTargets(flag, value);
    } else if (flag == "-fopenacc" || flag == "-acc" || flag == "-acc=gpu") {
      options.acceptsOpenACC = true;
    } else if (flag == "-fno-openacc") {
      options.acceptsOpenACC = false;
    } else if (flag == "-fscop" || flag == "-fno-scop") {
      options.acceptsScops = flag == "-fscop";
    } else if (flag == "-fhmpp" || flag == "-fno-hmpp") {
      options.acceptsHmpp = flag == "-fhmpp";
    } else if (flag == "-fmic-offload" || flag == "-fno-mic-offload") {
      options.acceptsMic = flag == "-fmic-offload";
    } else if (flag == "-fauto-offload" || flag == "-fno-auto-offload") {
      options.autoOffload = flag == "-fauto-offload" ? AutoOffload::WherePaying : AutoOffload::Off;
    } else if (name == "-fauto-offload") {
      choose<size_t>(flag, value, Names{"always"});
      options.autoOffload = AutoOffload::Always;
    } else if (flag == "-foffload-check" || flag == "-fno-offload-check") {
      options.checks = flag == "-foffload-check" ? Mode::Data : Mode::Off;
    } else if (name == "-foffload-check") {
      choose<size_t>(flag, value, Names{"compare"});
      options.checks = Mode::Compare;
    } else if (flag == "--print-cuda-flags") {
      options.printsCudaFlags = true;
    } else if (name == "-fopt-poly" || name == "-opt-poly") {
      options.polyLevel = choose<polyhedral::Level>(
          flag, value, Names{"none", "tile", "stripmine", "vectorize", "all"});
    } else if (name == "-tile-size") {
      parseTileSizes(flag, value);
    } else if (name == "--offload-arch") {
      parseClasses(flag, value);
    } else if (name == "--kernel-formats") {
      options.formats.clear();
      for (llvm::StringRef format : llvm::split(value, ','))
        options.formats.insert(choose<image::Format>(flag, format, image::formatNames));
    } else if (name == "-rtl-mode") {
      options.defaultLog = choose<image::LogMode>(flag, value, image::logModeNames);
    } else if (name == "--emit") {
      options.emit = choose<Emit>(flag, value,
                                  Names{"opencl", "spirv", "spir", "ir", "cuda", "mic", "openmp"});
    } else if (name == "-Minfo") {
      options.remarks.done = options.remarks.missed = true;
    } else if (std::string *path = pathNamed(name)) {
      if (value.empty())
        fail(concat("'", name.str(), "' needs a path, as in ", name.str(), "=PATH"));
      *path = value;
    } else if (flag == "--list-devices") {
      options.listsDevices = true;
    } else {
      return false;
    }
    return true;
  }

  CommandLine result;
  Options &options = result.options;
  std::vector<const targets::Target *> classesGiven;
  bool hasOpenMP = false;
  bool dropsHostVersions = false;
  bool usesOtherRuntime = false;
};

} // namespace

bool takesNextArgument(std::string_view flag) {
  return flag.starts_with("-X") ||
         llvm::is_contained({"-o", "-x", "-I", "-D", "-U", "-L", "-l", "-MF", "-MT", "-MQ",
                             "-include", "-imacros", "-include-pch", "-isystem", "-iquote",
                             "-idirafter", "-target", "-mllvm"},
                            flag);
}

CommandLine parseCommandLine(const std::vector<std::string> &arguments) {
  return Parser().run(arguments);
}

} // namespace aclang::driver
