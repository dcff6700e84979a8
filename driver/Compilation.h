#pragma once

#include "clang-ext/Frontend.h"
#include "codegen/ImageBuilder.h"
#include "driver/Options.h"

namespace aclang::driver {

/// The regions with these numbers, and no function that they do not reach.
ir::Module extract(const ir::Module &module, const std::vector<uint64_t> &numbers);

/// The name of a function in another file that the module's code calls, or nothing.
std::string firstImport(const ir::Module &module);

polyhedral::Options tuningFor(const frontend::DeviceSource &source, const Options &options);

/// With its kernels in every format that an object is to carry.
image::Image finishImage(codegen::ImageBuilder &builder, const frontend::DeviceSource &source,
                         const Options &options);

/// Compiles a file's device code for its object or, under --emit, to the output file.
frontend::DeviceCode compileDeviceCode(frontend::DeviceSource source, const CommandLine &line,
                                       ir::Diagnostics &diagnostics);

/// Compiles a module that has no imports. The image is of no use if errors were reported.
image::Image compileImage(frontend::DeviceSource source, const Options &options,
                          ir::Diagnostics &diagnostics);

} // namespace aclang::driver
