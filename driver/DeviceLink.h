#pragma once

#include "clang-ext/Frontend.h"

namespace aclang::driver {

/// Compiles the regions that call into other files, and links again to add their kernels.
///
/// It reads the units from the output of the host's linker, and not from its inputs. So it sees
/// just the objects that were taken, whether from an archive, through a linker script or as
/// bitcode.
///
/// Returns false, and leaves no output, if there were errors. After a link that failed it only
/// explains which regions lack a function.
bool linkDeviceCode(const frontend::HostLink &link);

} // namespace aclang::driver
