#pragma once

#include "clang-ext/openacc/Syntax.h"

/// What a `loop` directive asks for, by its clauses and by the code under it.
namespace aclang::frontend::openacc {

enum class Mode : uint8_t { Sequential, Automatic, Independent };

/// `compute` is None in a routine.
Mode modeOf(const Construct &loop, Compute compute, const clang::ASTContext &context);

/// Whether it is a `for` loop whose iterations can be counted before it starts.
bool isCountable(const clang::Stmt *loop, const clang::ASTContext &context);

/// Whether the code holds a `gang` loop, or calls a `gang` routine.
bool usesGangs(const clang::Stmt *stmt);

/// Whether the gangs are to share it, if it stands in no other parallel loop.
bool suitsGangs(const Construct &loop);

} // namespace aclang::frontend::openacc
