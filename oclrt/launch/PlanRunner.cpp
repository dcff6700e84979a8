#include "oclrt/launch/PlanRunner.h"

#include "oclrt/HostMemory.h"
#include "oclrt/launch/Arithmetic.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace aclang::oclrt {
namespace {

using image::Op;

const Allocation nowhere;

/// A number, or an address together with the allocation that it was derived from. It fits in two
/// registers, because a guard computes thousands of them.
struct Datum {
  uint64_t address = 0;
  const Allocation *allocation = &nowhere;
};

void addSlots(const image::Value &value, std::set<size_t> &slots) {
  if (value.op == Op::Slot)
    slots.insert(value.value);
  for (const image::Value &operand : value.operands)
    addSlots(operand, slots);
}

std::set<size_t> argumentsOfExtents(const image::Region &region) {
  std::set<size_t> slots;
  for (const image::Parameter &parameter : region.parameters)
    for (const image::Value &bound : parameter.extent)
      addSlots(bound, slots);
  return slots;
}

class PlanRunner {
public:
  PlanRunner(Runtime &runtime, Device &device, Backend &queue, Run &run)
      : runtime(runtime), device(device), queue(queue), run(run), region(run.region) {}

  std::vector<std::optional<Extent>> findExtents(std::span<const DevicePointer> arguments) {
    const std::vector<image::Parameter> &parameters = region.region().parameters;
    fillSlots(parameters.size(), arguments);
    std::vector<std::optional<Extent>> extents(parameters.size());
    onTrial = true;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].extent.size() != 2)
        continue;
      trialFailed = false;
      Extent extent{number(parameters[i].extent[0]), number(parameters[i].extent[1])};
      if (!trialFailed)
        extents[i] = extent;
    }
    return extents;
  }

  void start(std::span<const DevicePointer> arguments) {
    const image::Plan &plan = device.planFor(region);
    run.deviceClass = plan.deviceClass;
    adjustables = plan.adjustables;
    accesses = plan.accesses;
    if (Trace &trace = runtime.profile().trace; trace.isWanted)
      run.trace = &trace;
    fillSlots(plan.slots, arguments);
    try {
      for (size_t next = 0; next < plan.steps.size();)
        next = execute(plan.steps[next], next + 1);
    } catch (const CannotRun &failure) {
      if (run.kernels == 0)
        throw;
      throw Error(failure.what());
    }
    if (!mayHaveFailed.empty())
      wait();
  }

