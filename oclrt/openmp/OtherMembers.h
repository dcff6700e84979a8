#pragma once

#include "oclrt/openmp/MapList.h"

namespace aclang::oclrt::openmp {

/// Clang maps only the members that a region names, and not those that the methods it calls use.
/// This adds the rest to the item that is passed for the object. Returns false if some are
/// absent, and cannot join those that are on the device already.
bool addOtherMembers(const image::Parameter &object, size_t passed, MapList &list,
                     DataEnvironment &data);

} // namespace aclang::oclrt::openmp
