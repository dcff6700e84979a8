#include "oclrt/Device.h"

#include "image/WholeProgram.h"
#include "oclrt/Prebuild.h"
#include "oclrt/native/NativeBackend.h"

#include <algorithm>

namespace aclang::oclrt {
namespace {

std::string_view nameOf(image::Format format) {
  return image::formatNames[static_cast<size_t>(format)];
}

HostRange rangeOf(const image::GlobalEntry &global) {
  return {reinterpret_cast<uintptr_t>(global.address), global.residentBytes};
}

} // namespace

Device::Device(int number, std::unique_ptr<Backend> backend, const Settings &settings,
               Profile &profile)
    : deviceNumber(number), driver(std::move(backend)), settings(settings), profile(profile),
      description(driver->info()), deviceMemory(*driver),
      asynchronous(*driver, deviceMemory, profile),
      dataEnvironment(asynchronous, deviceMemory, profile),
      unfinished(*driver, deviceMemory, profile) {
  if (description.l1Bytes <= 0 || description.l2Bytes <= 0) {
    description.l1Bytes = description.target->l1Bytes;
    description.l2Bytes = description.target->l2Bytes;
  }
  description.vectorBytes = settings.vectorBytes.value_or(description.vectorBytes);
  if (settings.prefersSharedMemory && description.reachesHostMemory)
    dataEnvironment.share(Sharing::Aliased);
}

void Device::open(const Registry &registry) {
  std::call_once(opening, [&] {
    Stopwatch stopwatch;
    objects = &registry;
    driver->open();
    isOpen = true;
    addGlobals(registry.all());
    profile.noteDevice(description.fullName(), description.target->name);
    profile.noteStartup("open the device", stopwatch.seconds());
    if (profile.isVerbose)
      say(concat("aclang: device ", deviceNumber, " is ", description.fullName()));
  });
}

void Device::addGlobals(const std::vector<std::shared_ptr<Object>> &objects) {
  for (const std::shared_ptr<Object> &object : objects)
    if (object->image.needsSharedMemory && description.reachesHostMemory)
      dataEnvironment.share(Sharing::Unified);
  if (!isOpen)
    return;
  for (const std::shared_ptr<Object> &object : objects)
    if (object->image.checks != image::checks::Mode::Off)
      std::call_once(makingChecker, [&] {
        asynchronous.makeSynchronous();
        checks = &check::Checker::make(*driver, deviceMemory, settings.checks);
        dataEnvironment.setObserver(*checks);
      });
  for (const std::shared_ptr<Object> &object : objects)
    for (const auto &[entry, initialValue] : object->residents)
      dataEnvironment.makeResident(rangeOf(*entry), entry->symbol, initialValue);
  for (const std::shared_ptr<Object> &object : objects)
    for (const auto &[entry, initialValue] : object->residents)
      dataEnvironment.attachInitialPointers(rangeOf(*entry).begin, initialValue);
}

void Device::removeGlobals(const Object &object) {
  for (const Object::Resident &resident : object.residents)
    dataEnvironment.forget(rangeOf(*resident.entry).begin);
}

DeviceAddress Device::handOut(DeviceAddress address) {
  driver->settle();
  if (check::Checker *watcher = checks)
    watcher->stopWatching(address);
  return address;
}

DevicePointer Device::heap() {
  std::call_once(makingHeap, [&] {
    // Pages that a CPU never touches cost nothing.
    std::array<uint64_t, 128> header = {
        settings.heapBytes.value_or(uint64_t{description.isCpu ? 256U : 64U} << 20)};
    try {
      heapMemory = deviceMemory.allocate(header[0]);
    } catch (const Error &error) {
      throw Error(concat("cannot make the heap: ", error.what(), "; lower ACLANG_HEAP_BYTES"));
    }
    driver->initialize(heapMemory.buffer, heapMemory.address, header.data(), sizeof header);
  });
  return {heapMemory.address, heapMemory};
}

const image::Plan &Device::planFor(const RegionRef &region) const {
  const targets::Target &target = *description.target;
  if (description.isNative != (region.object->native != nullptr))
    throw CannotRun("only some of the program's files come from --emit=cuda; translate them all");
  const image::Plan *plan = nearestPlan(region.region(), target);
  if (settings.deviceClass != nullptr && (plan == nullptr || plan->deviceClass != target.name))
    throw Error(concat("ACLANG_DEVICE_CLASS=", target.name, ", but the program has no kernels of ",
                       "that class; compile it with --offload-arch=", target.name));
  if (plan == nullptr)
    throw CannotRun("the program has no kernels of a class that this runtime knows");
  if (const char *feature = unmetRequirement(region.object->image, *plan, description))
    throw CannotRun(concat("it needs ", feature, ", which '", description.name, "' lacks"));
  return *plan;
}

void Device::checkRunnable(const RegionRef &region) const {
  const image::Image &image = region.object->image;
  for (const image::Step &step : planFor(region).steps)
    if (step.action == image::Action::Launch && settings.binaryPath.empty() &&
        !description.isNative)
      formatFor(image.programs[image.kernels[step.target].program]);
}

image::Format Device::formatFor(const image::Program &program) const {
  auto isCarried = [&](image::Format format) {
    bool lacksFences = format == image::Format::Spir && program.needsFences && !description.isCpu;
    return !program.code[static_cast<size_t>(format)].empty() && !lacksFences;
  };
  if (!settings.format) {
    auto found = std::ranges::find_if(description.formats, isCarried);
    if (description.formats.empty())
      throw CannotRun(concat("'", description.name,
                             "' has no compiler; build the file that aclang ",
                             "--export-kernels writes, and name the result in ACLANG_BINARY"));
    if (found == description.formats.end())
      throw CannotRun(concat("'", description.name, "' takes none of the kernel formats that the ",
                             "program carries; see --kernel-formats and aclang --list-devices"));
    return *found;
  }
  std::string asked = concat("ACLANG_KERNEL_FORMAT=", nameOf(*settings.format), ", but ");
  if (!isCarried(*settings.format))
    throw Error(asked + "the program was compiled without that format; see --kernel-formats");
  if (std::ranges::find(description.formats, *settings.format) == description.formats.end())
    throw Error(concat(asked, "'", description.name, "' does not take that format"));
  return *settings.format;
}

void Device::prebuildFamilyOf(const image::Program &first, image::Format format) {
  std::scoped_lock lock(familyMutex);
  if (!settings.prebuilds || !description.isCpu || description.computeUnits < 2 ||
      settings.cacheDirectory.empty() || first.family.empty() ||
      !prebuiltFamilies.insert(first.family).second)
    return;
  std::vector<std::shared_ptr<Object>> all = objects->all();
  PrebuildRequest request{description.fullName(), format};
  size_t kernels = 0;
  for (const std::shared_ptr<Object> &object : all)
    for (const image::Program &program : object->image.programs)
      if (&program != &first && program.family == first.family) {
        request.programs.push_back(program.code[static_cast<size_t>(format)]);
        kernels +=
            std::ranges::count(object->image.kernels, &program - object->image.programs.data(),
                               &image::Kernel::program);
      }
  // Programs tend to run their regions in order, so the other process starts from the end.
  std::ranges::reverse(request.programs);
  constexpr size_t worthAProcess = 8;
  if (kernels >= worthAProcess && startPrebuilding(request) && profile.isVerbose)
    say(concat("aclang: building ", kernels, " more kernels in the background"));
}

LoadedProgram &Device::program(Object &object, uint64_t number) {
  std::scoped_lock lock(object.buildMutex);
  std::unique_ptr<LoadedProgram> &loaded = object.programs[{deviceNumber, number}];
  if (!loaded && description.isNative) {
    loaded = std::make_unique<native::NativeProgram>(object.image, *object.native);
    profile.noteFormat("native");
  } else if (!loaded && !settings.binaryPath.empty()) {
    Stopwatch stopwatch;
    loaded =
        driver->loadBinary(settings.binaryPath, image::suffixOf(object.image.programs[number]));
    profile.noteFormat("binary");
    profile.noteStartup("load kernels", stopwatch.seconds());
  } else if (!loaded) {
    Stopwatch stopwatch;
    const image::Program &program = object.image.programs[number];
    image::Format format = formatFor(program);
    try {
      loaded = driver->load(program.code[static_cast<size_t>(format)], format);
    } catch (const CannotRun &failure) {
      if (settings.format)
        throw Error(failure.what());
      throw;
    }
    // A load that took this long was a first build, and more of those are likely to follow.
    constexpr double slowLoad = 0.1;
    if (stopwatch.seconds() > slowLoad)
      prebuildFamilyOf(program, format);
    profile.noteFormat(nameOf(format));
    profile.noteStartup("load kernels", stopwatch.seconds());
  }
  return *loaded;
}

} // namespace aclang::oclrt
