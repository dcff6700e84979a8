#pragma once

#include <cstdint>
#include <string>
#include <tuple>

/// What code built with -foffload-check and the runtime agree on. It only grows, as the image does.
namespace aclang::image::checks {

enum class Mode : uint8_t { Off, Data, Compare };

/// The device keeps one of these for each byte of an allocation, unless they are all `Current`.
enum State : uint8_t { Current = 0, Unsent = 1, Stale = 2, Unmapped = 4 };

/// What a plan can ask about a pointer. The last three do not depend on it.
enum class Field : uint8_t {
  First,  ///< The offset of the first byte that it may reach.
  End,    ///< And of the byte past the last.
  States, ///< That of the first byte, or null.
  Report,
  Table,     ///< Every allocation, in order.
  TableSize, ///< Below zero if kernels cannot look an address up.
};

struct TableEntry {
  uint64_t begin;
  uint64_t end;
  uint64_t states;
};

struct Finding {
  /// One more than the number of the plan's access, so zero in a free slot.
  uint32_t access;
  uint32_t unused;
  uint64_t state;
  /// The pointer, and how far from it the access was.
  uint64_t origin;
  int64_t offset;
};

/// A report is this many findings, and then room to which a stray access is diverted. The first
/// slot is for such an access.
inline constexpr int64_t findingSlots = 64;
inline constexpr int64_t spareBytes = 4096;

/// A load or a store that a kernel checks.
struct Access {
  std::string file;
  uint64_t line = 0;
  std::string name;
  /// Zero unless `name` is an array.
  uint64_t elementBytes = 0;
  bool writes = false;
  auto fields() { return std::tie(file, line, name, elementBytes, writes); }
};

/// Before an access, host code tests its bit in `__oclrt_check_pages[address / page % pageSlots]`.
inline constexpr uint64_t pageBytes = 4096;
inline constexpr uint64_t pageSlots = uint64_t{1} << 24;
enum Interest : uint8_t { InReads = 1, InWrites = 2 };

/// What host code does to the object that a pointer leads to, beyond its own loads and stores.
enum class Use : uint8_t { HandsOn, Overwrites, Frees };

} // namespace aclang::image::checks
