#pragma once

#include "clang-ext/lower/BodyLowering.h"

namespace aclang::frontend {

/// The contiguous part of an array that an item of a clause names.
struct ArraySection {
  /// The item without its subscripts.
  const clang::Expr *root;
  /// That of the root: an array, a pointer, or the element itself.
  clang::QualType declared;
  /// The innermost, in which the bounds are counted.
  clang::QualType element;
  ir::Expr first;
  ir::Expr count;

  /// The place of its first element, given what the root stands for.
  ir::Expr startIn(BodyLowering &body, const ir::Expr &whole) const;
  /// What the root must stand for if the section lies at this pointer.
  ir::Expr rootAt(BodyLowering &body, const ir::Expr &pointer) const;
};

const clang::Expr *rootOf(const clang::Expr *item);

/// Of the innermost elements.
clang::QualType elementTypeOf(const clang::Expr *item, const clang::ASTContext &context);

/// Evaluates the bounds in the current block.
ArraySection readSection(BodyLowering &body, const clang::Expr *item);

/// A reduction on the section, without its operator, and what the root stands for inside it.
std::pair<ir::Reduction, ir::Expr> reductionOn(BodyLowering &body, const clang::Expr *item,
                                               const ir::Expr &whole, const std::string &name);

} // namespace aclang::frontend
