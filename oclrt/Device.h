#pragma once

#include "oclrt/Registry.h"
#include "oclrt/Requirements.h"
#include "oclrt/Settings.h"
#include "oclrt/check/Checker.h"
#include "oclrt/data/DataEnvironment.h"
#include "oclrt/queues/Backlog.h"

#include <set>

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
  Backlog &backlog() { return unfinished; }
  Lanes &lanes() { return asynchronous; }
  /// Null unless some of the program was built with -foffload-check.
  check::Checker *checker() const { return checks; }
  /// Says that the data at this address may be used by code that knows nothing of our queue and our
  /// checks. Returns the address.
  DeviceAddress handOut(DeviceAddress address);
  /// The memory from which kernels allocate. It starts with its size, and then zeros.
  DevicePointer heap();

  /// Opens the driver on first use, and gives the device the globals of every object.
  void open(const Registry &registry);
  void addGlobals(const std::vector<std::shared_ptr<Object>> &objects);
  void removeGlobals(const Object &object);

  /// The plan that suits this device best. Throws CannotRun if its kernels need what it lacks.
  const image::Plan &planFor(const RegionRef &region) const;
  /// Throws CannotRun for every reason that is known without building a kernel.
  void checkRunnable(const RegionRef &region) const;
  /// Builds the program on first use.
  LoadedProgram &program(Object &object, uint64_t number);

private:
  image::Format formatFor(const image::Program &program) const;
  void prebuildFamilyOf(const image::Program &first, image::Format format);

  int deviceNumber;
  std::unique_ptr<Backend> driver;
  const Settings &settings;
  Profile &profile;
  DeviceInfo description;
  DeviceMemory deviceMemory;
  Lanes asynchronous;
  DataEnvironment dataEnvironment;
  Backlog unfinished;
  std::once_flag makingChecker;
  std::atomic<check::Checker *> checks = nullptr;
  std::once_flag makingHeap;
  Allocation heapMemory;
  const Registry *objects = nullptr;
  std::mutex familyMutex;
  std::set<std::string> prebuiltFamilies;
  std::once_flag opening;
  std::atomic<bool> isOpen = false;
};

} // namespace aclang::oclrt
