#include "oclrt/openacc/DataConstructs.h"

#include "oclrt/data/Lending.h"
#include "oclrt/openacc/Queues.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace aclang::oclrt::openacc {
namespace {

class DataScope final : public Scope {
public:
  DataScope(Runtime &runtime, Device &device, const Records &records, const Site &start)
      : device(device), clauses(runtime, device, Directive::Data, records, start),
        async(queueOf(records.async).value_or(acc_async_sync)) {
    site = start;
    if (isHandsOff)
      markLendableForConstruct(clauses.items, device);
    clauses.enter(device.data(), {site, laneFor(device, async)});
    std::scoped_lock lock(mutex);
    outer = std::exchange(latest, this);
  }

  void end() override {
    {
      std::scoped_lock lock(mutex);
      DataScope **link = &latest;
      while (*link != this)
        link = &(*link)->outer;
      *link = outer;
    }
    clauses.exit(device.data(), {site, laneFor(device, async)});
  }

  /// A construct of another thread counts too, because it may enclose a parallel region. But
  /// threads that each map a part of one array must each get their own.
  static std::optional<HostRange> find(const Device &device, uintptr_t object) {
    std::scoped_lock lock(mutex);
    std::optional<HostRange> ofOtherThread;
    for (const DataScope *scope = latest; scope != nullptr; scope = scope->outer) {
      auto found = std::ranges::find(scope->clauses.named, object, &Named::object);
      if (&scope->device != &device || found == scope->clauses.named.end())
        continue;
      if (scope->thread == std::this_thread::get_id())
        return found->range;
      ofOtherThread = found->range;
    }
    return ofOtherThread;
  }

private:
  /// The open scopes of all threads form one list.
  static inline std::mutex mutex;
  static inline DataScope *latest = nullptr;
  DataScope *outer = nullptr;
  std::thread::id thread = std::this_thread::get_id();

  Device &device;
  Clauses clauses;
  int async;
};

} // namespace

std::unique_ptr<Scope> beginDataConstruct(Runtime &runtime, Device &device, const Records &records,
                                          const Site &site) {
  return std::make_unique<DataScope>(runtime, device, records, site);
}

std::optional<HostRange> enclosingSectionOf(const Device &device, uintptr_t object) {
  return DataScope::find(device, object);
}

void moveData(Runtime &runtime, Device &device, Directive directive, const Records &records,
              const Site &site) {
  Clauses clauses(runtime, device, directive, records, site);
  Order order{site, laneFor(device, records.async)};
  if (directive == Directive::EnterData)
    clauses.enter(device.data(), order);
  else if (directive == Directive::ExitData)
    clauses.exit(device.data(), order);
  else
    device.data().update(clauses.items, order);
}

uintptr_t deviceAddressOf(Device &device, const Section &section, bool ifPresent) {
  uintptr_t address = section.origin;
  std::optional<HostRange> named = enclosingSectionOf(device, address);
  if (std::optional<DevicePointer> first = named ? device.data().find(named->begin) : std::nullopt)
    return first->address + (address - named->begin);
  if (address != 0 && device.data().presenceOf({address, 0}))
    return device.data().follow(address).value_or(DevicePointer{address}).address;
  if (ifPresent || address == 0 || named || device.memory().find(address))
    return address;
  throw Error(concat("'", section.name, "' is in use_device, but is not on the device; ",
                     "map it first, or add if_present"));
}

} // namespace aclang::oclrt::openacc
