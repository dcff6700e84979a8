#pragma once

#include "ir/Module.h"
#include "targets/Target.h"

/// The general lowering: it runs any legal construct, with no help from the polyhedral stage.
/// Each function returns plan code with launches in it.
namespace aclang::codegen {

/// Enough to even out tasks of unequal cost.
constexpr int64_t tasksPerUnit = 16;

/// Spreads a loop whose teams and threads cannot be observed over the whole device.
ir::Block mapLoop(const ir::Workshare &workshare, const targets::Target &target);

/// Runs teams and threads in the numbers that were asked for: as work-groups and work-items, or on
/// a CPU as loops where it can.
ir::Block mapFork(ir::Fork fork, const ir::Location &location, const targets::Target &target);

/// Finds room in device memory for what cannot stay on a work-item's stack: arrays of run-time
/// length, large variables, and those that one pointer may reach along with mapped data.
/// Throws UserError for a length that is not known when the launch starts.
void placeKernelArrays(ir::Block &plan, const ir::Functions &functions);

} // namespace aclang::codegen
