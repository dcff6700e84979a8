#pragma once

#include "advisor/Advice.h"

namespace aclang::advisor {

/// What follows `#pragma omp`, in the pieces between which a line may break.
using Directive = std::vector<std::string>;

/// The variable in which a scope keeps its condition, since swaps could change that.
inline constexpr std::string_view scopeFlag = "aclang_offloads";

/// What must hold for the scope, and for every hoisted variant of its loops, as the terms of an
/// `&&`.
std::vector<std::string> conditionsOf(const Advice &advice, const Scope &scope);
/// What must hold for the variant. Its loop runs on the host otherwise.
std::vector<std::string> conditionsOf(const Advice &advice, const Loop &loop,
                                      const Variant &variant);

/// Whether an `if` clause would not bring back the original's order, so that a statement must
/// choose.
inline bool needsBranch(const Shape &shape) { return shape.interchange || shape.isSplit; }

Directive dataDirective(const Advice &advice, const Scope &scope);
/// For the outermost loop, and if the variant is split, for the next.
std::vector<Directive> loopDirectives(const Advice &advice, const Loop &loop,
                                      const Variant &variant);
/// For a loop that stays on the host, with no `parallel` construct around it.
Directive hostDirective(const Loop &loop);

/// All the variant's directives, one to a line.
std::string directivesOf(const Advice &advice, const Loop &loop, const Variant &variant);
/// What tells it from the loop's other variants.
std::string describe(const Loop &loop, const Variant &variant);

} // namespace aclang::advisor
