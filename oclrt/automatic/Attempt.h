#pragma once

#include "oclrt/Runtime.h"
#include "oclrt/automatic/ErrorRecord.h"
#include "oclrt/automatic/Refusal.h"

namespace aclang::oclrt::automatic {

struct Outcome {
  bool hasRun = false;
  /// If the program is to end now.
  std::optional<ErrorRecord> error;
};

/// Runs the region on the default device if it can, and if that pays or is forced. Renews or ends
/// the refusal, if there is one.
Outcome attempt(Runtime &runtime, const RegionRef &region, const uint64_t *passed, bool isForced,
                Refusal *refusal);

} // namespace aclang::oclrt::automatic
