#include "oclrt/openacc/Devices.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace aclang::oclrt::openacc {
namespace {

/// By acc_device_t.
constexpr std::array<std::string_view, 7> typeNames = {"none",   "default", "host",  "not_host",
                                                       "opencl", "nvidia",  "radeon"};
constexpr auto choosableNames = std::span(typeNames).subspan<1>();

/// The type is `host`, `opencl` or a vendor's.
struct Choice {
  acc_device_t type = acc_device_opencl;
  int number = 0;
};

struct ThreadState {
  Choice choice;
  bool hasChosen = false;
  Device *device = nullptr;
};

thread_local ThreadState thisThread;

bool isOfType(const DeviceInfo &info, acc_device_t type) {
  auto isFrom = [&](std::string_view vendor) {
    return !info.isCpu && info.vendor.starts_with(vendor);
  };
  if (type == acc_device_nvidia)
    return isFrom("NVIDIA");
  if (type == acc_device_radeon)
    return isFrom("AMD") || isFrom("Advanced Micro Devices");
  return type == acc_device_opencl;
}

std::vector<Device *> devicesOf(Runtime &runtime, acc_device_t type) {
  std::vector<Device *> found;
  if (type != acc_device_host)
    for (const std::unique_ptr<Device> &device : runtime.devices())
      if (isOfType(device->info(), type))
        found.push_back(device.get());
  return found;
}

/// Programs name the vendor that they were written for, and still mean "the accelerator".
acc_device_t availableType(Runtime &runtime, acc_device_t type) {
  return type != acc_device_host && devicesOf(runtime, type).empty() ? acc_device_opencl : type;
}

acc_device_t substitute(Runtime &runtime, acc_device_t type, const Site &site) {
  acc_device_t available = availableType(runtime, type);
  if (available != type && runtime.deviceCount() > 0)
    runtime.warnOnce(
        site, concat("there is no '", typeNames[type], "' device, so the OpenCL devices stand in"));
  return available;
}

/// With no device at all, any number leads to the host, which each construct then reports.
void checkNumber(Runtime &runtime, Choice choice, std::string_view asked) {
  int count = choice.type == acc_device_host ? 1 : std::ssize(devicesOf(runtime, choice.type));
  if (choice.number >= 0 && (choice.number < count || count == 0))
    return;
  std::string valid = "0";
  for (int number = 1; number < count; ++number)
    valid += concat(", ", number);
  throw Error(concat(asked, " is not a device of type '", typeNames[choice.type],
                     "'; the valid values are: ", valid));
}

void checkNumber(Runtime &runtime, Choice choice) {
  checkNumber(runtime, choice, concat("number ", choice.number));
}

Choice readEnvironment(Runtime &runtime) {
  Choice choice;
  auto type =
      static_cast<acc_device_t>(findChoice("ACC_DEVICE_TYPE", choosableNames).value_or(0) + 1);
  if (type != acc_device_default && type != acc_device_not_host)
    choice.type = substitute(runtime, type, {});
  const char *variable = std::getenv("ACC_DEVICE_NUM");
  std::string_view given = variable != nullptr ? variable : "";
  std::string_view digits = given.substr(0, given.find_last_not_of(" \t") + 1);
  if (digits.empty()) {
    std::vector<Device *> all = devicesOf(runtime, choice.type);
    choice.number = Runtime::choiceOfThisRank({all.begin(), all.end()});
    return choice;
  }
  digits.remove_prefix(digits.find_first_not_of(" \t"));
  auto [end, error] = std::from_chars(digits.begin(), digits.end(), choice.number);
  if (end != digits.end() || error != std::errc())
    choice.number = -1;
  checkNumber(runtime, choice, concat("ACC_DEVICE_NUM=", given));
  return choice;
}

Choice defaultChoice(Runtime &runtime) {
  static const Choice choice = readEnvironment(runtime);
  return choice;
}

Choice currentChoice(Runtime &runtime) {
  return thisThread.hasChosen ? thisThread.choice : defaultChoice(runtime);
}

acc_device_t resolve(Runtime &runtime, acc_device_t type) {
  switch (type) {
  case acc_device_default:
    return defaultChoice(runtime).type;
  case acc_device_none:
  case acc_device_current:
    return currentChoice(runtime).type;
  case acc_device_not_host:
    return acc_device_opencl;
  case acc_device_host:
  case acc_device_opencl:
  case acc_device_nvidia:
  case acc_device_radeon:
    return type;
  }
  throw Error(concat(static_cast<int>(type), " is not a value of acc_device_t"));
}

/// The host has one device, so choosing it leaves the number for the way back.
int numberAfterChoosing(Runtime &runtime, acc_device_t type) {
  Choice current = currentChoice(runtime);
  if (type == current.type || type == acc_device_host)
    return current.number;
  std::vector<Device *> all = devicesOf(runtime, type);
  if (current.type == acc_device_host)
    return current.number < std::ssize(all) ? current.number : 0;
  auto same = std::ranges::find(all, findDevice(runtime, current.type, current.number));
  return same != all.end() ? static_cast<int>(same - all.begin()) : 0;
}

Device *open(Runtime &runtime, Device *device) {
  return device != nullptr ? runtime.device(device->number()) : nullptr;
}

} // namespace

