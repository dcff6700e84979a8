#include "oclrt/openmp/TargetRegion.h"

#include "oclrt/HostFallback.h"
#include "oclrt/PlanRunner.h"
#include "oclrt/openmp/OtherMembers.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace aclang::oclrt::openmp {
namespace {

uintptr_t wordAt(const std::string &bytes, size_t offset) {
  uintptr_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

void setWord(std::string &bytes, size_t offset, uintptr_t word) {
  std::memcpy(&bytes[offset], &word, sizeof word);
}

class TargetRegion {
public:
  TargetRegion(Runtime &runtime, Device &device, const RegionRef &region)
      : runtime(runtime), device(device), region(region), site(region.site()), execution{region} {}

  void run(const MapArrays &arrays, size_t count) {
    MapList list(arrays, count);
    auto parameter = region.region().parameters.begin();
    for (size_t i = 0; i < count && parameter != region.region().parameters.end(); ++i)
      if ((arrays.flags[i] & KernelArgument) != 0) {
        if (std::optional<size_t> item = list.itemOfEntry[i]) {
          if (!device.data().sharesMemory() &&
              !addOtherMembers(*parameter, *item, list, device.data()))
            runtime.warnOnce(site, concat("the region at line ", site.line, " uses members of '",
                                          parameter->name,
                                          "' that are not on the device; map the whole object"));
          mapHolderOfPointers(*parameter, list.items[*item].base, list);
        }
        ++parameter;
      }
    limitCloseToArguments(arrays, count, list);
    auto bases = device.data().enter(list.items, list.attachments, site);
    arguments.reserve(region.region().parameters.size());
    const void *latestBase = nullptr;
    for (size_t i = 0; i < count; ++i) {
      std::optional<DevicePointer> mapped =
          list.itemOfEntry[i] ? bases[*list.itemOfEntry[i]] : std::nullopt;
      if ((arrays.flags[i] & KernelArgument) != 0) {
        addArgument(arrays[i], mapped);
        addInnerCaptures(arrays[i], list.captures);
        latestBase = arrays.bases[i];
      } else if (mapped && !arguments.empty() && arrays.bases[i] == latestBase) {
        checkFurtherSection(arrays[i], *mapped);
      }
    }
    while (arguments.size() < region.region().parameters.size())
      addGlobal();
    for (const MapEntry &capture : list.captures)
      translateCapture(capture);

    execute();
    returnBorrowed();

    // What matched nothing on entry holds no count, whatever other threads have mapped since.
    for (size_t i = 0; i < list.items.size(); ++i)
      list.items[i].isQuery = !bases[i];
    device.data().exit(list.items, site);
  }

private:
  struct PrivateCopy {
    HostRange host;
    Allocation allocation;

    DeviceAddress translate(uintptr_t address) const {
      return allocation.address + (address - host.begin);
    }
  };

  struct Borrowed {
    MapEntry capture;
    Allocation copy;
    std::string sent;
    /// The offsets of the words that were host addresses.
    std::vector<size_t> pointers;
  };

  struct Translation {
    uintptr_t host;
    DevicePointer device;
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
      device.backend().initialize(closure->allocation.buffer, closure->translate(member), &value,
                                  sizeof value);
    else
      device.data().redirect(member, value);
  }

  /// Clang lists what a lambda captures, but not if its closure is inside another object.
  void addInnerCaptures(const MapEntry &argument, std::vector<MapEntry> &captures) {
    const image::Parameter &parameter = region.region().parameters[arguments.size() - 1];
    if ((argument.flags & To) == 0 || argument.begin != argument.base)
      return;
    for (uint64_t offset : parameter.nestedCaptures) {
      auto *member = static_cast<char *>(argument.base) + offset;
      if (offset + sizeof(void *) > static_cast<uint64_t>(argument.size) ||
          std::ranges::count(captures, member, &MapEntry::base) > 0)
        continue;
      captures.push_back({member, *reinterpret_cast<void **>(member)});
    }
  }

  DeviceAddress targetOf(const MapEntry &capture) {
    auto target = reinterpret_cast<uintptr_t>(capture.begin);
    if (capture.size == 0)
      return translateCapturedPointer(target);
    if (std::optional<DevicePointer> mapped = device.data().find(target))
      return translations.emplace_back(target, *mapped).device.address;
    if (device.data().sharesMemory())
      return target;
    if (const PrivateCopy *copy = privateCopyOf(target))
      return copy->translate(target);
    return device.memory().find(target) ? target : borrow(capture);
  }

  /// Clang does not send a variable that another function's lambda has captured by reference.
  DeviceAddress borrow(const MapEntry &capture) {
    std::string bytes(static_cast<const char *>(capture.begin), capture.size);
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
    Allocation copy = device.memory().allocate(bytes.size());
    runtime.profile().noteTransfer(site, fieldOf(capture.name, 0), bytes.size(), true);
    device.backend().initialize(copy.buffer, copy.address, bytes.data(), bytes.size());
    privateCopies.push_back({{reinterpret_cast<uintptr_t>(capture.begin), copy.size}, copy});
    borrowed.push_back({capture, copy, std::move(bytes), std::move(pointers)});
    return copy.address;
  }

  /// Only what the region changed goes back, so constants are left alone.
  void returnBorrowed() {
    for (auto &[capture, copy, sent, pointers] : borrowed) {
      std::string bytes(sent.size(), '\0');
      runtime.profile().noteTransfer(site, fieldOf(capture.name, 0), bytes.size(), false);
      device.backend().read(copy.buffer, copy.address, bytes.data(), bytes.size());
      for (size_t at : pointers) {
        setWord(bytes, at, translateBack(wordAt(bytes, at)));
        setWord(sent, at, translateBack(wordAt(sent, at)));
      }
      for (size_t i = 0; i < bytes.size(); ++i)
        if (bytes[i] != sent[i])
          static_cast<char *>(capture.begin)[i] = bytes[i];
      device.memory().free(copy.address);
    }
  }

  DeviceAddress translateCapturedPointer(uintptr_t pointer) {
    DeviceAddress address = translatePointer(pointer);
    if (address != pointer || pointer == 0 || device.data().sharesMemory() ||
        device.memory().find(pointer))
      return address;
    canRunUnnoticed = false;
    runtime.warnOnce(site,
                     concat("a lambda of the region at line ", site.line, " has captured a ",
                            "pointer or reference to data that is not on the device; map it"));
    return address;
  }

  DeviceAddress translatePointer(uintptr_t pointer) {
    std::optional<DevicePointer> mapped = device.data().follow(pointer);
    return mapped ? translations.emplace_back(pointer, *mapped).device.address : pointer;
  }

  /// A pointer may have moved within its data, or to other data that a lambda has captured.
  uintptr_t translateBack(DeviceAddress address) const {
    auto found = std::ranges::find(translations, address,
                                   [](const Translation &each) { return each.device.address; });
    if (found == translations.end())
      found = std::ranges::find_if(translations, [&](const Translation &each) {
        return each.device.allocation.holds(address, 0);
      });
    return found != translations.end() ? found->host + (address - found->device.address) : address;
  }

  /// Kernels would reach other data through the host's pointers, and not see a copy.
  static void limitCloseToArguments(const MapArrays &arrays, size_t count, MapList &list) {
    for (DataItem &item : list.items) {
      bool isArgument = false;
      for (size_t i = 0; i < count && item.close; ++i)
        isArgument |= (arrays.flags[i] & KernelArgument) != 0 &&
                      reinterpret_cast<uintptr_t>(arrays.bases[i]) == item.base;
      item.close = isArgument;
    }
  }

  /// `map(s->data[0:n])` maps the array but not the member that points to it, which the kernel
  /// must read. This sends the struct too.
  void mapHolderOfPointers(const image::Parameter &parameter, uintptr_t base, MapList &list) {
    HostRange holder{base, parameter.holderBytes};
    if (holder.size == 0 || base == 0 || device.data().sharesMemory())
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
    if ((entry.flags & Private) != 0) {
      if (!parameter.isInert && (entry.flags & To) != 0)
        addToWorkload({static_cast<const char *>(entry.begin), static_cast<size_t>(entry.size)});
      return arguments.push_back(privateCopy(entry));
    }

    auto passed = reinterpret_cast<uintptr_t>(entry.base);
    DevicePointer value = mapped.value_or(DevicePointer{passed});
    if (!mapped && parameter.type.isPointer)
      value.allocation = device.memory().find(passed).value_or(Allocation{});
    arguments.push_back(value);
    // The host leaves garbage above a narrow value.
    if (!parameter.isInert)
      addToWorkload(value.address << (64 - 8 * parameter.type.bytes));
    if (!(parameter.reads || parameter.writes) || passed == 0 || device.data().sharesMemory())
      return;

    // The region may never go there, so neither of these can be an error.
    canRunUnnoticed &= value.allocation.size > 0;
    if (value.allocation.size == 0 && (entry.flags & (Implicit | Literal)) != 0)
      runtime.warnOnce(site, concat("the region at line ", site.line, " uses '", parameter.name,
                                    "', but what it points to is not on the device; add map(",
                                    parameter.name, "[0:length])"));
    if (!mapped || (entry.flags & Implicit) == 0)
      return;
    if (std::optional<std::string> where = device.data().siteOfStrayPart(passed))
      runtime.warnOnce(site, concat("the region at line ", site.line, " cannot reach the part of '",
                                    parameter.name, "' that was mapped on its own at ", *where,
                                    "; map all the parts in one construct"));
  }

  /// The kernel has one pointer for all the sections of an array.
  void checkFurtherSection(const MapEntry &entry, const DevicePointer &base) const {
    if (entry.size > 0 && (entry.flags & PointerAndObject) == 0 &&
        base.address != arguments.back().address)
      throw Error(concat("'", fieldOf(entry.name, 0), "' and another section of '",
                         region.region().parameters[arguments.size() - 1].name,
                         "' are apart on the device, so one region cannot use both; "
                         "map them in one construct from the start"));
  }

  void addToWorkload(std::string_view bytes) {
    constexpr size_t worthHashing = 4096;
    canRunUnnoticed &= bytes.size() <= worthHashing;
    if (canRunUnnoticed)
      addToWorkload(std::hash<std::string_view>()(bytes));
  }

  void addToWorkload(uint64_t value) {
    constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
    workload = (std::rotl(workload, 29) ^ value ^ (value >> 32)) * goldenRatio;
  }

  DevicePointer privateCopy(const MapEntry &entry) {
    Allocation copy = device.memory().allocate(std::max<int64_t>(entry.size, 1));
    privateCopies.push_back({{reinterpret_cast<uintptr_t>(entry.begin), copy.size}, copy});
    execution.temporaries.push_back(copy.address);
    if ((entry.flags & To) != 0 && entry.size > 0) {
      runtime.profile().noteTransfer(site, fieldOf(entry.name, 0), entry.size, true);
      device.backend().initialize(copy.buffer, copy.address, entry.begin, entry.size);
    }
    return {copy.address, copy};
  }

  void addGlobal() {
    const image::Parameter &parameter = nextParameter(false);
    if (std::string_view(parameter.symbol).substr(0, parameter.symbol.find(' ')) == "__oclrt_heap")
      return arguments.push_back(device.heap());
    auto address = reinterpret_cast<uintptr_t>(region.object->addressOf(parameter.symbol));
    if (!parameter.type.isPointer)
      return arguments.push_back({address});
    std::optional<DevicePointer> found = device.data().find(address);
    // Only a section may be mapped, and not from the start.
    if (!found)
      found = device.data().sectionOf(address);
    if (!found && address != 0 && region.object->image.needsSharedMemory)
      found = {address};
    if (!found)
      throw Error(concat("'", parameter.name,
                         "' is not on the device; map it, or compile the file "
                         "that defines it with 'declare target' and -fopenmp-targets=spir64"));
    arguments.push_back(*found);
  }

  void execute() {
    addToWorkload(reinterpret_cast<uintptr_t>(&region.region()));
    if (canRunUnnoticed && region.region().isQuiet && !device.data().sharesMemory() &&
        !runtime.settings().alwaysWaits)
      execution.workload = workload;
    try {
      runPlan(runtime, device, execution, arguments);
      device.backlog().end(std::move(execution));
    } catch (const CannotRun &failure) {
      std::string reason =
          concat("the region at line ", site.line, " cannot run on the device: ", failure.what());
      runtime.leaveToHost(site, reason);
      if (!runOnStagedData(device, region, arguments))
        throw Error(reason + "; it follows device pointers, so the host cannot stand in");
      runtime.profile().noteFallback(site);
      for (DeviceAddress temporary : execution.temporaries)
        device.memory().free(temporary);
    }
  }

  Runtime &runtime;
  Device &device;
  const RegionRef &region;
  Site site;
  Run execution;
  uint64_t workload = 0;
  bool canRunUnnoticed = true;
  std::vector<DevicePointer> arguments;
  std::vector<PrivateCopy> privateCopies;
  std::vector<Borrowed> borrowed;
  std::vector<Translation> translations;
};

} // namespace

void runTargetRegion(Runtime &runtime, Device &device, const RegionRef &region,
                     const MapArrays &arrays, size_t count) {
  TargetRegion(runtime, device, region).run(arrays, count);
}

} // namespace aclang::oclrt::openmp
