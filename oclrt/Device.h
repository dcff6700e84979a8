#pragma once

#include "oclrt/DataEnvironment.h"
#include "oclrt/Registry.h"
#include "oclrt/Settings.h"

namespace aclang::oclrt {

/// A device as the program sees it: its driver, its memory, its data and its built kernels.
class Device {
public:
  Device(int number, std::unique_ptr<Backend> driver, const Settings &settings, Profile &profile);

  int number() const { return deviceNumber; }
  const DeviceInfo &info() const { return description; }
  Backend &backend() { return *driver; }
  DeviceMemory &memory() { return deviceMemory; }
  DataEnvironment &data() { return dataEnvironment; }

  /// Opens the driver on first use, and gives the device the globals of every object.
  void open(const Registry &registry);
  void addGlobals(const Object &object);
  void removeGlobals(const Object &object);

  /// The plan that suits this device best. Throws CannotRun if its kernels need what it lacks.
  const image::Plan &planFor(const RegionRef &region) const;
  /// Builds the program on first use, and adds the time that takes to `buildSeconds`.
  LoadedProgram &program(Object &object, uint64_t number, double &buildSeconds);

private:
  image::Format formatFor(const image::Program &program) const;

  int deviceNumber;
  std::unique_ptr<Backend> driver;
  const Settings &settings;
  Profile &profile;
  DeviceInfo description;
  DeviceMemory deviceMemory;
  DataEnvironment dataEnvironment;
  std::once_flag opening;
  std::atomic<bool> isOpen = false;
};

} // namespace aclang::oclrt
