#pragma once

#include "image/Automatic.h"
#include "ir/Module.h"
#include "ir/analysis/HostData.h"
#include "ir/analysis/LoopHint.h"
#include "ir/analysis/RegionFacts.h"

#include <functional>
#include <span>

/// Clang, as the rest of the compiler sees it. No Clang header shows through.
namespace aclang::frontend {

/// The device code of one source file, with what Clang's own flags say about compiling it.
struct DeviceSource {
  ir::Module module;
  unsigned optimizationLevel = 0;
  bool allowsContraction = true;
  bool allowsReassociation = false;
  std::string hostArchitecture;
  /// From `requires` directives.
  bool needsSharedMemory = false;
  bool needsUnifiedAddress = false;
  bool hasDebugInfo = false;
  /// A path as -ffile-prefix-map wants it to appear in the object.
  std::function<std::string(const std::string &)> embeddedPath = [](const std::string &path) {
    return path;
  };
  /// Among the module's symbols: exports that give way to another file's, and `static` globals.
  std::set<std::string> weakSymbols;
  std::set<std::string> localSymbols;
  std::vector<ir::LoopHint> hints;
  /// By a region's name: the pointer parameters that only analysis can give a size.
  std::multimap<std::string, size_t> unsized;
};

/// The section of an object in which its unit waits for the link.
inline constexpr std::string_view unitSection = "aclang_units";
/// With an export's symbol, names a symbol by which a link can take it out of an archive.
inline constexpr std::string_view exportPrefix = "__aclang_device.";

struct DeviceCode {
  std::string image;
  /// For each region: whether its host version must keep to one thread, because it has a race that
  /// only the device's version is rid of.
  std::vector<bool> racesOnHost;
  /// What the link needs, if the file exports functions or has regions that await others.
  std::string unit;
  std::vector<std::string> exports;
  /// An image with nothing in it, for a registration that only brings variables.
  std::string emptyImage;
};

/// What -fauto-offload might move. An enclosing candidate comes before those inside it.
struct AutomaticSource {
  struct Candidate {
    /// It is a serial loop around parallel constructs, and worth moving only if that is faster.
    bool isSerialLoop = false;
    /// The number of the nearest region around it.
    std::optional<size_t> outer;
  };

  DeviceSource source;
  /// By region.
  std::vector<Candidate> candidates;
  std::vector<image::automatic::Ending> endings;
};

struct AutomaticCode {
  /// The numbers of the regions that the image has.
  std::vector<size_t> kept;
  std::string image;
  /// The globals that they use.
  std::set<std::string> symbols;
};

enum class AutoOffload : uint8_t { Off, WherePaying, Always };

/// The generated parts of a CUDA file.
struct CudaCode {
  /// By region.
  std::vector<std::string> gpuKernels;
  std::string hostKernels;
  /// For each kernel of the image, the expression that registers it.
  std::vector<std::string> kernels;
  /// The globals and functions whose addresses the regions need.
  std::set<std::string> symbols;
  std::string image;
};

/// For output that is the whole file. One of the first three is set.
struct Translator {
  std::function<CudaCode(DeviceSource)> compileForCuda;
  std::function<std::vector<ir::RegionFacts>(DeviceSource)> analyzeForMic;
  std::function<ir::HostData(ir::HostLoop)> describeHostData;
  std::function<void(const std::string &)> write;
};

struct OffloadHooks {
  /// Whether `target` regions are offloaded at all.
  bool isEnabled = false;
  bool acceptsOpenACC = false;
  bool acceptsScops = false;
  bool acceptsHmpp = false;
  bool acceptsMic = false;
  /// If set, every region of the file is compiled, and no host code.
  bool isDeviceOnly = false;
  ir::Diagnostics *diagnostics = nullptr;
  /// Reports its faults through `diagnostics`.
  std::function<DeviceCode(DeviceSource)> compile;
  std::optional<Translator> translator;
  AutoOffload autoOffload = AutoOffload::Off;
  std::function<AutomaticCode(AutomaticSource)> compileAutomatic;
  /// For -foffload-check.
  bool watchesHostAccesses = false;
};

/// Does the work of `clang -cc1`, and embeds the device code in the object. Returns an exit status.
int compileFile(std::span<const char *const> arguments, const OffloadHooks &hooks);

/// Returns an object file that holds nothing but device code.
std::string makeObject(const std::vector<DeviceCode> &code, const std::string &tripleName);

/// A run of the host's linker.
struct HostLink {
  std::vector<std::string> arguments;
  std::string output;
  std::string triple;
  bool hasSucceeded = false;
  /// Runs it again with more arguments. Returns what it printed if it failed.
  std::function<std::optional<std::string>(const std::vector<std::string> &)> repeat;
};

struct DriverSetup {
  /// The real Clang, whose headers, libraries and assembler are used.
  std::string clang;
  /// This program, which is run again for each `-cc1` job that is not run in this process.
  std::string self;
  std::function<int(std::span<const char *const>)> compileInProcess;
  /// Added to the end of each dynamic link for this machine.
  std::vector<std::string> linkArguments;
  /// The user has named the runtime in those, so they also suit a link for another machine.
  bool isRuntimeGiven = false;
  /// Runs after each such link, and returns whether the output is good.
  std::function<bool(const HostLink &)> afterLink;
  /// Whether a link that cannot take those arguments is an error.
  bool needsRuntime = false;
  /// Whether anything but exactly one source file is an error.
  bool needsOneSource = false;
};

/// Does the work of the `clang` driver. Returns an exit status.
int runDriver(const std::vector<std::string> &arguments, const DriverSetup &setup);

} // namespace aclang::frontend