private:
  /// Keeps a long time loop from queueing without bound.
  static constexpr uint64_t mostQueued = 1024;

  void fillSlots(size_t count, std::span<const DevicePointer> arguments) {
    slots.resize(count);
    for (size_t i = 0; i < arguments.size(); ++i)
      slots[i] = {wrap(region.region().parameters[i].type, arguments[i].address),
                  &arguments[i].allocation};
  }

  void wait() {
    run.complete(queue);
    if (mayHaveFailed.empty())
      return;
    if (!accesses.empty())
      checker().reportFindings(accesses);
    // A code that is not ours belongs to another thread, which is about to end the program.
    uint32_t code = queue.failureCode();
    for (const image::Kernel *kernel : std::exchange(mayHaveFailed, {}))
      for (const image::Failure &failure : kernel->failures)
        if (failure.code == code && failure.message.empty())
          throw TookErrorPath();
        else if (failure.code == code)
          fail({failure.file, failure.line}, failure.message.c_str());
  }

  size_t execute(const image::Step &step, size_t next) {
    switch (step.action) {
    case image::Action::Set:
      slots[step.target] = evaluate(step.values[0]);
      break;
    case image::Action::Allocate:
      allocate(step.target, std::max<int64_t>(number(step.values[0]), 1));
      break;
    case image::Action::JumpUnless:
      return number(step.values[0]) != 0 ? next : step.target;
    case image::Action::Launch:
      launch(step);
      break;
    case image::Action::BeginTrial:
      onTrial = true;
      trialFailed = false;
      break;
    case image::Action::EndTrial: {
      bool holds = number(step.values[0]) != 0;
      onTrial = false;
      return holds && !trialFailed ? next : step.target;
    }
    }
    return next;
  }

  /// A step that runs again gets the same memory, unless it now needs more.
  void allocate(uint64_t slot, uint64_t bytes) {
    Allocation &allocation = scratch[slot];
    if (allocation.size < bytes) {
      if (allocation.size > 0) {
        wait();
        std::erase(run.temporaries, allocation.address);
        device.memory().freeIdle(allocation.address);
      }
      try {
        allocation = device.info().reachesHostMemory ? device.memory().allocateOrSpill(bytes)
                                                     : device.memory().allocate(bytes);
      } catch (const Error &lack) {
        throw CannotRun(lack.what());
      }
      run.temporaries.push_back(allocation.address);
    }
    slots[slot] = {allocation.address, &allocation};
  }

  void launch(const image::Step &step) {
    int64_t groups = number(step.values[0]);
    int64_t groupSize = number(step.values[1]);
    if (groups <= 0 || groupSize <= 0)
      return;
    const image::Kernel &kernel = region.object->image.kernels[step.target];
    LoadedProgram &program = device.program(*region.object, kernel.program);
    if (kernel.ignoresGroups)
      regroup(groups, groupSize, queue.limitsOf(program, kernel));
    std::vector<KernelArgument> arguments;
    arguments.reserve(step.values.size());
    for (const image::Value &value : std::span(step.values).subspan(2)) {
      Datum datum = evaluate(value);
      arguments.push_back({value.type, datum.address, bufferOf(datum)});
    }
    std::shared_ptr<const std::vector<void *>> reachable;
    if (kernel.followsPointers || (!accesses.empty() && device.info().followsPointers))
      reachable = device.memory().buffersInUse();
    if (runtime.profile().isVerbose)
      say(concat(region.site().str(), ": launch ", kernel.name, ", ", groups, " groups of ",
                 groupSize));
    run.queued.push_back(
        queue.launch(program, {kernel, static_cast<uint64_t>(groups),
                               static_cast<uint64_t>(groupSize), arguments, reachable}));
    if (run.trace != nullptr)
      run.launches.emplace_back(&kernel, run.trace->now());
    ++run.kernels;
    if (!kernel.failures.empty())
      mayHaveFailed.push_back(&kernel);
    if (run.queued.size() == mostQueued)
      wait();
  }

  /// Splits groups that are too large for the kernel, or too few to share out evenly.
  void regroup(int64_t &groups, int64_t &size, const KernelLimits &limits) const {
    constexpr int64_t fewestPerUnit = 4;
    while (size % 2 == 0 &&
           (size > limits.largestGroup ||
            (size > limits.smallestGroup && groups < fewestPerUnit * device.info().computeUnits))) {
      size /= 2;
      groups *= 2;
    }
    if (size > limits.largestGroup)
      groups *= std::exchange(size, 1);
  }

  bool fits(const image::Kernel &kernel, int64_t groupSize) {
    if (groupSize > device.info().largestGroup)
      return false;
    KernelLimits limits = queue.limitsOf(device.program(*region.object, kernel.program), kernel);
    return groupSize <= limits.largestGroup && limits.localBytes <= device.info().localBytes;
  }

  bool isInHostMemory(const Datum &pointer) const {
    return pointer.allocation->size == 0 && run.usesHostMemory;
  }

  Buffer bufferOf(const Datum &pointer) const {
    return isInHostMemory(pointer) ? Buffer{std::bit_cast<void *>(pointer.address), pointer.address}
                                   : pointer.allocation->buffer;
  }

  int64_t grantThreads(int64_t wanted) {
    const DeviceInfo &info = device.info();
    if (wanted > info.largestGroup)
      runtime.warnOnce(region.site(),
                       concat("the region at line ", region.site().line, " asks for ", wanted,
                              " threads in a team, and gets the ", info.largestGroup, " that '",
                              info.name, "' can run"));
    return std::min(wanted, info.largestGroup);
  }

  int64_t adjust(const std::string &name, int64_t own) {
    bool tells = runtime.profile().isVerbose;
    if (!tells && !runtime.tuning().isWanted())
      return own;
    return runtime.tuning().choose(region.site(), name, own, device.info().fullName(), tells);
  }

  check::Checker &checker() const {
    if (device.checker() == nullptr)
      throw Error("the embedded kernels are damaged");
    return *device.checker();
  }

  Datum watched(const image::Value &value, const Datum &pointer) {
    return withOrigin(
        value.type, {checker().answer(static_cast<image::checks::Field>(value.value),
                                      {pointer.address, *pointer.allocation}, run.usesHostMemory)});
  }

  Datum fault(const char *what) {
    if (!onTrial)
      throw Error(what);
    trialFailed = true;
    return {};
  }

  Datum load(const image::Scalar &type, const Datum &from) {
    if (!isInHostMemory(from) && !from.allocation->holds(from.address, type.bytes))
      return fault("the region reads outside the data that is on the device");
    wait();
    uint64_t bits = 0;
    if (!isInHostMemory(from))
      queue.read(from.allocation->buffer, from.address, &bits, type.bytes);
    else if (!tryToRead(from.address, &bits, type.bytes))
      return fault("the region reads through an invalid pointer");
    return withOrigin(type, {wrap(type, bits)});
  }

  Datum withOrigin(const image::Scalar &type, Datum datum) {
    if (type.isPointer && datum.allocation->size == 0)
      if (std::optional<Allocation> found = device.memory().find(datum.address))
        datum.allocation = &(origins[found->address] = *found);
    return datum;
  }

  int64_t number(const image::Value &value) {
    return static_cast<int64_t>(evaluate(value).address);
  }

  /// Most values are leaves, and need no call.
  [[gnu::always_inline]] Datum evaluate(const image::Value &value) {
    if (value.op == Op::Slot)
      return slots[value.value];
    return value.op == Op::Constant ? Datum{static_cast<uint64_t>(value.value)} : compute(value);
  }

  Datum compute(const image::Value &value) {
    const std::vector<image::Value> &in = value.operands;
    auto plain = [](int64_t bits) { return Datum{static_cast<uint64_t>(bits)}; };
    switch (value.op) {
    case Op::Load:
      return load(value.type, evaluate(in[0]));
    case Op::Convert:
      return withOrigin(value.type, {wrap(value.type, evaluate(in[0]).address)});
    case Op::Select:
      return evaluate(in[number(in[0]) != 0 ? 1 : 2]);
    case Op::SameAllocation: {
      // Pointers of unknown origin may be anywhere.
      DeviceAddress a = evaluate(in[0]).allocation->address;
      DeviceAddress b = evaluate(in[1]).allocation->address;
      return plain(a == b || a == 0 || b == 0 ? 1 : 0);
    }
    case Op::DeviceNumber:
      return plain(device.number());
    case Op::DeviceCount:
      return plain(runtime.deviceCount());
    case Op::ComputeUnits:
      return plain(device.info().computeUnits);
    case Op::GrantedThreads:
      return plain(grantThreads(number(in[0])));
    case Op::Adjustable:
      return plain(adjust(adjustables[value.value], number(in[0])));
    case Op::VectorBytes:
      return plain(device.info().vectorBytes);
    case Op::L1Bytes:
      return plain(device.info().l1Bytes);
    case Op::L2Bytes:
      return plain(device.info().l2Bytes);
    case Op::LocalBytes:
      return plain(device.info().localBytes);
    case Op::Watched:
      return watched(value, evaluate(in[0]));
    case Op::Fits:
      return plain(fits(region.object->image.kernels[value.value], number(in[0])) ? 1 : 0);
    default:
      Datum left = evaluate(in[0]);
      std::optional<uint64_t> bits =
          arithmetic(value, left.address, evaluate(in[1]).address, trialFailed);
      if (!bits)
        return fault("the region divides an integer by zero");
      return {wrap(value.type, *bits), value.type.isPointer ? left.allocation : &nowhere};
    }
  }

  Runtime &runtime;
  Device &device;
  Backend &queue;
  Run &run;
  const RegionRef &region;
  std::span<const std::string> adjustables;
  std::span<const image::checks::Access> accesses;
  std::vector<Datum> slots;
  std::map<uint64_t, Allocation> scratch;
  std::map<DeviceAddress, Allocation> origins;
  std::vector<const image::Kernel *> mayHaveFailed;
  bool onTrial = false;
  bool trialFailed = false;
};

} // namespace

