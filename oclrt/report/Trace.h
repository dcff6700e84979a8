#pragma once

#include "oclrt/Messages.h"
#include "oclrt/report/Stopwatch.h"

#include <deque>
#include <mutex>

namespace aclang::oclrt {

/// The timeline that ACLANG_TRACE asks for. Thread-safe.
class Trace {
public:
  enum class Kind : uint8_t { Startup, Region, Transfer, Kernel, Fallback };

  struct Span {
    Kind kind;
    std::string name;
    std::string site;
    /// In seconds, by `now`.
    double start = 0;
    double seconds = 0;
    uint64_t bytes = 0;
    /// A kernel's is its queue's, and any other's its thread's.
    const void *track = nullptr;
  };

  bool isWanted = false;

  double now() const { return sinceStart.seconds(); }
  void add(Span span);
  /// In Chrome's trace format.
  std::string json() const;

private:
  Stopwatch sinceStart;
  mutable std::mutex mutex;
  std::deque<Span> spans;
  uint64_t leftOut = 0;
};

} // namespace aclang::oclrt
