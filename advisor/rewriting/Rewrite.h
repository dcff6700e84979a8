#pragma once

#include "advisor/Advice.h"

namespace aclang::advisor {

struct Edit {
  frontend::Span span;
  /// With plain line ends.
  std::string text;
};
using Edits = std::vector<Edit>;

/// That part of the text, with the edits that lie in it and in no larger one.
std::string applyEdits(const std::string &text, frontend::Span part, const Edits &edits);

/// Writes the loop as a variant, or with null, for the host but free of its `parallel` construct.
Edits editsFor(const Advice &advice, const Loop &loop, const Variant *variant);
/// Puts the scope in its `target data`.
Edits editsFor(const Advice &advice, const Scope &scope);
/// What the file needs elsewhere once the loop is offloaded.
Edits editsAround(const Loop &loop);

/// The whole file with these variants, by the numbers of the loops.
std::string rewrite(const Advice &advice, const std::map<size_t, const Variant *> &variants);
std::string rewriteAsChosen(const Advice &advice);

} // namespace aclang::advisor
