#pragma once

#include "oclrt/data/DataEnvironment.h"

namespace aclang::oclrt {

/// Clauses name some members of an object, but the region or the methods that it calls use more.
/// This adds the rest to the item that is passed for the object. Returns false if some are
/// absent, and cannot join those that are on the device already.
bool addOtherMembers(const image::Parameter &object, std::span<const image::MemberUse> members,
                     size_t passed, std::vector<DataItem> &items, DataEnvironment &data);

/// A clause with `s->data[0:n]` maps the array but not the member that points to it, which the
/// kernel must read. This sends the struct too, and says whether it had to.
bool addHolderOfPointers(const image::Parameter &parameter, uintptr_t base,
                         std::vector<DataItem> &items, std::span<const Attachment> attachments,
                         DataEnvironment &data);

} // namespace aclang::oclrt
