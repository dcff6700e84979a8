#pragma once

#include "oclrt/Runtime.h"
#include "oclrt/include/openacc.h"

/// Device types, and each host thread's current device. Devices are numbered within their type.
namespace aclang::oclrt::openacc {

/// Throws Error, listing the valid names, for any other.
acc_device_t deviceTypeNamed(std::string_view name);

/// Opened. Null if the host does the work.
Device *currentDevice(Runtime &runtime);
/// Whether the program has asked for that.
bool wantsHost(Runtime &runtime);
acc_device_t currentType(Runtime &runtime);
/// The number of the device that this thread would use after choosing the type, or -1.
int currentNumber(Runtime &runtime, acc_device_t type);
/// Without a number, the thread keeps its own. A negative one stands for the default.
void chooseDevice(Runtime &runtime, acc_device_t type, std::optional<int> number, const Site &site);

int countDevices(Runtime &runtime, acc_device_t type);
/// Unopened. Null for the host, and if there is no such device.
Device *findDevice(Runtime &runtime, acc_device_t type, int number);
/// One of the current type, opened. Null for the host. Throws Error if there is none.
Device *deviceNumbered(Runtime &runtime, int number);

/// Without a number, this opens the current device of the type, and `shutDown` takes them all.
void initialize(Runtime &runtime, acc_device_t type, std::optional<int> number, const Site &site);
void shutDown(Runtime &runtime, acc_device_t type, std::optional<int> number);

} // namespace aclang::oclrt::openacc
