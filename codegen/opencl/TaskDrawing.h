#pragma once

#include "ir/Stmt.h"

#include <string>

/// How work-items draw the tasks of a launch.
namespace aclang::codegen::opencl {

/// Whether the code's tasks must start in order, because one might wait for an earlier one.
/// Otherwise each core begins with the same share in every launch, and finds its data in its cache.
bool drawsInOrder(const ir::Block &code);

/// The definitions of `aclang_take_task`, `aclang_home` and `aclang_take_near`, if the code calls
/// them.
std::string taskFunctionsFor(std::string_view code);

} // namespace aclang::codegen::opencl
