#pragma once

#include "ir/Diagnostics.h"

namespace aclang::ir {

/// Reports what a step throws, at `location` if it has none. No exception may unwind through Clang.
template <class Step> void guarded(const Location &location, Diagnostics &diagnostics, Step step) {
  try {
    step();
  } catch (UserError &error) {
    error.location = error.location ? error.location : location;
    diagnostics.error(error);
  } catch (const std::exception &error) {
    diagnostics.error({location, concat("internal error: ", error.what())});
  }
}

} // namespace aclang::ir
