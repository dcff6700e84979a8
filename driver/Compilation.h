#pragma once

#include "clang-ext/Frontend.h"
#include "driver/Options.h"

namespace aclang::driver {

/// Compiles a file's device code to an image or, under --emit, to the output file.
frontend::DeviceCode compileDeviceCode(frontend::DeviceSource source, const Options &options,
                                       ir::Diagnostics &diagnostics);

} // namespace aclang::driver
