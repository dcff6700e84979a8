#pragma once

#include "image/Image.h"
#include "ir/Stmt.h"

namespace aclang::codegen {

/// The fields that the code reaches through a pointer to a struct. If the pointer is also used in
/// another way, that is the whole struct, written or not as `mayWrite` says.
std::vector<image::MemberUse> membersUsed(const ir::Var &pointer, const ir::Block &body,
                                          bool mayWrite);

} // namespace aclang::codegen
