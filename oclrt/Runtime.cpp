#include "oclrt/Runtime.h"

#include "oclrt/Ranks.h"
#include "oclrt/check/Findings.h"
#include "oclrt/native/NativeBackend.h"
#include "oclrt/opencl/Discover.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

extern "C" void omp_set_default_device(int number);

namespace aclang::oclrt {
namespace {

void writeReport(std::string_view variable, std::string path, const std::string &text) {
  path = pathOfThisProcess(path);
  std::ofstream file(path);
  if (!(file << text << std::flush))
    say(concat("aclang: warning: cannot write ", variable, " to '", path, "'"));
}

bool cpuWouldRunGrids(const image::Image &image, const Settings &settings) {
  const targets::Target &own =
      settings.deviceClass != nullptr ? *settings.deviceClass : *targets::findTarget("cpu");
  const image::Plan *plan =
      image.regions.empty() ? nullptr : nearestPlan(image.regions.front(), own);
  return plan != nullptr &&
         targets::findTarget(plan->deviceClass)->mapping == targets::Mapping::Grid;
}

} // namespace

Runtime &Runtime::get() {
  static auto *runtime = new Runtime;
  return *runtime;
}

Runtime::Runtime() : environment(Settings::fromEnvironment()) {
  opencl::configureDrivers();
  totals.trace.isWanted = !environment.tracePath.empty();
  enableLog(environment.log.value_or(image::LogMode::None));
  // Objects register before the program's own constructors, so this runs after its destructors.
  auto finish = [](int status, void *) {
    get().report();
    if (status == 0)
      check::failIfAnyFound();
  };
  on_exit(finish, nullptr);
}

void Runtime::enableLog(image::LogMode mode) {
  if (mode == image::LogMode::Verbose || mode == image::LogMode::All)
    totals.isVerbose = true;
  if (mode == image::LogMode::Profile || mode == image::LogMode::All)
    totals.printsTable = true;
}

void Runtime::addObject(const image::Registration &registration,
                        const aclang::native::Code *native) {
  if (native != nullptr && native->version > aclang::native::version)
    throw Error("this CUDA file needs a newer liboclrt");
  std::shared_ptr<Object> object = objects.add(registration, native);
  checkAgreement(object->image);
  if (!isDiscovered && cpuWouldRunGrids(object->image, environment))
    opencl::configureDriversForGrids();
  if (!environment.log)
    enableLog(object->image.defaultLog);
  if (isDiscovered)
    for (const std::unique_ptr<Device> &each : deviceList)
      each->addGlobals({object});
  std::call_once(choosingByRank, [&] { chooseDefaultDevice(); });
}

int Runtime::choiceOfThisRank(const std::vector<const Device *> &candidates) {
  auto peers = std::ranges::count_if(candidates, [&](const Device *each) {
    return each->info().platform == candidates.front()->info().platform &&
           each->info().isCpu == candidates.front()->info().isCpu;
  });
  return peers > 0 ? localRank().value_or(0) % static_cast<int>(peers) : 0;
}

/// This cannot wait, for a later choice would override the program's own.
void Runtime::chooseDefaultDevice() {
  if (localRank().value_or(0) == 0 || std::getenv("OMP_DEFAULT_DEVICE") != nullptr)
    return;
  std::vector<const Device *> all;
  for (const std::unique_ptr<Device> &each : devices())
    all.push_back(each.get());
  if (int number = choiceOfThisRank(all); number > 0) {
    setenv("OMP_DEFAULT_DEVICE", std::to_string(number).c_str(), 0);
    omp_set_default_device(number);
  }
}

void Runtime::checkAgreement(const image::Image &image) {
  if (image.regions.empty() || image.isAutomatic || environment.policy == OffloadPolicy::Disabled)
    return;
  std::scoped_lock lock(agreementMutex);
  fileBySharing[image.needsSharedMemory ? 1 : 0] = image.regions.front().file;
  if (const auto &[separate, shared] = fileBySharing; !separate.empty() && !shared.empty())
    throw Error(concat("'", shared, "' requires unified_shared_memory, but '", separate,
                       "' does not; put the 'requires' directive in every file that has target "
                       "regions, or in none"));
}

bool Runtime::isSuitable(const DeviceInfo &device) {
  for (const std::shared_ptr<Object> &object : objects.all())
    if (const char *requirement = unmetRequirement(object->image, device)) {
      unsuitable = concat("'", device.name, "' is not used, because it lacks ", requirement);
      return false;
    }
  return true;
}

void Runtime::removeObject(const image::Registration &registration) {
  std::shared_ptr<Object> object = objects.remove(registration);
  if (!object || !isDiscovered)
    return;
  for (const std::unique_ptr<Device> &each : deviceList) {
    each->lanes().finish();
    each->removeGlobals(*object);
  }
  // This also runs at exit, when a call into the driver is no longer safe.
  for (auto &[key, program] : object->programs)
    std::ignore = program.release();
}

std::vector<std::unique_ptr<Backend>> Runtime::discover() {
  for (const std::shared_ptr<Object> &object : objects.all()) {
    if (object->native == nullptr)
      continue;
    std::vector<std::unique_ptr<Backend>> found =
        native::discoverGpus(*object->native->driver, unsuitable);
    if (found.empty() && environment.policy != OffloadPolicy::Mandatory) {
      unsuitable += "; running on the host's cores";
      found.push_back(native::makeHostCores(environment.threadLimit));
    }
    return found;
  }
  return opencl::discover(environment, totals);
}

Device &Runtime::hostCores() {
  std::call_once(makingHostCores, [&] {
    spareCores = std::make_unique<Device>(
        deviceCount(), native::makeHostCores(environment.threadLimit), environment, totals);
    spareCores->data().share(Sharing::Unified);
    spareCores->backend().open();
  });
  return *spareCores;
}

const std::vector<std::unique_ptr<Device>> &Runtime::devices() {
  std::call_once(discovery, [&] {
    if (environment.policy == OffloadPolicy::Disabled)
      return;
    Stopwatch stopwatch;
    for (std::unique_ptr<Backend> &backend : discover())
      if (backend->info().fullName().find(environment.deviceFilter) != std::string::npos &&
          isSuitable(backend->info()))
        deviceList.push_back(std::make_unique<Device>(static_cast<int>(deviceList.size()),
                                                      std::move(backend), environment, totals));
    if (!unsuitable.empty() && !deviceList.empty())
      warnOnce({}, unsuitable);
    totals.noteStartup("find devices", stopwatch.seconds());
    isDiscovered = true;
  });
  return deviceList;
}

Device *Runtime::device(int64_t number) {
  if (number < 0 || number >= deviceCount())
    return nullptr;
  deviceList[number]->open(objects);
  return deviceList[number].get();
}

std::string Runtime::whyNoDevice(int64_t number) {
  if (deviceCount() > 0)
    return concat("there is no device ", number, "; aclang --list-devices shows the ",
                  deviceCount(), " that there ", deviceCount() == 1 ? "is" : "are");
  if (!unsuitable.empty())
    return unsuitable;
  if (!environment.deviceFilter.empty())
    return concat("no OpenCL device matches ACLANG_DEVICE=", environment.deviceFilter);
  return "no OpenCL device was found";
}

void Runtime::leaveToHost(const Site &site, const std::string &reason) {
  // A driver's log may follow the first line.
  auto with = [&](const char *outcome) {
    return std::string(reason).insert(std::min(reason.find('\n'), reason.size()), outcome);
  };
  if (environment.policy == OffloadPolicy::Mandatory)
    throw Error(with(", and OMP_TARGET_OFFLOAD is mandatory"));
  if (environment.policy == OffloadPolicy::Default)
    warnOnce(site, with("; running on the host"));
}

void Runtime::warnOnce(const Site &site, const std::string &message) {
  std::scoped_lock lock(warningMutex);
  if (warnings.insert(message).second)
    say(concat(site.str(), ": warning: ", message));
}

void Runtime::report() {
  if (totals.printsTable)
    say(totals.table());
  parameters.checkGiven();
  if (!environment.profilePath.empty())
    writeReport("ACLANG_PROFILE", environment.profilePath, totals.json());
  if (!environment.tracePath.empty())
    writeReport("ACLANG_TRACE", environment.tracePath, totals.trace.json());
  if (!environment.savedTuningPath.empty())
    writeReport("ACLANG_SAVE_TUNING", environment.savedTuningPath, parameters.text());
}

} // namespace aclang::oclrt
