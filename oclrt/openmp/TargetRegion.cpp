#include "oclrt/openmp/TargetRegion.h"

#include "oclrt/check/Comparison.h"
#include "oclrt/data/Lending.h"
#include "oclrt/data/Members.h"
#include "oclrt/launch/HostFallback.h"

#include <algorithm>

namespace aclang::oclrt::openmp {
namespace {

HostRange rangeOf(const MapEntry &entry) {
  return {reinterpret_cast<uintptr_t>(entry.begin), static_cast<uint64_t>(entry.size)};
}

class TargetRegion {
public:
  TargetRegion(Runtime &runtime, Device &device, const RegionRef &region)
      : runtime(runtime), device(device), region(region), site(region.site()),
        call(runtime, device, region) {}

  void run(const MapArrays &arrays, size_t count) {
    MapList list(arrays, count);
    turnToCopiesOfTask(arrays, count, list.captures);
    auto parameter = region.region().parameters.begin();
    for (size_t i = 0; i < count && parameter != region.region().parameters.end(); ++i)
      if ((arrays.flags[i] & KernelArgument) != 0) {
        if (std::optional<size_t> item = list.itemOfEntry[i]) {
          bool isCaptured = !parameter->membersIfCaptured.empty() &&
                            isReachedByLambda(list.items[*item].base, arrays, count, list.captures);
          if (!device.data().sharesMemory() &&
              !addOtherMembers(*parameter,
                               isCaptured ? parameter->membersIfCaptured : parameter->members,
                               *item, list.items, device.data()))
            runtime.warnOnce(site, concat("the region at line ", site.line, " uses members of '",
                                          parameter->name,
                                          "' that are not on the device; map the whole object"));
          addHolderOfPointers(*parameter, list.items[*item].base, list.items, list.attachments,
                              device.data());
        }
        ++parameter;
      }
    limitCloseToArguments(arrays, count, list);
    if (list.captures.empty() && hasLendable(list.items, device))
      lendWhatNeedsNoCopy(arrays, count, list);
    auto bases = device.data().enter(list.items, list.attachments, {site});
    const void *latestBase = nullptr;
    for (size_t i = 0; i < count; ++i) {
      std::optional<DevicePointer> mapped =
          list.itemOfEntry[i] ? bases[*list.itemOfEntry[i]] : std::nullopt;
      if ((arrays.flags[i] & KernelArgument) != 0) {
        if ((arrays.flags[i] & To) != 0 && arrays.begins[i] == arrays.bases[i])
          addInnerCaptures(call.nextParameter(), rangeOf(arrays[i]), list.captures);
        addArgument(arrays[i], mapped);
        onHost.push_back(mapped ? addressOf(arrays.bases[i]) : 0);
        latestBase = arrays.bases[i];
      } else if (mapped && !call.arguments().empty() && arrays.bases[i] == latestBase) {
        checkFurtherSection(arrays[i], *mapped);
      }
    }
    call.passGlobals("map it, or compile the file that defines it with 'declare target' and "
                     "-fopenmp-targets=spir64");
    call.translate(list.captures);
    execute(arrays, count, list);

    // What matched nothing on entry holds no count, whatever other threads have mapped since.
    for (size_t i = 0; i < list.items.size(); ++i)
      list.items[i].isQuery = !bases[i];
    device.data().exit(list.items, {}, {site});
  }

private:
  /// In a task, the base of a `firstprivate` entry is the copy that was taken when the task was
  /// made. The rest of the list still speaks of the original, which may have changed or ended.
  static void turnToCopiesOfTask(const MapArrays &arrays, size_t count,
                                 std::vector<Capture> &captures) {
    for (size_t i = 0; i < count; ++i) {
      if ((arrays.flags[i] & Private) == 0 || arrays.bases[i] == arrays.begins[i])
        continue;
      HostRange original = rangeOf(arrays[i]);
      arrays.begins[i] = arrays.bases[i];
      for (Capture &capture : captures)
        if (original.contains({capture.member, sizeof(void *)})) {
          capture.member += addressOf(arrays.bases[i]) - original.begin;
          capture.target = pointerAt(capture.member);
        }
    }
  }

