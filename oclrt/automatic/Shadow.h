#pragma once

#include "oclrt/data/DataTable.h"

namespace aclang::oclrt::automatic {

/// A byte of flags for each stretch of the address space, which any thread can test without a lock.
/// Far-apart stretches share one, so a flag only means "perhaps".
class Shadow {
public:
  enum Flag : uint8_t { OnDevice = 1, OnlyOnDevice = 2, StartsBlock = 4 };
  struct Marked {
    HostRange range;
    Flag flag;
  };

  bool mayHave(HostRange range, Flag flag) const;
  /// One thread at a time may change it.
  void mark(HostRange range, Flag flag);
  /// Clears the flags in the range, apart from those that are still called for.
  void redraw(HostRange range, std::span<const Marked> all);

private:
  static constexpr uint64_t stretch = 256;
  static constexpr uint64_t cellCount = uint64_t{1} << 26;

  /// The number of its first cell, and how many it has.
  static std::pair<uint64_t, uint64_t> cellsOf(HostRange range);
  std::atomic_ref<uint8_t> cell(uint64_t number) const {
    return std::atomic_ref(cells.load(std::memory_order_relaxed)[number % cellCount]);
  }

  std::atomic<uint8_t *> cells = nullptr;
};

} // namespace aclang::oclrt::automatic
