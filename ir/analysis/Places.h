#pragma once

#include "ir/analysis/Effects.h"

namespace aclang::ir {

/// What to call a copy of a place: its last member's name, or else its variable's.
std::string nameOf(const Expr &place);

/// Whether a number lies in a packed struct, and so may not be aligned.
bool isPacked(const Expr &place);
/// Whether it is not aligned, even if the variable or the array that holds it is.
bool isMisaligned(const Expr &place);

/// Whether code with these effects cannot change a value, also not through a pointer.
bool isInvariant(const Expr &value, const Effects &effects, const VarSet &addressTaken);

} // namespace aclang::ir
