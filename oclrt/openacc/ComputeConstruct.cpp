#include "oclrt/openacc/ComputeConstruct.h"

#include "oclrt/check/Comparison.h"
#include "oclrt/openacc/Operands.h"
#include "oclrt/openacc/Queues.h"

#include <bit>
#include <cstring>

namespace aclang::oclrt::openacc {
namespace {

/// Lets the host's inline version of a region work on the device's data.
class HostStandIn final : public Scope {
public:
  HostStandIn(Device &device, Clauses clauses, std::vector<uintptr_t> used, const Site &start)
      : device(device), clauses(std::move(clauses)),
        ranges(device.data().reachableFrom(std::move(used))) {
    site = start;
    for (HostRange range : ranges)
      device.handOut(device.data().find(range.begin).value_or(DevicePointer{}).address);
    exchange();
  }

  void end() override {
    exchange();
    clauses.exit(device.data(), {site});
  }

private:
  void exchange() {
    for (HostRange range : ranges)
      device.data().exchange(range);
  }

  /// Two threads that exchanged the same data would undo each other's work.
  static inline std::recursive_mutex mutex;
  std::scoped_lock<std::recursive_mutex> lock{mutex};
  Device &device;
  Clauses clauses;
  std::vector<HostRange> ranges;
};

/// Lets that version run after the device has, for a comparison.
class HostRepeat final : public Scope {
public:
  HostRepeat(Device &device, Clauses clauses, std::unique_ptr<check::Comparison> started,
             const Site &start)
      : device(device), clauses(std::move(clauses)), comparison(std::move(started)) {
    site = start;
    comparison->prepareHost();
  }

  void end() override {
    comparison->finish();
    clauses.exit(device.data(), {site});
  }

private:
  Device &device;
  Clauses clauses;
  std::unique_ptr<check::Comparison> comparison;
};

/// An address in each piece of host data that the region may use.
std::vector<uintptr_t> dataUsed(const RegionRef &region, const Records &records,
                                const Clauses &clauses) {
  std::vector<uintptr_t> used;
  used.reserve(clauses.items.size());
  for (const DataItem &item : clauses.items)
    used.push_back(item.range.begin);
  for (const Capture &capture : records.captures)
    used.push_back(capture.target);
  for (const image::Parameter &parameter : region.region().parameters)
    if (!parameter.symbol.empty() && parameter.type.isPointer)
      used.push_back(addressOf(region.object->addressOf(parameter.symbol)));
  for (const Section &section : records.operands)
    if (section.tag == Tag::CurrentValue)
      used.push_back(section.origin);
  return used;
}

void prepareForDevicePointers(Device &device, const Records &records, const std::string &reason) {
  for (const Section &section : records.operands) {
    if (!device.info().reachesHostMemory && device.memory().find(section.object))
      throw Error(concat(reason, "; '", section.name,
                         "' is a device pointer, so the host cannot stand in"));
    device.handOut(section.object);
  }
}

/// The host's variables must hold the device's data. Returns false if these kernels cannot run
/// either.
bool runOnHostCores(Runtime &runtime, const RegionRef &region, const Records &records) {
  RegionCall call(runtime, runtime.hostCores(), region);
  for (const Section &section : records.operands) {
    uint64_t bits = section.object;
    if (section.tag == Tag::Value || section.tag == Tag::CurrentValue)
      std::memcpy(&bits, std::bit_cast<const void *>(section.origin), section.bytes);
    if (section.tag == Tag::Copied)
      call.passCopy(coverOf(section), section.object, section.name, true);
    else
      call.pass({bits});
  }
  call.passGlobals("");
  bool hasRun = !call.run();
  call.end();
  return hasRun;
}

} // namespace

std::unique_ptr<Scope> runComputeConstruct(Runtime &runtime, Device &device, Records &records,
                                           const Site &site) {
  RegionRef region = runtime.registry().find(records.region);
  if (!region.object)
    throw Error("this region has no kernels; compile its file with aclang -fopenacc");
  Order order{site, laneFor(device, records.async)};
  // Another thread's queue must not find data present that this one has yet to send.
  static std::mutex queueing;
  std::unique_lock lock(queueing, std::defer_lock);
  if (order.lane != nullptr)
    lock.lock();

  for (size_t i = 0; i < std::min(records.operands.size(), region.region().parameters.size()); ++i)
    if (const Section &section = records.operands[i];
        section.tag == Tag::Mapped || section.tag == Tag::Copied)
      addInnerCaptures(region.region().parameters[i], coverOf(section), records.captures);
  Clauses clauses(runtime, device, Directive::Compute, records, site);
  Operands operands(runtime, device, region, records, clauses, order);
  RegionCall call(runtime, device, region, order.lane);
  std::optional<std::string> obstacle = operands.findObstacle();
  if (obstacle)
    call.forbid(*obstacle);
  operands.passTo(call, clauses.enter(device.data(), order));
  call.passGlobals("name it in a data clause, or in 'declare' in the file that defines it");
  call.translate(records.captures);
  std::unique_ptr<check::Comparison> comparison;
  if (check::Comparison::isWanted(runtime, region))
    comparison =
        check::Comparison::start(runtime, device, region, call, dataUsed(region, records, clauses));
  std::optional<std::string> failure = call.run();
  call.end();
  if (!failure && comparison)
    return std::make_unique<HostRepeat>(device, std::move(clauses), std::move(comparison), site);
  if (!failure) {
    if (device.info().isNative && device.info().isCpu)
      runtime.profile().noteFallback(site);
    clauses.exit(device.data(), order);
    return nullptr;
  }
  prepareForDevicePointers(device, records, *failure);
  std::vector<uintptr_t> used = dataUsed(region, records, clauses);
  for (const Attachment &attachment : call.impliedAttachments())
    used.push_back(attachment.target);
  runtime.profile().noteFallback(site);
  auto standIn = std::make_unique<HostStandIn>(device, std::move(clauses), std::move(used), site);
  if (obstacle || region.object->native == nullptr || !runOnHostCores(runtime, region, records))
    return standIn;
  standIn->end();
  return nullptr;
}

} // namespace aclang::oclrt::openacc
