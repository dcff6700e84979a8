#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Removes the teams and threads that the program cannot observe, so that each of its loops can
/// fill the device. What is left is serial code around workshares with no directive inside them,
/// and the forks that need exactly the counts that they ask for.
///
///   teams { parallel { for A; barrier; for B } }   =>   for A; for B
void flattenForks(Block &body, Diagnostics &diagnostics);

/// Gives one thread to each fork of threads whose number the program cannot observe.
void dropUnobservedThreads(Block &block);

/// The same code as the only thread of its team would run it.
void runOnOneThread(Block &block);

} // namespace aclang::ir
