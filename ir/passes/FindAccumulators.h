#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// For a program that lets floating-point arithmetic be regrouped: treats the inner loops of a
/// parallel loop that only add or multiply into scalars as `simd` loops with reductions.
void findAccumulators(Block &body);

} // namespace aclang::ir
