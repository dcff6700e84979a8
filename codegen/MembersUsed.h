#pragma once

#include "image/Image.h"
#include "ir/Module.h"

namespace aclang::codegen {

/// The fields that the code reaches through a pointer to a struct. If the pointer is also used in
/// another way, that is the whole struct, written or not as `mayWrite` says.
std::vector<image::MemberUse> membersUsed(const ir::Var &pointer, const ir::Block &body,
                                          bool mayWrite);

/// The same for the case that one of the region's lambdas has captured that struct too. Empty if
/// none can have.
std::vector<image::MemberUse> membersUsedIfCaptured(const ir::Var &pointer,
                                                    const ir::Region &region,
                                                    const ir::Functions &functions);

} // namespace aclang::codegen
