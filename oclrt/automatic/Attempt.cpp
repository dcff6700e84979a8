#include "oclrt/automatic/Attempt.h"

#include "oclrt/automatic/Payoff.h"
#include "oclrt/automatic/Placement.h"
#include "oclrt/launch/PlanRunner.h"

#include <cfenv>

extern "C" int omp_get_max_active_levels();
extern "C" int omp_get_default_device();
extern "C" int omp_get_max_threads();
extern "C" int omp_get_num_procs();
extern "C" int __kmpc_pause_resource(int level);

namespace aclang::oclrt::automatic {
namespace {

int hostCores() {
  static const int cores = omp_get_num_procs();
  return cores;
}

class Attempt {
public:
  Attempt(Runtime &runtime, const RegionRef &region, const uint64_t *passed, bool isForced,
          Refusal *refusal)
      : runtime(runtime), region(region), site(region.site()), isForced(isForced), refusal(refusal),
        arguments(region, passed, threads) {}

  Outcome run() {
    std::optional<Forecast> forecast;
    if (!isForced)
      forecast.emplace(region.region(), arguments, std::min(threads, hostCores()),
                       runtime.profile());
    bool mayFetch = __oclrt_auto_watching != 0;
    if (forecast && !mayFetch && forecast->secondsOnHost() < forecast->leastSecondsOnAnyDevice())
      return refuse(false);
    int number = omp_get_default_device();
    Device *device = runtime.device(number);
    if (device == nullptr)
      return fallBack(runtime.whyNoDevice(number));
    try {
      requireUsualSettings();
      requireAddresses(*device, region);
      const image::Plan &plan = device->planFor(region);
      double gain =
          forecast ? forecast->secondsOnHost() - forecast->secondsOnDevice(plan, device->info())
                   : 0;
      bool isInPlace = device->info().reachesHostMemory;
      bool isTrial =
          forecast && gain <= 0 && isInPlace &&
          forecast->deservesTrial(device->info(), refusal != nullptr ? refusal->undecided() : 1);
      if (forecast && gain <= 0 && isInPlace)
        forecast->startLap(device->info(), isTrial);
      if (!isForced && !isTrial && gain <= 0 && (!mayFetch || isInPlace))
        return refuse(isInPlace);
      if (refusal != nullptr)
        refusal->end();
      device->checkRunnable(region);
      auto lock = Residence::get().lock();
      Placement placement(runtime, *device, region, arguments);
      if (forecast && isTrial)
        return launchTimed(*device, placement, *forecast);
      return isForced || repaysTransfers(gain, placement) ? launch(*device, placement) : tooSlow();
    } catch (const StaysOnHost &cause) {
      runtime.warnOnce(
          site, concat("the loop at line ", site.line, " stays on the host: ", cause.what()));
      return {};
    } catch (const CannotRun &failure) {
      return fallBack(
          concat("the loop at line ", site.line, " cannot run on the device: ", failure.what()));
    }
  }

private:
  /// A program may make its loops sequential because they depend on that.
  void requireUsualSettings() const {
    int64_t limit = runtime.settings().threadLimit;
    bool startsWithOneThread = (limit > 0 ? limit : hostCores()) == 1;
    if ((threads == 1 && !startsWithOneThread) || omp_get_max_active_levels() == 0)
      throw StaysOnHost("the program has turned its threads off");
    if (std::fegetround() != FE_TONEAREST || fegetexcept() > 0)
      throw StaysOnHost("the program has set a rounding mode or floating-point traps");
  }

  /// Data that has moved serves later executions too, but how many is not known. So a region waits
  /// until it has forgone as much as the move costs, and at worst loses that much twice.
  bool repaysTransfers(double gain, const Placement &placement) const {
    static auto *forgone = new std::map<const image::Region *, double>;
    double &total = (*forgone)[&region.region()];
    gain += secondsToMove(placement.bytesForHost());
    total = std::max(total + gain, 0.0);
    if (gain <= 0 || total < secondsToMove(placement.bytesForDevice()))
      return false;
    total = 0;
    return true;
  }

  Outcome refuse(bool movesNoData) const {
    if (refusal != nullptr)
      refusal->renew(region.region().effort, arguments, movesNoData);
    return tooSlow();
  }

  Outcome tooSlow() const {
    if (runtime.profile().isVerbose)
      say(concat(site.str(), ": stays on the host, where it is predicted to be faster"));
    return {};
  }

  Outcome fallBack(const std::string &reason) const {
    runtime.leaveToHost(site, reason);
    runtime.profile().noteFallback(site);
    return {};
  }

  Outcome launchTimed(Device &device, Placement &placement, Forecast &forecast) const {
    double startup = runtime.profile().secondsOfStartup();
    Stopwatch stopwatch;
    Outcome outcome = launch(device, placement);
    startup = runtime.profile().secondsOfStartup() - startup;
    forecast.noteTrial(device.info(), std::max(stopwatch.seconds() - startup, 0.0));
    return outcome;
  }

  Outcome launch(Device &device, Placement &placement) const {
    std::vector<DevicePointer> values = placement.send();
    ErrorRecord record{};
    Allocation recorded;
    for (size_t i = 0; i < values.size(); ++i)
      if (region.region().parameters[i].symbol == image::automatic::recordSymbol) {
        recorded = device.memory().allocate(sizeof record);
        device.backend().initialize(recorded.buffer, recorded.address, &record, sizeof record);
        values[i] = {recorded.address, recorded};
      }
    // The host's idle threads would otherwise spin on the cores that the driver needs.
    constexpr int untilNextFork = 1;
    if (device.info().isCpu)
      __kmpc_pause_resource(untilNextFork);
    Run execution{.region = region, .usesHostMemory = device.info().reachesHostMemory};
    if (recorded.size > 0)
      execution.temporaries.push_back(recorded.address);
    Outcome outcome{.hasRun = true};
    try {
      runPlan(runtime, device, device.backend(), execution, values);
    } catch (const TookErrorPath &) {
      device.backend().read(recorded.buffer, recorded.address, &record, sizeof record);
      outcome.error = record;
    } catch (const CannotRun &) {
      for (DeviceAddress temporary : execution.temporaries)
        device.memory().free(temporary);
      throw;
    }
    device.backlog().end(std::move(execution));
    placement.finish();
    return outcome;
  }

  Runtime &runtime;
  const RegionRef &region;
  Site site;
  bool isForced;
  Refusal *refusal;
  int threads = omp_get_max_threads();
  Arguments arguments;
};

} // namespace

Outcome attempt(Runtime &runtime, const RegionRef &region, const uint64_t *passed, bool isForced,
                Refusal *refusal) {
  return Attempt(runtime, region, passed, isForced, refusal).run();
}

} // namespace aclang::oclrt::automatic
