#pragma once

#include "oclrt/Registry.h"
#include "oclrt/automatic/Blocks.h"
#include "oclrt/data/DataEnvironment.h"

namespace aclang::oclrt::automatic {

/// The data that a region reaches through one pointer.
struct Operand {
  const image::Parameter *parameter = nullptr;
  size_t position = 0;
  /// The bytes that it may touch. Absent if neither the loops nor an allocation bound them.
  std::optional<HostRange> touched;
  bool isFilled = false;
  /// The object that holds them, if that is known.
  std::optional<HostRange> object;
  /// The same, if the host announces what it does to that.
  std::optional<Block> block;
};

/// A word that the host passed, or a value in its memory, from which an argument was worked out.
struct Clue {
  enum class Place : uint8_t { Passed, Readable, PerhapsReadable };

  /// A position among those passed, or an address.
  uintptr_t where = 0;
  uint64_t bits = 0;
  image::Scalar type;
  Place place = Place::Passed;
};

/// The arguments of one execution, with the host's own addresses.
class Arguments {
public:
  /// Completes those that the host has passed, which may fetch some from the device.
  Arguments(const RegionRef &region, const uint64_t *passed, int threads);

  uint64_t operator[](size_t position) const { return values[position]; }
  /// Nothing if it overflows, or divides by zero.
  std::optional<int64_t> evaluate(const image::Value &value) const;
  /// One for each parameter, with no allocations.
  std::vector<DevicePointer> asPlanArguments() const;
  std::vector<Operand> findOperands(std::span<const std::optional<Extent>> extents) const;
  /// The name of an argument that was loaded from where the operand may write, or null.
  const std::string *findClobbered(const Operand &written) const;
  /// The rows that the region writes before it reads them, in order. None if they are short.
  std::vector<HostRange> findOverwritten(const Operand &operand) const;
  /// Appends what the host gave for the value.
  void findClues(const image::Value &value, std::vector<Clue> &clues) const;

private:
  struct Load {
    size_t position;
    uintptr_t address;
    /// It lies in a variable or on this thread's stack.
    bool staysReadable = false;
  };

  uint64_t compute(const image::Value &value, bool &hasFailed) const;
  uint64_t load(const image::Source &source, uint64_t bytes);
  Operand operandAt(size_t position, std::optional<Extent> extent) const;

  std::span<const image::Parameter> parameters;
  std::vector<uint64_t> values;
  std::vector<Load> loads;
  HostRange readable;
};

} // namespace aclang::oclrt::automatic
