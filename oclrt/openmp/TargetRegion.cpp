#include "oclrt/openmp/TargetRegion.h"

#include "oclrt/HostFallback.h"
#include "oclrt/PlanRunner.h"

#include <algorithm>

namespace aclang::oclrt::openmp {
namespace {

class TargetRegion {
public:
  TargetRegion(Runtime &runtime, Device &device, const RegionRef &region)
      : runtime(runtime), device(device), region(region), site(region.site()) {}

  void run(const MapArrays &arrays, size_t count) {
    MapList list(arrays, count);
    auto parameter = region.region().parameters.begin();
    for (size_t i = 0; i < count && parameter != region.region().parameters.end(); ++i)
      if ((arrays.flags[i] & KernelArgument) != 0) {
        if (std::optional<size_t> item = list.itemOfEntry[i])
          mapHolderOfPointers(*parameter, list.items[*item].base, list);
        ++parameter;
      }
    auto bases = device.data().enter(list.items, list.attachments, site);
    for (size_t i = 0; i < count; ++i)
      if ((arrays.flags[i] & KernelArgument) != 0)
        addArgument(arrays[i], list.itemOfEntry[i] ? bases[*list.itemOfEntry[i]] : std::nullopt);
    while (arguments.size() < region.region().parameters.size())
      addGlobal();
    for (const MapEntry &capture : list.captures)
      translateCapture(capture);

    execute();

    for (const PrivateCopy &copy : privateCopies)
      device.memory().free(copy.allocation.address);
    // What matched nothing on entry holds no count, whatever other threads have mapped since.
    std::vector<DataItem> held;
    for (size_t i = 0; i < list.items.size(); ++i)
      if (bases[i])
        held.push_back(list.items[i]);
    device.data().exit(held, site);
  }

private:
  struct PrivateCopy {
    HostRange host;
    Allocation allocation;

    DeviceAddress translate(uintptr_t address) const {
      return allocation.address + (address - host.begin);
    }
  };

  const PrivateCopy *privateCopyOf(uintptr_t address) const {
    auto found = std::ranges::find_if(
        privateCopies, [&](const PrivateCopy &copy) { return copy.host.contains({address, 1}); });
    return found != privateCopies.end() ? &*found : nullptr;
  }

  /// Points a closure's pointer or reference at the device's copy of its target.
  void translateCapture(const MapEntry &capture) {
    auto member = reinterpret_cast<uintptr_t>(capture.base);
    DeviceAddress value = targetOf(capture);
    if (const PrivateCopy *closure = privateCopyOf(member))
      device.backend().write(closure->allocation.buffer, closure->translate(member), &value,
                             sizeof value);
    else
      device.data().redirect(member, value);
  }

  DeviceAddress targetOf(const MapEntry &capture) {
    auto target = reinterpret_cast<uintptr_t>(capture.begin);
    if (capture.size == 0)
      return translatePointer(target);
    if (std::optional<DevicePointer> mapped = device.data().find(target))
      return mapped->address;
    if (const PrivateCopy *copy = privateCopyOf(target))
      return copy->translate(target);
    if (capture.size != sizeof(void *) || device.memory().find(target))
      return translatePointer(target);
    // Clang sends every variable that is captured by reference, except a pointer.
    DeviceAddress pointer = translatePointer(*static_cast<const uintptr_t *>(capture.begin));
    DevicePointer copy = privateCopy({.begin = capture.begin, .size = capture.size});
    device.backend().write(copy.allocation.buffer, copy.address, &pointer, sizeof pointer);
    return copy.address;
  }

  DeviceAddress translatePointer(uintptr_t pointer) {
    return device.data().follow(pointer).value_or(DevicePointer{pointer}).address;
  }

