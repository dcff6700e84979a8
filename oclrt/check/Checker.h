#pragma once

#include "oclrt/Settings.h"
#include "oclrt/check/Mirror.h"
#include "oclrt/data/DataEnvironment.h"

namespace aclang::oclrt::check {

/// One lock guards all checkers, and a region holds it while it runs.
class Lock {
public:
  Lock();
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;
  ~Lock();

  /// The program's own `operator new` is checked code too, and the runtime calls it.
  static bool isHeld();
};

/// The run-time side of -foffload-check, for one device.
class Checker final : public DataObserver {
public:
  static Checker &make(Backend &backend, DeviceMemory &memory, const CheckSettings &settings);

  void hasMapped(std::span<Mapping *const> sections) override;
  void willCopy(const Mapping &mapping, HostRange range) override;
  void hasCopied(const Mapping &mapping, HostRange range, bool toDevice) override;
  void hasSet(const Mapping &mapping, HostRange range) override;
  void hasInitialized(const Mapping &mapping) override;
  void willUnmap(const Mapping &mapping) override;
  /// From now on, only the bounds of the allocation that holds this address are checked.
  void stopWatching(DeviceAddress address);

  // The rest need the lock.
  void prepareRun(const RegionRef &region, const image::Plan &plan,
                  std::span<const DevicePointer> arguments, bool followsPointers);
  uint64_t answer(image::checks::Field field, const DevicePointer &pointer, bool usesHostMemory);
  /// Reports what the kernels that have ended found. A stray access ends the program.
  void reportFindings(std::span<const image::checks::Access> accesses);

  /// What host code is about to do, for every device. `reader` is empty for a write.
  static void noteAccess(HostRange range, std::optional<Site> reader);
  static void noteUse(HostRange range, image::checks::Use use);

private:
  struct Section {
    HostRange onDevice;
    uintptr_t host;
    /// Where its array starts on the device, which may be before the section.
    DeviceAddress base;
    std::string name;
    std::string site;
  };

  struct Watched {
    std::shared_ptr<ByteStates> states;
    std::vector<Section> sections;
  };

  Checker(Backend &backend, DeviceMemory &memory, const CheckSettings &settings);

  Mirror *mirrorOf(uintptr_t host, DeviceAddress device);
  std::vector<Mirror *> mirrorsIn(HostRange range);
  void prepare(Watched &data, const Site &site, bool mayWrite, bool isChecked);
  void updateTable();
  const Section *sectionNear(DeviceAddress address);
  std::string describeStray(const image::checks::Access &access,
                            const image::checks::Finding &finding);
  void checkRead(Mirror &mirror, HostRange range, const Site &site) const;

  Backend &backend;
  DeviceMemory &memory;
  const CheckSettings &settings;
  /// By the address of the allocation.
  std::map<DeviceAddress, Watched> watched;
  /// By host address. They do not overlap, and some have outlived their mappings.
  std::map<uintptr_t, Mirror> mirrors;
  Allocation findings;
  Allocation table;
  int64_t tableSize = 0;
  /// `memory.changes()` when the table was made, or nothing if a mapping has changed since.
  std::optional<uint64_t> tableVersion;
};

} // namespace aclang::oclrt::check
