#pragma once

namespace aclang::oclrt::openmp {

/// libomp runs `nowait` constructs on helper threads, and does not notice that a forked child has
/// none. Once a helper has called this, such a child runs those constructs itself, and can end.
void noteHelperThread();

} // namespace aclang::oclrt::openmp
