#pragma once

#include "clang-ext/Frontend.h"
#include "image/Image.h"
#include "polyhedral/Optimize.h"

namespace aclang::driver {

enum class Emit : uint8_t { OpenCL, SpirV, Spir, IR, Cuda, Mic, OpenMP };

/// What aclang's own flags ask for.
struct Options {
  /// OpenMP's `target` constructs.
  bool offloads = false;
  bool acceptsOpenACC = false;
  bool acceptsScops = false;
  bool acceptsHmpp = false;
  bool acceptsMic = false;
  frontend::AutoOffload autoOffload = frontend::AutoOffload::Off;
  /// Unless given, it follows from -O.
  std::optional<polyhedral::Level> polyLevel;
  std::vector<int64_t> tileSizes;
  std::vector<const targets::Target *> classes = {targets::findTarget("cpu"),
                                                  targets::findTarget("gpu")};
  std::set<image::Format> formats = {image::Format::Source, image::Format::SpirV,
                                     image::Format::Spir};
  image::checks::Mode checks = image::checks::Mode::Off;
  image::LogMode defaultLog = image::LogMode::None;
  ir::Diagnostics::Shown remarks;
  std::optional<Emit> emit;
  /// Where `emit` goes.
  std::string output = "-";
  /// Where the kernels of the programs on the command line go: as one source, or as a binary.
  std::string exportedKernels;
  std::string prebuiltKernels;
  /// Holds another liboclrt to link with, such as one for another architecture.
  std::string runtimeFolder;
  bool listsDevices = false;
  bool printsCudaFlags = false;
  bool showsVersion = false;
  bool showsHelp = false;

  bool needsRuntime() const {
    return offloads || acceptsOpenACC || acceptsScops || acceptsHmpp ||
           autoOffload != frontend::AutoOffload::Off;
  }
};

struct CommandLine {
  Options options;
  /// The flags that `options` came from. Parsing them again gives the same options.
  std::vector<std::string> own;
  /// Everything else, for Clang.
  std::vector<std::string> clang;
};

/// Throws UserError for a flag of ours with a bad value, or one that this version does not support.
CommandLine parseCommandLine(const std::vector<std::string> &arguments);

/// Clang's flags whose value is the next argument, and so is not a flag itself.
bool takesNextArgument(std::string_view flag);

extern const std::string_view helpText;

} // namespace aclang::driver
