#pragma once

#include "advisor/Advice.h"
#include "advisor/Options.h"

namespace aclang::advisor {

/// These throw UserError for code whose data no `map` clause describes.
Offload inferMaps(const frontend::SurveyedLoop &loop, const Options &options);
Offload inferMaps(const frontend::SurveyedScope &scope, const Options &options);

} // namespace aclang::advisor
