#include "oclrt/automatic/Payoff.h"

#include "costmodel/Model.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace aclang::oclrt::automatic {
namespace {

using costmodel::Quantity;

/// For waking the driver's threads, and then the host's.
constexpr double handOverSeconds = 60e-6;
constexpr double leastLaunchSeconds = 5e-6;
constexpr double bytesPerSecond = 8e9;
/// A tie, as far as the model can tell, goes to the host, which needs no start-up.
constexpr double margin = 1.25;

// A GPU, beside one core of the CPU on which a model was trained.
constexpr double coresInUnit = 2;
constexpr double iterationsForCore = 64;

/// Guards what has been worked out.
std::mutex forecasting;

const costmodel::Model &theModel(Profile &profile) {
  static const auto *model = [&] {
    Stopwatch stopwatch;
    try {
      auto *opened = new costmodel::Model(costmodel::Model::open(""));
      profile.noteStartup("read the cost model", stopwatch.seconds());
      return opened;
    } catch (const std::runtime_error &error) {
      throw Error(error.what());
    }
  }();
  return *model;
}

/// For another number of cores than the model saw. At most `width` can be kept busy.
double scaled(const costmodel::Prediction &time, double trained, double cores, double width) {
  return time.fixedSeconds + (time.seconds - time.fixedSeconds) * trained / std::min(cores, width);
}

double valueOf(const image::Value &value, const Arguments &arguments) {
  return std::max(static_cast<double>(arguments.evaluate(value).value_or(INT64_MAX)), 0.0);
}

costmodel::Workload workOf(const image::Region &region, const Arguments &arguments) {
  costmodel::Workload work;
  const std::vector<image::Value> &quantities = region.effort.quantities;
  for (size_t i = 0; i < std::min(quantities.size(), work.values.size()); ++i)
    work.values.at(i) = valueOf(quantities[i], arguments);
  auto guessed = static_cast<double>(sizeof(double)) * work[Quantity::SharedWidth];
  for (const image::Parameter &parameter : region.parameters)
    if (parameter.type.isPointer && (parameter.reads || parameter.writes))
      addArray(work,
               parameter.extent.empty() ? guessed
                                        : std::max(valueOf(parameter.extent.back(), arguments) -
                                                       valueOf(parameter.extent.front(), arguments),
                                                   0.0),
               parameter.writes);
  return work;
}

} // namespace

Forecast::Forecast(const image::Region &region, const Arguments &arguments, int threads,
                   Profile &profile)
    : profile(profile), known(timesOf(region, arguments, threads, profile)) {}

Forecast::Times &Forecast::timesOf(const image::Region &region, const Arguments &arguments,
                                   int threads, Profile &profile) {
  auto sizeOf = [&](const image::Value &value) {
    constexpr double stepsInDoubling = 4;
    return std::lround(stepsInDoubling * std::log2(valueOf(value, arguments) + 1));
  };
  // It outlives the exit handlers, which may run loops too.
  static auto *all = new std::map<std::tuple<const image::Region *, long, long, int>, Times>;
  const image::Effort &effort = region.effort;
  std::tuple key(&region, sizeOf(effort.iterations), sizeOf(effort.width), threads);
  std::scoped_lock lock(forecasting);
  if (auto found = all->find(key); found != all->end())
    return found->second;

  const costmodel::Model &model = theModel(profile);
  Times times{workOf(region, arguments), std::max(valueOf(effort.launches, arguments), 1.0),
              std::max(valueOf(effort.width, arguments), 1.0)};
  double forks = std::max(valueOf(effort.forks, arguments), 1.0);
  times.onHost =
      forks * scaled(model.predict(partOf(times.work, forks), costmodel::Side::Host), model.cores,
                     threads, std::max(times.work[Quantity::SharedWidth], 1.0));
  times.least = handOverSeconds + times.launches * leastLaunchSeconds;
  return (*all)[key] = times;
}

double Forecast::secondsOnDevice(const image::Plan &plan, const DeviceInfo &device) {
  std::scoped_lock lock(forecasting);
  auto [entry, isNew] = known.onDevices.try_emplace(&device);
  if (!isNew)
    return entry->second.seconds;
  const costmodel::Model &model = theModel(profile);
  costmodel::Workload work = known.work;
  unpackTraits(plan.traits, work);
  work[Quantity::IsHoisted] = 1;
  costmodel::Prediction launch =
      model.predict(partOf(work, known.launches), costmodel::Side::Device);
  auto units = static_cast<double>(device.computeUnits);
  double seconds = launch.seconds;
  if (device.isCpu)
    seconds = scaled(launch, model.cores, units, known.width);
  else if (device.fullName() != model.device)
    seconds = scaled(launch, model.cores, coresInUnit * units, known.width / iterationsForCore);
  return entry->second.seconds = handOverSeconds + margin * known.launches * seconds;
}

bool Forecast::deservesTrial(const DeviceInfo &device, uint64_t executions) {
  constexpr double nearMiss = 3;
  constexpr double patience = 6;
  constexpr double leastSecondsSpent = 0.05;
  constexpr int mostTrials = 2;
  static double spentByAll = 0;
  std::scoped_lock lock(forecasting);
  OnDevice &own = known.onDevices[&device];
  double onHost = std::max(known.onHost, std::isfinite(own.laps[0]) ? own.laps[0] : 0);
  own.spentOnHost += static_cast<double>(executions) * onHost;
  spentByAll += static_cast<double>(executions) * known.onHost;
  return own.trials < mostTrials && own.seconds < nearMiss * onHost &&
         own.spentOnHost > patience * std::max(own.seconds, onHost / 2) &&
         spentByAll > leastSecondsSpent;
}

void Forecast::noteTrial(const DeviceInfo &device, double seconds) {
  std::scoped_lock lock(forecasting);
  OnDevice &own = known.onDevices[&device];
  ++own.trials;
  own.seconds = std::min(own.seconds, handOverSeconds + margin * seconds);
}

thread_local std::optional<Forecast::Lap> Forecast::lap;

void Forecast::startLap(const DeviceInfo &device, bool isOnDevice) {
  std::scoped_lock lock(forecasting);
  lap = Lap{&known.onDevices[&device], known.onHost, isOnDevice, profile.secondsOfStartup()};
}

void Forecast::endLap(const Profile &profile) {
  if (!lap)
    return;
  double seconds = lap->stopwatch.seconds() - (profile.secondsOfStartup() - lap->startup);
  std::scoped_lock lock(forecasting);
  OnDevice &own = *lap->own;
  double &shortest = own.laps.at(lap->isOnDevice ? 1 : 0);
  shortest = std::min(shortest, seconds);
  constexpr double noise = 1.1;
  if (double gain = own.laps[0] - noise * own.laps[1]; std::isfinite(gain) && gain > 0)
    own.seconds = std::min(own.seconds, lap->predictedOnHost - gain);
  lap.reset();
}

double secondsToMove(uint64_t bytes) { return static_cast<double>(bytes) / bytesPerSecond; }

} // namespace aclang::oclrt::automatic
