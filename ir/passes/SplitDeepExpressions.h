#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Gives names to parts of very deep expressions, since drivers parse only 256 nested brackets.
///
///   x = f(f(f(... f(a) ...)));   =>   part = f(... f(a) ...); x = f(f(f(part)));
void splitDeepExpressions(Block &code);

} // namespace aclang::ir
