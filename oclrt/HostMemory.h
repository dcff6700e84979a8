#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace aclang::oclrt {

inline uintptr_t addressOf(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }

struct HostRange {
  uintptr_t begin = 0;
  uint64_t size = 0;

  uintptr_t end() const { return begin + size; }
  bool contains(HostRange other) const { return other.begin >= begin && other.end() <= end(); }
  bool overlaps(HostRange other) const { return other.begin < end() && begin < other.end(); }
};

inline HostRange hull(HostRange a, HostRange b) {
  uintptr_t begin = std::min(a.begin, b.begin);
  return {begin, std::max(a.end(), b.end()) - begin};
}

/// The value of the pointer that lies at this address.
uintptr_t pointerAt(uintptr_t address);

/// memcpy on up to `cores` threads. One core cannot saturate the memory bus.
void copyInParallel(void *to, const void *from, uint64_t size, int64_t cores);

/// Asks for huge pages, which make fresh memory several times cheaper to touch.
void preferHugePages(void *memory, uint64_t size);

/// memcpy that returns false, rather than fault, if the source is not readable.
bool tryToRead(uintptr_t from, void *to, uint64_t size);

/// Judged by its first and last bytes.
bool isReadable(uintptr_t first, uint64_t size);

/// Tries to store the byte that is there. False if that cannot be found out.
bool isReadOnly(uintptr_t address);

/// Whether the address is in the constant data of the program or of a library.
bool isConstantData(uintptr_t address);

/// A thread's share of the first- and second-level data caches, in bytes. Zeros if not known.
std::pair<int64_t, int64_t> cachesOfOneThread();

/// Its lowest address and its size, or zeros if they are not known.
std::pair<uintptr_t, uint64_t> stackOfThisThread();

} // namespace aclang::oclrt
