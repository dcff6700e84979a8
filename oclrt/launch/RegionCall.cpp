#include "oclrt/launch/RegionCall.h"

#include "oclrt/HostMemory.h"
#include "oclrt/data/Lending.h"
#include "oclrt/data/StrayPointers.h"
#include "oclrt/launch/PlanRunner.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace aclang::oclrt {
namespace {

uintptr_t wordAt(const std::string &bytes, size_t offset) {
  uintptr_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

void setWord(std::string &bytes, size_t offset, uintptr_t word) {
  std::memcpy(&bytes[offset], &word, sizeof word);
}

} // namespace

bool isHeap(const image::Parameter &parameter) {
  return std::string_view(parameter.symbol).substr(0, parameter.symbol.find(' ')) == "__oclrt_heap";
}

void addInnerCaptures(const image::Parameter &parameter, HostRange object,
                      std::vector<Capture> &captures) {
  for (uint64_t offset : parameter.nestedCaptures)
    if (uintptr_t member = object.begin + offset;
        object.contains({member, sizeof(void *)}) &&
        std::ranges::count(captures, member, &Capture::member) == 0)
      captures.push_back({member, pointerAt(member)});
}

RegionCall::RegionCall(Runtime &runtime, Device &device, const RegionRef &region, Lane *lane)
    : runtime(runtime), device(device), region(region), order{region.site(), lane},
      execution{region} {
  execution.usesHostMemory = device.data().sharesMemory();
  values.reserve(region.region().parameters.size());
  if (device.checker() != nullptr)
    hosts.resize(region.region().parameters.size());
}

/// For the parameter that is about to be passed.
void RegionCall::noteHolder(uintptr_t host, bool isMapped) {
  if (isMapped && !hosts.empty())
    hosts[values.size()] = host;
  if (const image::Parameter &parameter = region.region().parameters[values.size()];
      host != 0 && !parameter.pointers.empty())
    holders.emplace_back(&parameter, host);
}

void RegionCall::pass(DevicePointer value, uintptr_t host) {
  const image::Parameter &parameter = nextParameter();
  noteHolder(host);
  values.push_back(value);
  // The host leaves garbage above a narrow value.
  if (!parameter.isInert)
    addToWorkload(value.address << (64 - 8 * parameter.type.bytes));
  if ((parameter.reads || parameter.writes) && value.address != 0)
    canRunUnnoticed &= value.allocation.size > 0;
}

void RegionCall::passLater(std::shared_ptr<const uint64_t> bits) {
  lateValues.emplace_back(values.size(), std::move(bits));
  canRunUnnoticed = false;
  pass({});
}

void RegionCall::passCopy(HostRange host, uintptr_t base, std::string_view name,
                          bool isInitialized) {
  const auto *bytes = std::bit_cast<const char *>(host.begin);
  if (!nextParameter().isInert && isInitialized)
    addToWorkload({bytes, host.size});
  Allocation copy = device.memory().allocateOrSpill(std::max<uint64_t>(host.size, 1));
  privateCopies.push_back({{host.begin, copy.size}, copy});
  execution.temporaries.push_back(copy.address);
  if (isInitialized && host.size > 0) {
    Profile::Transfer transfer =
        runtime.profile().noteTransfer(order.site, name, 0, host.size, true);
    device.backend().initialize(copy.buffer, copy.address, bytes, host.size);
  }
  noteHolder(isInitialized ? base : 0, false);
  values.push_back({privateCopies.back().translate(base), copy});
}

void RegionCall::passGlobals(std::string_view advice) {
  while (values.size() < region.region().parameters.size())
    values.push_back(globalFor(nextParameter(false), advice));
}

DevicePointer RegionCall::globalFor(const image::Parameter &parameter, std::string_view advice) {
  if (isHeap(parameter))
    return device.heap();
  auto address = reinterpret_cast<uintptr_t>(region.object->addressOf(parameter.symbol));
  if (!parameter.type.isPointer)
    return {address};
  std::optional<DevicePointer> found = device.data().find(address);
  // Only a section may be mapped, and not from the start.
  if (!found)
    found = device.data().sectionOf(address);
  if (!found && address != 0 &&
      (region.object->image.needsSharedMemory ||
       ((region.region().isScop || device.info().isNative) && execution.usesHostMemory)))
    found = {address};
  if (!found)
    throw Error(concat("'", parameter.name, "' is not on the device; ", advice));
  noteHolder(address);
  return *found;
}

void RegionCall::translate(std::span<const Capture> captures) {
  device.data().reviewLoans(values, region.region().parameters, [&] {
    return order.lane != nullptr || !captures.empty() || usesStoredPointers(region);
  });
  for (const Capture &capture : captures) {
    DeviceAddress value = targetOf(capture);
    if (const PrivateCopy *closure = privateCopyOf(capture.member))
      device.backend().initialize(closure->allocation.buffer, closure->translate(capture.member),
                                  &value, sizeof value);
    else
      device.data().redirect(capture.member, value, order);
  }
  if (!holders.empty() && !execution.usesHostMemory)
    redirectStrayPointers(captures);
}

void RegionCall::redirectStrayPointers(std::span<const Capture> captures) {
  std::vector<HostRange> copied;
  copied.reserve(privateCopies.size());
  for (const PrivateCopy &copy : privateCopies)
    copied.push_back(copy.host);
  std::vector<uintptr_t> translated;
  translated.reserve(captures.size());
  for (const Capture &capture : captures)
    translated.push_back(capture.member);
  for (const Borrowed &each : borrowed)
    for (size_t at : each.pointers)
      translated.push_back(each.capture.target + at);
  StrayPointers strays(device.data(), device.memory(), std::move(copied), std::move(translated));
  for (auto [parameter, object] : holders)
    strays.search(*parameter, object);

  for (const std::string &problem : strays.problems())
    runtime.warnOnce(order.site,
                     concat("the region at line ", order.site.line, " may follow ", problem));
  canRunUnnoticed &= strays.problems().empty();
  for (uintptr_t slot : strays.toRedirect()) {
    const PrivateCopy *copy = privateCopyOf(slot);
    if (copy == nullptr)
      implied.push_back(
          {.pointer = slot, .target = pointerAt(slot), .isCounted = true, .isImplied = true});
    else if (std::optional<DeviceAddress> value = device.data().expose(pointerAt(slot)))
      device.backend().initialize(copy->allocation.buffer, copy->translate(slot), &*value,
                                  sizeof *value);
  }
  if (!implied.empty())
    device.data().enter({}, implied, order);
}

const RegionCall::PrivateCopy *RegionCall::privateCopyOf(uintptr_t address) const {
  auto found = std::ranges::find_if(
      privateCopies, [&](const PrivateCopy &copy) { return copy.host.contains({address, 1}); });
  return found != privateCopies.end() ? &*found : nullptr;
}

bool RegionCall::isPrivateCopy(size_t argument) const {
  return std::ranges::any_of(privateCopies, [&](const PrivateCopy &copy) {
    return copy.allocation.address == values[argument].allocation.address;
  });
}

DeviceAddress RegionCall::targetOf(const Capture &capture) {
  uintptr_t target = capture.target;
  if (capture.bytes == 0)
    return translateCapturedPointer(target);
  if (std::optional<DevicePointer> mapped = device.data().find(target))
    return translations.emplace_back(target, *mapped).device.address;
  if (execution.usesHostMemory)
    return target;
  if (const PrivateCopy *copy = privateCopyOf(target))
    return copy->translate(target);
  return device.memory().find(target) ? target : borrow(capture);
}

/// Host code does not send a variable that another function's lambda has captured by reference.
DeviceAddress RegionCall::borrow(const Capture &capture) {
  device.lanes().finish();
  std::string bytes(std::bit_cast<const char *>(capture.target), capture.bytes);
  // Its type is not known. If it is a pointer, a closure or a view, it holds mapped addresses.
  constexpr size_t largestView = 256;
  std::vector<size_t> pointers;
  for (size_t at = 0; bytes.size() <= largestView && at + sizeof(void *) <= bytes.size();
       at += sizeof(void *)) {
    DeviceAddress address = translatePointer(wordAt(bytes, at));
    if (address != wordAt(bytes, at))
      pointers.push_back(at);
    setWord(bytes, at, address);
  }
  Allocation copy = device.memory().allocateOrSpill(bytes.size());
  Profile::Transfer transfer =
      runtime.profile().noteTransfer(order.site, capture.name, 0, bytes.size(), true);
  device.backend().initialize(copy.buffer, copy.address, bytes.data(), bytes.size());
  privateCopies.push_back({{capture.target, copy.size}, copy});
  borrowed.push_back({capture, copy, std::move(bytes), std::move(pointers)});
  return copy.address;
}

/// Only what the region changed goes back, so constants are left alone.
void RegionCall::returnBorrowed() {
  for (auto &[capture, copy, sent, pointers] : borrowed) {
    std::string bytes(sent.size(), '\0');
    Profile::Transfer transfer =
        runtime.profile().noteTransfer(order.site, capture.name, 0, bytes.size(), false);
    device.backend().read(copy.buffer, copy.address, bytes.data(), bytes.size());
    for (size_t at : pointers) {
      setWord(bytes, at, translateBack(wordAt(bytes, at)));
      setWord(sent, at, translateBack(wordAt(sent, at)));
    }
    for (size_t i = 0; i < bytes.size(); ++i)
      if (bytes[i] != sent[i])
        std::bit_cast<char *>(capture.target)[i] = bytes[i];
    device.memory().free(copy.address);
  }
}

DeviceAddress RegionCall::translateCapturedPointer(uintptr_t pointer) {
  DeviceAddress address = translatePointer(pointer);
  if (address != pointer || pointer == 0 || execution.usesHostMemory ||
      device.memory().find(pointer))
    return address;
  canRunUnnoticed = false;
  runtime.warnOnce(order.site,
                   concat("a lambda of the region at line ", order.site.line, " has captured a ",
                          "pointer or reference to data that is not on the device; map it"));
  return address;
}

DeviceAddress RegionCall::translatePointer(uintptr_t pointer) {
  std::optional<DevicePointer> mapped = device.data().follow(pointer);
  return mapped ? translations.emplace_back(pointer, *mapped).device.address : pointer;
}

/// A pointer may have moved within its data, or to other data that a lambda has captured.
uintptr_t RegionCall::translateBack(DeviceAddress address) const {
  auto found = std::ranges::find(translations, address,
                                 [](const Translation &each) { return each.device.address; });
  if (found == translations.end())
    found = std::ranges::find_if(translations, [&](const Translation &each) {
      return each.device.allocation.holds(address, 0);
    });
  return found != translations.end() ? found->host + (address - found->device.address) : address;
}

const image::Parameter &RegionCall::nextParameter(bool isPassed) const {
  const std::vector<image::Parameter> &parameters = region.region().parameters;
  if (values.size() >= parameters.size() || parameters[values.size()].symbol.empty() != isPassed)
    throw Error("the host code and the kernels disagree about this region's arguments");
  return parameters[values.size()];
}

void RegionCall::addToWorkload(std::string_view bytes) {
  constexpr size_t worthHashing = 4096;
  canRunUnnoticed &= bytes.size() <= worthHashing;
  if (canRunUnnoticed)
    addToWorkload(std::hash<std::string_view>()(bytes));
}

void RegionCall::addToWorkload(uint64_t value) {
  constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  workload = (std::rotl(workload, 29) ^ value ^ (value >> 32)) * goldenRatio;
}

bool RegionCall::mayReachSpilledData() const {
  return !device.info().reachesHostMemory && device.memory().hasSpilled() &&
         (followsPointers(region) || std::ranges::any_of(values, [](const DevicePointer &value) {
            return value.allocation.buffer.isOnHost;
          }));
}

std::optional<std::string> RegionCall::run() {
  try {
    if (!obstacle.empty())
      throw CannotRun(obstacle);
    if (mayReachSpilledData())
      throw CannotRun(concat("'", device.info().name, "' has no room for its data"));
    // What is borrowed goes back into variables that may not outlive the construct.
    if (order.lane != nullptr && borrowed.empty())
      runInLane();
    else
      runNow();
    hasRun = true;
    return std::nullopt;
  } catch (const CannotRun &failure) {
    std::string reason = concat("the region at line ", order.site.line,
                                " cannot run on the device: ", failure.what());
    runtime.leaveToHost(order.site, reason);
    device.lanes().finish();
    return reason;
  }
}

void RegionCall::runNow() {
  device.lanes().finish();
  for (const auto &[position, bits] : lateValues)
    values[position].address = *bits;
  addToWorkload(reinterpret_cast<uintptr_t>(&region.region()));
  std::optional<check::Lock> lock;
  if (check::Checker *checker = device.checker()) {
    lock.emplace();
    canRunUnnoticed = false;
    checker->prepareRun(region, device.planFor(region), values, usesStoredPointers(region));
  }
  if (canRunUnnoticed && region.region().isQuiet && !execution.usesHostMemory &&
      !runtime.settings().alwaysWaits)
    execution.workload = workload;
  runPlan(runtime, device, device.backend(), execution, values);
  device.backlog().end(std::move(execution));
}

void RegionCall::runInLane() {
  device.checkRunnable(region);
  device.lanes().launch(order, [&runtime = runtime, &device = device, run = std::move(execution),
                                arguments = std::move(values),
                                late = std::move(lateValues)](Backend &queue) mutable {
    for (const auto &[position, bits] : late)
      arguments[position].address = *bits;
    try {
      runPlan(runtime, device, queue, run, arguments);
    } catch (const CannotRun &failure) {
      throw Error(concat("this region cannot run on the device, and the host cannot stand in "
                         "because it is asynchronous: ",
                         failure.what()));
    }
    return std::move(run);
  });
}

void RegionCall::end() {
  if (!hasRun)
    for (DeviceAddress temporary : execution.temporaries)
      device.memory().free(temporary);
  returnBorrowed();
  if (!implied.empty())
    device.data().exit({}, implied, order);
}

} // namespace aclang::oclrt
