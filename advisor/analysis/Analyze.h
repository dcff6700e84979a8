#pragma once

#include "advisor/Options.h"

namespace aclang::advisor {

/// Finds the legal variants of each loop, without their times.
Advice analyze(frontend::Survey survey, const Options &options);

} // namespace aclang::advisor
