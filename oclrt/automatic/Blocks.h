#pragma once

#include "oclrt/data/DataTable.h"

namespace aclang::oclrt::automatic {

using image::automatic::Origin;

/// An allocation, or an array on the stack or with static storage.
struct Block {
  HostRange range;
  Origin origin = Origin::Malloc;
  /// Part of the allocator's own record of it.
  uint8_t mark = 0;

  /// Whether it still has those bounds, as far as that record tells. This takes a system call.
  bool isAlive() const;
};

/// The blocks that tracked code has announced. It may forget one. Thread-safe.
/// Each thread knows only its own stack.
class Blocks {
public:
  static Blocks &get();

  void add(Block block);
  void remove(uintptr_t begin, Origin origin);
  /// Forgets and returns the next block of this thread's stack below the address, if there is one.
  static std::optional<Block> popBelow(uintptr_t top);
  /// If a block starts at `base`, the pointer below it stands for that block.
  void noteOffset(uintptr_t base, uintptr_t pointer);
  std::vector<Block> findOwners(uintptr_t pointer);
  /// The block that holds the address, or ends at it. Code that announces nothing may have freed
  /// it.
  std::optional<Block> find(uintptr_t address);

private:
  static constexpr size_t slots = size_t{1} << 16;

  static size_t slotOf(uintptr_t address) { return (address >> 4) % slots; }
  std::optional<Block> findLarge(uintptr_t address);
  std::optional<Block> findSmall(uintptr_t address);
  void erase(std::map<uintptr_t, Block>::iterator entry);

  std::mutex mutex;
  std::map<uintptr_t, Block> large;
  /// Pointers, each with the start of its block.
  std::set<std::pair<uintptr_t, uintptr_t>> offsets;
  /// How many large blocks start in each slot, so that most calls of `free` take no lock.
  std::array<std::atomic<uint32_t>, slots> starts{};
  /// Programs make small blocks by the million, so a newer one takes an older one's slot.
  std::array<std::atomic<uint64_t>, slots> small{};
};

} // namespace aclang::oclrt::automatic
