// The calls that -fauto-offload adds to host code.

#include "oclrt/HostMemory.h"
#include "oclrt/automatic/Attempt.h"
#include "oclrt/automatic/Payoff.h"
#include "oclrt/automatic/Residence.h"

#include <algorithm>
#include <cerrno>
#include <dlfcn.h>
#include <pthread.h>
#include <utility>

using namespace aclang;
using namespace aclang::oclrt;
using namespace aclang::oclrt::automatic;

extern "C" int omp_get_level();

std::atomic<uint8_t> __oclrt_auto_watching = 0;

namespace {

constexpr HostRange everywhere{0, UINTPTR_MAX};

/// The program's own `operator new` is tracked code too, and the runtime calls it.
thread_local bool isInside = false;
std::atomic<bool> isForkedChild = false;
/// An exit handler may read the program's data, and the driver may be gone by then.
std::atomic<bool> mayReadAtExit = false;
std::atomic<bool> isExiting = false;

/// The sections of tracked code, one for each program or library. Slots are never reused.
struct Section {
  std::atomic<uintptr_t> begin;
  std::atomic<uintptr_t> end;
};
std::array<Section, 1024> sections;
std::atomic<size_t> sectionCount = 0;

std::span<Section> knownSections() { return std::span(sections).first(sectionCount); }

bool isTracked(uintptr_t code) {
  return std::ranges::any_of(knownSections(), [&](const Section &section) {
    return section.begin <= code && code < section.end;
  });
}

/// The program may be about to read `errno`.
template <class Body> void unnoticed(Body body) noexcept {
  if (std::exchange(isInside, true))
    return;
  int error = errno;
  try {
    body();
  } catch (const std::exception &failure) {
    fail({}, failure.what());
  }
  errno = error;
  isInside = false;
}

void popStack(uintptr_t top) {
  while (std::optional<Block> block = Blocks::popBelow(top))
    Residence::get().drop(block->range.begin, block->origin);
}

/// Data stays on the device only while one thread decides what happens to it.
void noteLauncher() {
  static const std::thread::id first = [] {
    pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; });
    return std::this_thread::get_id();
  }();
  if (first != std::this_thread::get_id())
    Residence::get().expose(everywhere);
}

} // namespace

/// Returns one if a device has run the region, and zero if the host is to.
OCLRT_EXPORT int64_t __oclrt_auto_run(const void *id, const uint64_t *arguments, int64_t isForced) {
  if (omp_get_level() > 0 || isForkedChild || isExiting)
    return 0;
  Outcome outcome;
  RegionRef region;
  unnoticed([&] {
    Runtime &runtime = Runtime::get();
    Forecast::endLap(runtime.profile());
    Refusal *refusal = isForced == 0 ? Refusal::of(id) : nullptr;
    if (refusal != nullptr && refusal->covers(arguments))
      return;
    region = runtime.registry().find(id);
    if (!region.object || runtime.settings().policy == OffloadPolicy::Disabled)
      return;
    noteLauncher();
    outcome = guarded(region.site(), [&](Runtime &) {
      return attempt(runtime, region, arguments, isForced != 0, refusal);
    });
  });
  if (outcome.error)
    endAsRecorded(region.object->image, *outcome.error);
  return outcome.hasRun ? 1 : 0;
}

OCLRT_EXPORT void __oclrt_auto_touch(const void *begin, int64_t size, int64_t touch) {
  if (HostRange range{addressOf(begin), static_cast<uint64_t>(size)};
      size > 0 && range.begin < range.end())
    unnoticed([&] { Residence::get().touch(range, static_cast<Touch>(touch)); });
}

OCLRT_EXPORT void __oclrt_auto_touch_object(const void *pointer, int64_t touch) {
  unnoticed([&] { Residence::get().touchBlock(addressOf(pointer), static_cast<Touch>(touch)); });
}

/// The library may be about to change a `std::string` there, and to free its text.
OCLRT_EXPORT void __oclrt_auto_touch_string(const void *pointer) {
  unnoticed([&] {
    Residence::get().touchBlock(addressOf(pointer), Touch::Update);
    if (uintptr_t text = 0; tryToRead(addressOf(pointer), &text, sizeof text))
      Residence::get().touchBlock(text, Touch::Update);
  });
}

OCLRT_EXPORT void __oclrt_auto_touch_around(const void *base, int64_t touch) {
  unnoticed([&] { Residence::get().touchAround(addressOf(base), static_cast<Touch>(touch)); });
}

/// Control is about to go there.
OCLRT_EXPORT void __oclrt_auto_leave(const void *code) {
  if (!isTracked(addressOf(code)) && !isExiting && !Residence::get().isStranger())
    unnoticed([&] {
      mayReadAtExit = true;
      if (Dl_info found{}; Runtime::get().profile().isVerbose)
        say(concat("aclang: all data returns to the host, for ",
                   dladdr(code, &found) != 0 && found.dli_sname != nullptr
                       ? concat("'", found.dli_sname, "'")
                       : "code",
                   ", which was not compiled with -fauto-offload"));
      Residence::get().returnAll();
    });
}

OCLRT_EXPORT void __oclrt_auto_expose(const void *pointer) {
  unnoticed([&] {
    if (std::optional<Block> block = Blocks::get().find(addressOf(pointer)))
      Residence::get().expose(block->range);
  });
}

OCLRT_EXPORT void __oclrt_auto_exit_handler() { mayReadAtExit = true; }

OCLRT_EXPORT void __oclrt_auto_event(int64_t kind) {
  unnoticed([&] {
    using image::automatic::Event;
    auto event = static_cast<Event>(kind);
    if (event == Event::StartsThreads)
      Residence::get().expose(everywhere);
    if (event == Event::Unwinds || (event == Event::Exits && mayReadAtExit))
      Residence::get().returnAll();
    if (event == Event::Exits)
      isExiting = true;
    if (event == Event::Unwinds)
      popStack(UINTPTR_MAX);
  });
}

OCLRT_EXPORT void __oclrt_auto_add(const void *begin, uint64_t size, int64_t origin) {
  unnoticed([&] { Blocks::get().add({{addressOf(begin), size}, static_cast<Origin>(origin)}); });
}

OCLRT_EXPORT void __oclrt_auto_remove(const void *begin, int64_t origin) {
  unnoticed([&] {
    Blocks::get().remove(addressOf(begin), static_cast<Origin>(origin));
    if (__oclrt_auto_watching != 0 && !isExiting)
      Residence::get().drop(addressOf(begin), static_cast<Origin>(origin));
  });
}

OCLRT_EXPORT void __oclrt_auto_offset(const void *base, const void *pointer) {
  unnoticed([&] { Blocks::get().noteOffset(addressOf(base), addressOf(pointer)); });
}

/// The stack is about to shrink to this address.
OCLRT_EXPORT void __oclrt_auto_pop(const void *top) {
  unnoticed([&] { popStack(addressOf(top)); });
}

/// The dynamic linker runs one constructor or destructor at a time.
OCLRT_EXPORT void __oclrt_auto_load(const void *begin, const void *end) {
  // The profile is written even if no loop ever moves.
  unnoticed([] { Runtime::get(); });
  if (begin == nullptr || isTracked(addressOf(begin)) || sectionCount == sections.size())
    return;
  sections[sectionCount].begin = addressOf(begin);
  sections[sectionCount].end = addressOf(end);
  ++sectionCount;
}

OCLRT_EXPORT void __oclrt_auto_unload(const void *begin) {
  Refusal::forgetAll();
  for (Section &section : knownSections())
    if (section.begin == addressOf(begin))
      section.end = 0;
}
