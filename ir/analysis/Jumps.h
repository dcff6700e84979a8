#pragma once

#include "ir/Stmt.h"

namespace aclang::ir {

/// The jumps that leave a piece of code.
struct Exits {
  bool breaks = false;
  bool continues = false;
  bool returns = false;
  std::set<std::string> labels;

  bool any() const { return breaks || continues || returns || !labels.empty(); }
};

Exits exitsOf(const Block &block);
Exits exitsOf(const Stmt &stmt);

/// Whether a `goto` or `switch` in `whole` can land inside `stmt` from outside it.
bool isEnteredByJump(const Stmt &stmt, const Block &whole);

/// Whether each `goto` leads to a later label, in its own block or in one around it.
bool onlyJumpsOnwards(const Block &body);

/// A label that no other has.
std::string freshLabel(std::string_view stem);

/// Gives each label a fresh name, and makes the jumps follow.
void renameLabels(Block &block);

/// Makes `last` end every iteration of the loop with this body, also those that `continue`.
void appendToIteration(Block &body, Block last);

} // namespace aclang::ir