void runPlan(Runtime &runtime, Device &device, Backend &queue, Run &run,
             std::span<const DevicePointer> arguments) {
  Trace &trace = runtime.profile().trace;
  double start = trace.isWanted ? trace.now() : 0;
  PlanRunner(runtime, device, queue, run).start(arguments);
  if (trace.isWanted)
    trace.add({Trace::Kind::Region, concat("launch ", run.region.site().str()),
               run.region.site().str(), start, trace.now() - start});
}

std::vector<std::optional<Extent>> findExtents(Runtime &runtime, Device &device,
                                               const RegionRef &region,
                                               std::span<const DevicePointer> arguments) {
  std::scoped_lock lock(region.object->extentsMutex);
  auto [entry, isFirst] = region.object->knownExtents.try_emplace(region.number);
  KnownExtents &known = entry->second;
  if (isFirst)
    for (size_t slot : argumentsOfExtents(region.region()))
      known.arguments.emplace_back(slot, 0);
  bool hasChanged = isFirst;
  for (auto &[slot, value] : known.arguments) {
    uint64_t now = slot < arguments.size() ? arguments[slot].address : 0;
    hasChanged |= std::exchange(value, now) != now;
  }
  if (hasChanged) {
    Run run{region};
    known.extents = PlanRunner(runtime, device, device.backend(), run).findExtents(arguments);
  }
  return known.extents;
}

} // namespace aclang::oclrt
