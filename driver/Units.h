#pragma once

#include "clang-ext/Frontend.h"
#include "image/Unit.h"

/// What a file leaves for the link, there and back.
namespace aclang::driver {

/// Packs the file's exports and the regions with these numbers. Returns nothing if there are none.
std::optional<image::Unit> packUnit(const frontend::DeviceSource &source,
                                    const std::vector<uint64_t> &regionNumbers,
                                    const std::vector<std::string> &flags);

/// The settings of the unit's file, with an empty module.
frontend::DeviceSource settingsOf(const image::Unit &unit);

} // namespace aclang::driver
