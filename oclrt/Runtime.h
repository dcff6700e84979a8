#pragma once

#include "oclrt/Device.h"
#include "oclrt/launch/Tuning.h"

#include <set>

#define OCLRT_EXPORT extern "C" __attribute__((visibility("default")))

namespace aclang::oclrt {

/// The process's one context. It is never destroyed: drivers may be gone before static destructors.
class Runtime {
public:
  static Runtime &get();

  const Settings &settings() const { return environment; }
  Profile &profile() { return totals; }
  Tuning &tuning() { return parameters; }
  Registry &registry() { return objects; }

  void addObject(const image::Registration &registration,
                 const aclang::native::Code *native = nullptr);
  void removeObject(const image::Registration &registration);

  int deviceCount() { return static_cast<int>(devices().size()); }
  /// Opens the device if need be. Returns null if there is none with this number.
  Device *device(int64_t number);
  /// The usable devices, unopened, in the order of their numbers.
  const std::vector<std::unique_ptr<Device>> &devices();

  /// Shares the best kind of device among these out to the MPI ranks of one machine.
  static int choiceOfThisRank(const std::vector<const Device *> &candidates);

  /// For the regions of CUDA files that a GPU cannot run. It is open, and uses the host's memory.
  Device &hostCores();

  /// Says why a construct is about to run on the host, or throws Error under `mandatory`.
  void leaveToHost(const Site &site, const std::string &reason);
  /// Prints a warning, unless the same text has been printed.
  void warnOnce(const Site &site, const std::string &message);
  /// Why `device(number)` returned null.
  std::string whyNoDevice(int64_t number);

  /// Whether anyone will see what the profile counts.
  bool isProfiled() const {
    return totals.printsTable || totals.isVerbose || totals.trace.isWanted ||
           !environment.profilePath.empty();
  }
  /// Writes the table and the JSON files, if they were asked for.
  void report();

private:
  Runtime();
  void enableLog(image::LogMode mode);
  void chooseDefaultDevice();
  void checkAgreement(const image::Image &image);
  std::vector<std::unique_ptr<Backend>> discover();
  /// Notes the reason if it is not.
  bool isSuitable(const DeviceInfo &device);

  Settings environment;
  Tuning parameters{environment};
  Profile totals;
  Registry objects;
  std::once_flag choosingByRank;

  std::once_flag discovery;
  std::atomic<bool> isDiscovered = false;
  std::vector<std::unique_ptr<Device>> deviceList;
  std::once_flag makingHostCores;
  std::unique_ptr<Device> spareCores;
  /// Why the last device that does not meet the program's requirements was left out, or why there
  /// is no GPU.
  std::string unsuitable;
  std::mutex agreementMutex;
  /// A file with regions that does not require shared memory, and one that does.
  std::array<std::string, 2> fileBySharing;
  std::mutex warningMutex;
  std::set<std::string> warnings;
};

/// Runs the body of an entry point. No exception may reach the program.
template <class Body> auto guarded(const Site &site, Body body) noexcept {
  try {
    return body(Runtime::get());
  } catch (const std::exception &error) {
    fail(site, error.what());
  }
}

} // namespace aclang::oclrt
