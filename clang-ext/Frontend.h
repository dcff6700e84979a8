#pragma once

#include "ir/Module.h"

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
  /// The file of each region, as -ffile-prefix-map wants it to appear in the object.
  std::vector<std::string> embeddedPaths;
};

struct DeviceCode {
  std::string image;
  /// For each region: whether its host version must keep to one thread, because it has a race that
  /// only the device's version is rid of.
  std::vector<bool> racesOnHost;
};

struct OffloadHooks {
  /// Whether `target` regions are offloaded at all.
  bool isEnabled = false;
  /// If set, every region of the file is compiled, and no host code.
  bool isDeviceOnly = false;
  ir::Diagnostics *diagnostics = nullptr;
  /// Reports its faults through `diagnostics`.
  std::function<DeviceCode(DeviceSource)> compile;
};

/// Does the work of `clang -cc1`, and embeds the device code in the object. Returns an exit status.
int compileFile(std::span<const char *const> arguments, const OffloadHooks &hooks);

struct DriverSetup {
  /// The real Clang, whose headers, libraries and assembler are used.
  std::string clang;
  /// This program, which is run again for each `-cc1` job that is not run in this process.
  std::string self;
  std::function<int(std::span<const char *const>)> compileInProcess;
  /// Added to the end of each dynamic link for this machine.
  std::vector<std::string> linkArguments;
  /// Whether a link that cannot take those arguments is an error.
  bool needsRuntime = false;
  /// Whether anything but exactly one source file is an error.
  bool needsOneSource = false;
};

/// Does the work of the `clang` driver. Returns an exit status.
int runDriver(const std::vector<std::string> &arguments, const DriverSetup &setup);

} // namespace aclang::frontend
