#pragma once

#include "ir/Stmt.h"

/// Rough costs in simple instructions, only for telling whether vector code beats scalar code.
namespace aclang::polyhedral {

/// Without the blocks inside it.
double ownCost(const ir::Stmt &stmt, int64_t vectorBytes);
/// How often each block inside the statement is expected to run.
double repetitions(const ir::Stmt &stmt);
double costOf(const ir::Block &block, int64_t vectorBytes);

} // namespace aclang::polyhedral
