#pragma once

#include "oclrt/Runtime.h"

namespace aclang::oclrt {

/// A pointer or a reference in a closure.
struct Capture {
  uintptr_t member = 0;
  uintptr_t target = 0;
  /// The size of what a reference refers to, or zero for a pointer.
  uint64_t bytes = 0;
  std::string_view name;
};

/// Whether the region is given the device's heap there, which also holds its `static` variables.
bool isHeap(const image::Parameter &parameter);

/// Adds the captures of the closures that lie inside an object, where host code does not list them.
void addInnerCaptures(const image::Parameter &parameter, HostRange object,
                      std::vector<Capture> &captures);

/// One execution of a region, of any directive family, once its data is mapped. Pass the arguments
/// in order, then the globals, translate the captures, run it and end it.
class RegionCall {
public:
  /// With a lane, the host does not wait for the run.
  RegionCall(Runtime &runtime, Device &device, const RegionRef &region, Lane *lane = nullptr);

  const image::Parameter &nextParameter(bool isPassed = true) const;
  std::span<const DevicePointer> arguments() const { return values; }
  /// Under -foffload-check: for each, the host's address of what it is mapped from, or zero.
  std::span<const uintptr_t> hostAddresses() const { return hosts; }
  bool isPrivateCopy(size_t argument) const;
  bool usesHostMemory() const { return execution.usesHostMemory; }

  /// A number has its bits in `address`. `host` is what a translated pointer stands for.
  void pass(DevicePointer value, uintptr_t host = 0);
  /// A number that earlier work in the lane will have put there.
  void passLater(std::shared_ptr<const uint64_t> bits);
  /// Memory that only this run sees. The argument stands for `base`.
  void passCopy(HostRange host, uintptr_t base, std::string_view name, bool isInitialized);
  /// `advice` says what to do about one that is absent.
  void passGlobals(std::string_view advice);
  /// Points each at the device's copy of its target, and so too the pointers in the data that the
  /// region uses and nothing has attached.
  void translate(std::span<const Capture> captures);

  /// The pointers are the host's own, and the device must be able to follow them.
  void useHostMemory() { execution.usesHostMemory = true; }
  /// The kernels would be wrong with these arguments.
  void forbid(std::string reason) { obstacle = std::move(reason); }
  /// If the device cannot run the region, says so, and returns why. The host must then stand in.
  std::optional<std::string> run();
  void end();
  /// The attachments that `translate` has made for this run alone.
  std::span<const Attachment> impliedAttachments() const { return implied; }

private:
  struct PrivateCopy {
    HostRange host;
    Allocation allocation;

    DeviceAddress translate(uintptr_t address) const {
      return allocation.address + (address - host.begin);
    }
  };

  struct Borrowed {
    Capture capture;
    Allocation copy;
    std::string sent;
    /// The offsets of the words that were host addresses.
    std::vector<size_t> pointers;
  };

  struct Translation {
    uintptr_t host;
    DevicePointer device;
  };

  void noteHolder(uintptr_t host, bool isMapped = true);
  void redirectStrayPointers(std::span<const Capture> captures);
  const PrivateCopy *privateCopyOf(uintptr_t address) const;
  DeviceAddress targetOf(const Capture &capture);
  DeviceAddress borrow(const Capture &capture);
  void returnBorrowed();
  DeviceAddress translateCapturedPointer(uintptr_t pointer);
  DeviceAddress translatePointer(uintptr_t pointer);
  uintptr_t translateBack(DeviceAddress address) const;
  DevicePointer globalFor(const image::Parameter &parameter, std::string_view advice);
  void addToWorkload(std::string_view bytes);
  void addToWorkload(uint64_t value);
  bool mayReachSpilledData() const;
  void runNow();
  void runInLane();

  Runtime &runtime;
  Device &device;
  const RegionRef &region;
  Order order;
  Run execution;
  uint64_t workload = 0;
  bool canRunUnnoticed = true;
  bool hasRun = false;
  std::string obstacle;
  std::vector<DevicePointer> values;
  std::vector<uintptr_t> hosts;
  std::vector<std::pair<size_t, std::shared_ptr<const uint64_t>>> lateValues;
  std::vector<PrivateCopy> privateCopies;
  std::vector<Borrowed> borrowed;
  std::vector<Translation> translations;
  /// The parameters whose data has pointers in use, and the host's addresses of that data.
  std::vector<std::pair<const image::Parameter *, uintptr_t>> holders;
  std::vector<Attachment> implied;
};

} // namespace aclang::oclrt
