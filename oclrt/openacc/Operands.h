#pragma once

#include "oclrt/launch/PlanRunner.h"
#include "oclrt/openacc/Clauses.h"

namespace aclang::oclrt::openacc {

/// Finds the data behind each parameter of a compute construct, by the implicit rules.
class Operands {
public:
  /// Adds what the clauses leave out to them, and drops the transfers that would change nothing.
  Operands(Runtime &runtime, Device &device, const RegionRef &region, const Records &records,
           Clauses &clauses, const Order &order);

  /// Why the kernels would be wrong with these operands, if they would. The region may, for one,
  /// change a scalar that they take by value.
  std::optional<std::string> findObstacle();
  /// `bases` is what entering the clauses gave.
  void passTo(RegionCall &call, std::span<const std::optional<DevicePointer>> bases);

private:
  struct Operand {
    /// The item through which a pointer's data is held, if any is.
    std::optional<size_t> item;
    /// A number that the lane has yet to fetch.
    std::shared_ptr<uint64_t> lateValue;
    /// Its clause has an empty section, or allows it to be absent.
    bool needsNoData = false;
    /// The item is only what the region touches, and not a whole array.
    bool isInferred = false;
  };

  void readNumber(size_t i);
  bool hasLateValues() const;
  std::optional<HostRange> extentOf(size_t i);
  bool findInClauses(size_t i);
  bool findInEnclosingClauses(size_t i);
  void findVariable(size_t i);
  void findTarget(size_t i);
  bool isInferred(size_t item) const;
  std::optional<uintptr_t> globalOf(const image::Parameter &parameter) const;
  std::optional<std::string> findUnknownData() const;
  void findAlias(size_t i);
  void hold(size_t i, HostRange range, bool isCopied);
  void holdPart(size_t i, const Presence &part);
  void checkSection(size_t i, HostRange section);
  void dropIdleTransfers();
  void dropRepeatedTransfers();
  bool mayWrite(size_t i, HostRange range);
  DevicePointer withoutItem(size_t i);
  void checkSectionsAreTogether(size_t i,
                                std::span<const std::optional<DevicePointer>> bases) const;

  Runtime &runtime;
  Device &device;
  const RegionRef &region;
  const std::vector<image::Parameter> &parameters;
  const std::vector<Section> &sections;
  bool hasCaptures;
  /// If set, this is a scop that works on the host's memory, and that is why.
  std::optional<std::string> unknownData;
  Clauses &clauses;
  Order order;
  std::vector<Operand> operands;
  /// The integer arguments, by parameter.
  std::vector<DevicePointer> numbers;
  /// Empty until one is needed.
  std::vector<std::optional<Extent>> extents;
};

} // namespace aclang::oclrt::openacc