acc_device_t deviceTypeNamed(std::string_view name) {
  if (constexpr std::string_view prefix = "acc_device_"; name.starts_with(prefix))
    name.remove_prefix(prefix.size());
  if (name == "*")
    return acc_device_current;
  // NVIDIA's name for the host's cores.
  if (name == "multicore")
    return acc_device_host;
  if (auto found = std::ranges::find(choosableNames, name); found != choosableNames.end())
    return static_cast<acc_device_t>(found - choosableNames.begin() + 1);
  std::string valid;
  for (std::string_view each : choosableNames)
    valid += concat(valid.empty() ? "" : ", ", each);
  throw Error(
      concat("the device type '", name, "' is not understood; the valid values are: ", valid));
}

Device *currentDevice(Runtime &runtime) {
  if (thisThread.device == nullptr) {
    Choice choice = currentChoice(runtime);
    thisThread.device = open(runtime, findDevice(runtime, choice.type, choice.number));
  }
  return thisThread.device;
}

bool wantsHost(Runtime &runtime) { return currentChoice(runtime).type == acc_device_host; }

acc_device_t currentType(Runtime &runtime) {
  return wantsHost(runtime) || runtime.deviceCount() == 0 ? acc_device_host
                                                          : currentChoice(runtime).type;
}

int currentNumber(Runtime &runtime, acc_device_t type) {
  type = availableType(runtime, resolve(runtime, type));
  if (type == acc_device_host)
    return 0;
  return runtime.deviceCount() > 0 ? numberAfterChoosing(runtime, type) : -1;
}

void chooseDevice(Runtime &runtime, acc_device_t type, std::optional<int> number,
                  const Site &site) {
  Choice choice{substitute(runtime, resolve(runtime, type), site)};
  choice.number = numberAfterChoosing(runtime, choice.type);
  if (number && *number < 0)
    number = choice.type == defaultChoice(runtime).type ? defaultChoice(runtime).number : 0;
  if (number)
    checkNumber(runtime, {choice.type, *number});
  if (number && choice.type != acc_device_host)
    choice.number = *number;
  thisThread = {choice, true};
}

int countDevices(Runtime &runtime, acc_device_t type) {
  if (type == acc_device_none)
    return 0;
  acc_device_t wanted = resolve(runtime, type);
  bool isWhatRuns = type == acc_device_default || type == acc_device_current;
  if (wanted == acc_device_host || (isWhatRuns && runtime.deviceCount() == 0))
    return 1;
  return static_cast<int>(devicesOf(runtime, wanted).size());
}

Device *findDevice(Runtime &runtime, acc_device_t type, int number) {
  std::vector<Device *> all = devicesOf(runtime, resolve(runtime, type));
  return number >= 0 && number < std::ssize(all) ? all[number] : nullptr;
}

Device *deviceNumbered(Runtime &runtime, int number) {
  acc_device_t type = currentChoice(runtime).type;
  checkNumber(runtime, {type, number});
  return open(runtime, findDevice(runtime, type, number));
}

void initialize(Runtime &runtime, acc_device_t type, std::optional<int> number, const Site &site) {
  chooseDevice(runtime, type, number, site);
  currentDevice(runtime);
}

void shutDown(Runtime &runtime, acc_device_t type, std::optional<int> number) {
  type = availableType(runtime, resolve(runtime, type));
  if (number)
    checkNumber(runtime, {type, *number});
  for (Device *device : devicesOf(runtime, type))
    if (!number || device == findDevice(runtime, type, *number)) {
      device->lanes().finish();
      device->data().shutDown();
    }
}

} // namespace aclang::oclrt::openacc
