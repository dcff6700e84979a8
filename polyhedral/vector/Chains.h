#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Takes the product out of each scalar sum whose steps wait for each other. An addition has its
/// result sooner than a fused multiply-add does, and the products can run ahead.
///
///   for (i...) s += a[i] * b[i];   =>   for (i...) { t = a[i] * b[i]; s += t; }
void shortenChains(ir::Block &kernel);

} // namespace aclang::polyhedral
