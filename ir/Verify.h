#pragma once

#include "ir/Module.h"

namespace aclang::ir {

/// Checks types, scopes, calls and jumps. Throws std::logic_error at the first fault.
void verify(const Module &module);
void verify(const Region &region, const Functions &functions);

} // namespace aclang::ir
