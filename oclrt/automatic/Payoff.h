#pragma once

#include "costmodel/Workload.h"
#include "oclrt/Backend.h"
#include "oclrt/automatic/Arguments.h"
#include "oclrt/report/Profile.h"

#include <cmath>

/// Predicts where a region is faster, with the advisor's cost model.
namespace aclang::oclrt::automatic {

/// The times of one execution. Each is worked out once for all executions of about that size.
class Forecast {
public:
  /// Throws Error if the model cannot be read.
  Forecast(const image::Region &region, const Arguments &arguments, int threads, Profile &profile);

  double secondsOnHost() const { return known.onHost; }
  /// Without transfers.
  double secondsOnDevice(const image::Plan &plan, const DeviceInfo &device);
  /// No device could take less, so none need be opened for a host that does.
  double leastSecondsOnAnyDevice() const { return known.least; }
  /// Counts executions that would stay on the host. True if a near miss has by now taken so long
  /// that timing it on the device costs little.
  bool deservesTrial(const DeviceInfo &device, uint64_t executions);
  void noteTrial(const DeviceInfo &device, double seconds);

  /// Nothing says when the host has finished a loop. So a lap lasts until the next parallel loop,
  /// on either side, and the sequential code in between cancels out.
  void startLap(const DeviceInfo &device, bool isOnDevice);
  static void endLap(const Profile &profile);

private:
  struct OnDevice {
    double seconds = 0;
    double spentOnHost = 0;
    int trials = 0;
    /// The shortest on the host, and on the device.
    std::array<double, 2> laps = {HUGE_VAL, HUGE_VAL};
  };

  struct Lap {
    OnDevice *own;
    double predictedOnHost;
    bool isOnDevice;
    double startup;
    Stopwatch stopwatch;
  };

  struct Times {
    costmodel::Workload work;
    double launches = 1;
    double width = 1;
    double onHost = 0;
    double least = 0;
    std::map<const DeviceInfo *, OnDevice> onDevices;
  };

  static Times &timesOf(const image::Region &region, const Arguments &arguments, int threads,
                        Profile &profile);

  static thread_local std::optional<Lap> lap;
  Profile &profile;
  Times &known;
};

double secondsToMove(uint64_t bytes);

} // namespace aclang::oclrt::automatic