  /// `map(s->data[0:n])` maps the array but not the member that points to it, which the kernel
  /// must read. This sends the struct too.
  void mapHolderOfPointers(const image::Parameter &parameter, uintptr_t base, MapList &list) {
    HostRange holder{base, parameter.holderBytes};
    if (holder.size == 0 || base == 0)
      return;
    std::vector<uintptr_t> pointers = device.data().waitingPointersIn(holder);
    for (const Attachment &attachment : list.attachments)
      pointers.push_back(attachment.pointer);
    bool isNeeded = std::ranges::any_of(pointers, [&](uintptr_t pointer) {
      HostRange member{pointer, sizeof(void *)};
      return holder.contains(member) && !device.data().overlaps(member) &&
             std::ranges::none_of(
                 list.items, [&](const DataItem &item) { return item.range.contains(member); });
    });
    if (isNeeded && device.data().overlaps(holder))
      throw Error(concat("part of '", parameter.name,
                         "' is on the device, but not a pointer member whose data is; "
                         "map the whole struct, or that member too"));
    if (isNeeded)
      list.items.push_back({.range = holder, .base = base, .name = parameter.name, .copyIn = true});
  }

  const image::Parameter &nextParameter(bool isPassed) const {
    const std::vector<image::Parameter> &parameters = region.region().parameters;
    if (arguments.size() >= parameters.size() ||
        parameters[arguments.size()].symbol.empty() != isPassed)
      throw Error("the host code and the kernels disagree about this region's arguments");
    return parameters[arguments.size()];
  }

  void addArgument(const MapEntry &entry, const std::optional<DevicePointer> &mapped) {
    const image::Parameter &parameter = nextParameter(true);
    if (mapped)
      return arguments.push_back(*mapped);
    if ((entry.flags & Private) != 0)
      return arguments.push_back(privateCopy(entry));

    DevicePointer value{reinterpret_cast<uintptr_t>(entry.base)};
    if (parameter.type.isPointer)
      value.allocation = device.memory().find(value.address).value_or(Allocation{});
    // The region may never follow it, so this cannot be an error.
    if ((parameter.reads || parameter.writes) && value.address != 0 && value.allocation.size == 0 &&
        (entry.flags & (Implicit | Literal)) != 0)
      runtime.warnOnce(site, concat("the region at line ", site.line, " uses '", parameter.name,
                                    "', but what it points to is not on the device; add map(",
                                    parameter.name, "[0:length])"));
    arguments.push_back(value);
  }

  DevicePointer privateCopy(const MapEntry &entry) {
    Allocation copy = device.memory().allocate(std::max<int64_t>(entry.size, 1));
    privateCopies.push_back({{reinterpret_cast<uintptr_t>(entry.begin), copy.size}, copy});
    if ((entry.flags & To) != 0 && entry.size > 0) {
      runtime.profile().noteTransfer(site, fieldOf(entry.name, 0), entry.size, true);
      device.backend().write(copy.buffer, copy.address, entry.begin, entry.size);
    }
    return {copy.address, copy};
  }

  void addGlobal() {
    const image::Parameter &parameter = nextParameter(false);
    auto address = reinterpret_cast<uintptr_t>(region.object->addressOf(parameter.symbol));
    if (!parameter.type.isPointer)
      return arguments.push_back({address});
    std::optional<DevicePointer> found = device.data().find(address);
    if (!found)
      throw Error(concat("'", parameter.name,
                         "' is not on the device; map it, or compile the file "
                         "that defines it with 'declare target' and -fopenmp-targets=spir64"));
    arguments.push_back(*found);
  }

  void execute() {
    try {
      runPlan(runtime, device, region, arguments);
    } catch (const CannotRun &failure) {
      std::string reason =
          concat("the region at line ", site.line, " cannot run on the device: ", failure.what());
      runtime.leaveToHost(site, reason);
      if (!runOnStagedData(device, region, arguments))
        throw Error(reason + "; it follows device pointers, so the host cannot stand in");
      runtime.profile().noteFallback(site);
    }
  }

  Runtime &runtime;
  Device &device;
  const RegionRef &region;
  Site site;
  std::vector<DevicePointer> arguments;
  std::vector<PrivateCopy> privateCopies;
};

} // namespace

void runTargetRegion(Runtime &runtime, Device &device, const RegionRef &region,
                     const MapArrays &arrays, size_t count) {
  TargetRegion(runtime, device, region).run(arrays, count);
}

} // namespace aclang::oclrt::openmp