  bool isReachedByLambda(uintptr_t object, const MapArrays &arrays, size_t count,
                         std::vector<Capture> captures) const {
    const std::vector<image::Parameter> &parameters = region.region().parameters;
    auto parameter = parameters.begin();
    for (size_t i = 0; i < count && parameter != parameters.end(); ++i) {
      if ((arrays.flags[i] & KernelArgument) == 0)
        continue;
      if ((arrays.flags[i] & To) != 0 && arrays.begins[i] == arrays.bases[i])
        addInnerCaptures(*parameter, rangeOf(arrays[i]), captures);
      ++parameter;
    }
    return std::ranges::any_of(captures, [&](const Capture &capture) {
      // What is captured by reference may be another closure.
      constexpr uint64_t largestClosure = 512;
      uint64_t size = capture.bytes <= largestClosure ? capture.bytes : 0;
      bool leadsThere = capture.target == object;
      for (uint64_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *))
        leadsThere |= pointerAt(capture.target + at) == object;
      return leadsThere;
    });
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

  void lendWhatNeedsNoCopy(const MapArrays &arrays, size_t count, MapList &list) const {
    const std::vector<image::Parameter> &parameters = region.region().parameters;
    for (DataItem &item : list.items) {
      auto parameter = parameters.begin();
      item.isOnlyRead = true;
      for (size_t i = 0; i < count && parameter != parameters.end(); ++i) {
        if ((arrays.flags[i] & KernelArgument) == 0 || !(parameter++)->writes)
          continue;
        uintptr_t base = addressOf(arrays.bases[i]);
        item.isOnlyRead &= base != item.base && !item.range.contains({base, 0}) &&
                           !item.range.overlaps(rangeOf(arrays[i]));
      }
      item.isOnlyRead &=
          std::none_of(parameter, parameters.end(), std::mem_fn(&image::Parameter::writes));
    }
    markLendable(list.items, device, region);
    // OpenMP drops no transfer on this ground.
    for (DataItem &item : list.items)
      item.isOnlyRead = false;
  }

  void addArgument(const MapEntry &entry, const std::optional<DevicePointer> &mapped) {
    const image::Parameter &parameter = call.nextParameter();
    if ((entry.flags & Private) != 0)
      return call.passCopy(rangeOf(entry), addressOf(entry.begin), fieldOf(entry.name, 0),
                           (entry.flags & To) != 0);

    auto passed = reinterpret_cast<uintptr_t>(entry.base);
    DevicePointer value = mapped.value_or(DevicePointer{passed});
    if (!mapped && parameter.type.isPointer)
      value.allocation = device.memory().find(passed).value_or(Allocation{});
    call.pass(value, mapped ? passed : 0);
    if (!(parameter.reads || parameter.writes) || passed == 0 || device.data().sharesMemory())
      return;

    // The region may never go there, so neither of these can be an error.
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
        base.address != call.arguments().back().address)
      throw Error(concat("'", fieldOf(entry.name, 0), "' and another section of '",
                         region.region().parameters[call.arguments().size() - 1].name,
                         "' are apart on the device, so one region cannot use both; "
                         "map them in one construct from the start"));
  }

  std::unique_ptr<check::Comparison> startComparison(const MapList &list) {
    if (!check::Comparison::isWanted(runtime, region))
      return nullptr;
    std::vector<uintptr_t> used;
    used.reserve(list.items.size());
    for (const DataItem &item : list.items)
      used.push_back(item.range.begin);
    for (const Capture &capture : list.captures)
      used.push_back(capture.target);
    return check::Comparison::start(runtime, device, region, call, std::move(used));
  }

  void compare(check::Comparison &comparison, const MapArrays &arrays, size_t count) const {
    std::vector<void *> arguments;
    for (size_t i = 0; i < count; ++i)
      if ((arrays.flags[i] & KernelArgument) != 0)
        arguments.push_back(arrays.bases[i]);
    comparison.prepareHost();
    region.object->registration->regions[region.number].runOnHost(arguments.data());
    comparison.finish();
  }

  void execute(const MapArrays &arrays, size_t count, const MapList &list) {
    std::unique_ptr<check::Comparison> comparison = startComparison(list);
    if (std::optional<std::string> reason = call.run()) {
      if (!runOnStagedData(device, region, call.arguments(), onHost))
        throw Error(*reason + "; it follows device pointers, so the host cannot stand in");
      runtime.profile().noteFallback(site);
    } else if (comparison) {
      compare(*comparison, arrays, count);
    }
    call.end();
  }

  Runtime &runtime;
  Device &device;
  const RegionRef &region;
  Site site;
  RegionCall call;
  std::vector<uintptr_t> onHost;
};

} // namespace

void runTargetRegion(Runtime &runtime, Device &device, const RegionRef &region,
                     const MapArrays &arrays, size_t count) {
  TargetRegion(runtime, device, region).run(arrays, count);
}

} // namespace aclang::oclrt::openmp
