#pragma once

#include "oclrt/data/DataEnvironment.h"

namespace aclang::oclrt {

/// Finds the pointers in a region's data that the region uses, and that nothing has attached.
/// A kernel would reach the host's memory through them, or fault.
class StrayPointers {
public:
  /// `copied` is the host data of which the run has copies of its own, and `translated` has the
  /// addresses of the pointers that are already taken care of.
  StrayPointers(DataEnvironment &data, DeviceMemory &memory, std::vector<HostRange> copied,
                std::vector<uintptr_t> translated)
      : data(data), memory(memory), copied(std::move(copied)), translated(std::move(translated)) {}

  void search(const image::Parameter &parameter, uintptr_t object);

  /// The addresses of those that should point to the device's copies of their targets.
  std::set<uintptr_t> toRedirect() const;
  /// A message for each that the region may follow, and that cannot be helped.
  const std::set<std::string> &problems() const { return messages; }

private:
  /// These return whether nothing is to be redirected.
  bool searchObject(const std::vector<image::PointerUse> &uses, uintptr_t object,
                    const std::string &name);
  bool searchUse(const image::PointerUse &use, uintptr_t object, const std::string &holder);
  std::optional<StoredPointers> inspectCopy(const image::PointerUse &use, uintptr_t object) const;

  DataEnvironment &data;
  DeviceMemory &memory;
  std::vector<HostRange> copied;
  std::vector<uintptr_t> translated;
  std::set<std::pair<const void *, uintptr_t>> visited;
  std::set<uintptr_t> followed;
  std::set<uintptr_t> compared;
  std::set<std::string> messages;
};

} // namespace aclang::oclrt
