#pragma once

#include "advisor/Options.h"

namespace aclang::advisor {

/// Finds what `map` clauses the code needs, apart from the arrays that are copied by other clauses.
/// Pointers that are `swapped` get the same section. Throws UserError if there are none that serve.
Offload inferMaps(const frontend::SurveyedCode &code, const Options &options,
                  const std::set<std::string> &copied, const std::set<std::string> &swapped = {});

} // namespace aclang::advisor
