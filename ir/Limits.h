#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// Of statements, operators and calls together, in the source. The passes recurse as deep.
constexpr size_t deepestSource = 4000;
/// Drivers parse 256 of each, and lowering adds blocks.
constexpr size_t deepestBlocks = 100;
constexpr size_t deepestBrackets = 250;
constexpr size_t deepestLoops = 32;
/// In one region or function, with what was inlined into it.
constexpr size_t mostStatements = 50'000;

/// A larger loop nest is neither tiled nor vectorized, which would take quadratic time.
constexpr size_t mostTunedStatements = 2000;
constexpr size_t deepestTunedBlocks = 64;
bool isTooLargeToTune(const Block &loops);

[[noreturn]] void refuseSize(const Location &where);

/// Throws UserError for code past a limit. `where` stands in for a statement with no location.
void checkLimits(const Block &body, const Location &where);

} // namespace aclang::ir
