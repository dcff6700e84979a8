#pragma once

#include "ir/Stmt.h"
#include "targets/Target.h"

/// The general lowering: it runs any legal construct, with no help from the polyhedral stage.
/// Each function returns plan code with launches in it.
namespace aclang::codegen {

/// Spreads a loop whose teams and threads cannot be observed over the whole device.
ir::Block mapLoop(const ir::Workshare &workshare, const targets::Target &target);

/// Runs teams as work-groups and threads as work-items, in the numbers that were asked for.
ir::Block mapFork(const ir::Fork &fork, const ir::Location &location,
                  const targets::Target &target);

/// Finds room for the arrays that launches declare with Allocate, and for those too large for a
/// work-item's stack. Throws UserError for a length that is not known when the launch starts.
void placeKernelArrays(ir::Block &plan);

} // namespace aclang::codegen
