// The calls that -foffload-check adds to host code.

#include "oclrt/Runtime.h"
#include "oclrt/check/Comparison.h"

#include <cerrno>

using namespace aclang;
using namespace aclang::oclrt;
using namespace aclang::oclrt::check;

uint8_t __oclrt_check_pages[image::checks::pageSlots];
std::atomic<uint8_t> __oclrt_check_watching = 0;

namespace {

/// The program may be about to read `errno`.
template <class Body> void unnoticed(Body body) {
  if (Lock::isHeld() || Comparison::isAnyRunning())
    return;
  int error = errno;
  guarded({}, [&](Runtime &) { body(); });
  errno = error;
}

} // namespace

OCLRT_EXPORT void __oclrt_check_read(const void *first, uint64_t size, const char *file,
                                     uint64_t line) {
  unnoticed([&] { Checker::noteAccess({addressOf(first), size}, Site{file, line}); });
}

OCLRT_EXPORT void __oclrt_check_write(const void *first, uint64_t size) {
  unnoticed([&] { Checker::noteAccess({addressOf(first), size}, std::nullopt); });
}

/// A size of zero is one that is not known.
OCLRT_EXPORT void __oclrt_check_use(const void *first, uint64_t size, int64_t use) {
  unnoticed(
      [&] { Checker::noteUse({addressOf(first), size}, static_cast<image::checks::Use>(use)); });
}

OCLRT_EXPORT void __oclrt_check_thread() { Comparison::noteThread(); }
