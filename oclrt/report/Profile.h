#pragma once

#include "oclrt/Backend.h"
#include "oclrt/report/IdleTransfers.h"
#include "oclrt/report/Stopwatch.h"
#include "oclrt/report/Trace.h"

#include <atomic>
#include <map>
#include <mutex>

namespace aclang::oclrt {

/// What the program has done with devices so far. Thread-safe.
class Profile {
public:
  /// Whether each transfer and launch is told as it happens.
  std::atomic<bool> isVerbose = false;
  std::atomic<bool> printsTable = false;
  Trace trace;

  /// Keep it until the copy is complete. It is null if nobody asks for more than the count.
  using Transfer = std::shared_ptr<void>;

  void noteDevice(const std::string &name, std::string_view deviceClass);
  void noteFormat(std::string_view format);
  /// `what` has just ended.
  void noteStartup(const char *what, double seconds);
  /// `host` is the address of the host's side, or zero if its contents are of no interest.
  [[nodiscard]] Transfer noteTransfer(const Site &site, std::string_view name, uintptr_t host,
                                      uint64_t bytes, bool toDevice);
  void noteRun(const Site &site, const DeviceInfo &used, std::string_view usedClass,
               uint64_t kernels, double seconds);
  void noteFallback(const Site &site);

  double secondsOfStartup() const;
  std::string json() const;
  std::string table() const;

private:
  struct RegionTotals {
    uint64_t launches = 0;
    uint64_t kernels = 0;
    uint64_t fallbacks = 0;
    double seconds = 0;
  };

  RegionTotals &totalsAt(const Site &site);

  IdleTransfers idle;
  mutable std::mutex mutex;
  std::string device;
  std::string deviceClass;
  std::string format;
  uint64_t kernelLaunches = 0;
  uint64_t hostFallbacks = 0;
  uint64_t bytesToDevice = 0;
  uint64_t bytesFromDevice = 0;
  double startupSeconds = 0;
  /// By file and line.
  std::map<std::string, std::map<uint64_t, RegionTotals>, std::less<>> regions;
};

} // namespace aclang::oclrt
