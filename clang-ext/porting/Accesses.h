#pragma once

#include "clang-ext/porting/HostEffects.h"

/// Traces an access of host code to the variable or the pointer that it starts from.
namespace aclang::frontend::porting {

bool holdsPointers(clang::QualType type);

/// Scalar variables, pointers, and the scalars beside pointers in a struct never stay on a device,
/// so an access to one of those is noted only in `scalars`.
void noteAccess(const clang::Expr *place, bool writes, HostEffects &effects);

/// Whether it keeps a pointer such as `a - 1`, whose address does not tell which array it serves.
bool mayMoveBeforeArray(const clang::Stmt *code);

/// For any access through a pointer, or through a reference to this place.
void noteTarget(const clang::Expr *argument, bool writes, HostEffects &effects);

} // namespace aclang::frontend::porting
