#include "ir/Limits.h"

#include "ir/Walk.h"

namespace aclang::ir {
namespace {

struct Depth {
  size_t blocks = 0;
  size_t loops = 0;
};

void checkDepth(const Block &block, Depth outer, const Location &where) {
  for (const Stmt &stmt : block) {
    const Location &here = stmt.location ? stmt.location : where;
    size_t loops = outer.loops + (stmt.is<For, While>() ? 1 : 0);
    if (loops > deepestLoops)
      throw UserError(here, concat("loops nest more than ", deepestLoops,
                                   " deep here, which is the limit in a region"));
    forEachBlock(stmt, [&](const Block &inner) {
      const auto *branch = stmt.as<If>();
      bool isElseIf =
          branch != nullptr && &inner == &branch->otherwise && branch->elseIf() != nullptr;
      size_t blocks = outer.blocks + (isElseIf ? 0 : 1);
      if (blocks > deepestBlocks)
        throw UserError(here, concat("blocks nest more than ", deepestBlocks,
                                     " deep here, which is the limit in a region"));
      checkDepth(inner, {blocks, loops}, here);
    });
  }
}

size_t depthOf(const Block &block) {
  size_t depth = 0;
  for (const Stmt &stmt : block)
    forEachBlock(stmt, [&](const Block &inner) { depth = std::max(depth, depthOf(inner) + 1); });
  return depth;
}

} // namespace

bool isTooLargeToTune(const Block &loops) {
  return statementCount(loops) > mostTunedStatements || depthOf(loops) > deepestTunedBlocks;
}

void refuseSize(const Location &where) {
  throw UserError(where, concat("with the functions that it calls, this code has more than ",
                                mostStatements, " statements, which is the limit; split it"));
}

void checkLimits(const Block &body, const Location &where) {
  if (statementCount(body) > mostStatements)
    refuseSize(where);
  checkDepth(body, {}, where);
}

} // namespace aclang::ir
