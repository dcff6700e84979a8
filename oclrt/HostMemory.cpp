#include "oclrt/HostMemory.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <link.h>
#include <pthread.h>
#include <span>
#include <string>
#include <sys/mman.h>
#include <sys/uio.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <vector>

namespace aclang::oclrt {

uintptr_t pointerAt(uintptr_t address) {
  uintptr_t value = 0;
  std::memcpy(&value, std::bit_cast<const void *>(address), sizeof value);
  return value;
}

void copyInParallel(void *to, const void *from, uint64_t size, int64_t cores) {
  constexpr uint64_t smallestShare = uint64_t{2} << 20;
  constexpr int64_t mostThreads = 8;
  uint64_t shares = std::clamp<uint64_t>(size / smallestShare, 1, std::min(cores, mostThreads));
  auto copyShare = [=](uint64_t share) {
    uint64_t begin = size / shares * share;
    uint64_t end = share + 1 == shares ? size : begin + size / shares;
    std::memcpy(static_cast<char *>(to) + begin, static_cast<const char *>(from) + begin,
                end - begin);
  };
  std::vector<std::jthread> helpers;
  for (uint64_t share = 1; share < shares; ++share) {
    try {
      helpers.emplace_back(copyShare, share);
    } catch (const std::system_error &) {
      copyShare(share);
    }
  }
  copyShare(0);
}

void preferHugePages(void *memory, uint64_t size) {
  constexpr uint64_t hugePage = uint64_t{2} << 20;
  uint64_t skip = -reinterpret_cast<uintptr_t>(memory) % hugePage;
  if (size >= skip + hugePage)
    madvise(static_cast<char *>(memory) + skip, (size - skip) / hugePage * hugePage, MADV_HUGEPAGE);
}

bool tryToRead(uintptr_t from, void *to, uint64_t size) {
  iovec target{to, size};
  iovec source{std::bit_cast<void *>(from), size};
  ssize_t copied = process_vm_readv(getpid(), &target, 1, &source, 1, 0);
  if (copied >= 0 || errno == EFAULT)
    return copied == static_cast<ssize_t>(size);
  // Some containers forbid that call. This one fails if nothing is mapped at the address.
  uintptr_t page = from - from % getpagesize();
  if (msync(std::bit_cast<void *>(page), from + size - page, MS_ASYNC) != 0)
    return false;
  std::memcpy(to, source.iov_base, size);
  return true;
}

bool isReadable(uintptr_t first, uint64_t size) {
  char byte = 0;
  return tryToRead(first, &byte, 1) && tryToRead(first + size - 1, &byte, 1);
}

bool isReadOnly(uintptr_t address) {
  iovec byte{std::bit_cast<void *>(address), 1};
  return process_vm_readv(getpid(), &byte, 1, &byte, 1, 0) < 0 && errno == EFAULT;
}

bool isConstantData(uintptr_t address) {
  auto holdsIt = [](dl_phdr_info *object, size_t, void *wanted) {
    uintptr_t offset = *static_cast<uintptr_t *>(wanted) - object->dlpi_addr;
    for (const auto &segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
      if ((segment.p_type == PT_GNU_RELRO ||
           (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)) &&
          offset - segment.p_vaddr < segment.p_memsz)
        return 1;
    return 0;
  };
  return dl_iterate_phdr(holdsIt, &address) != 0;
}

std::pair<uintptr_t, uint64_t> stackOfThisThread() {
  pthread_attr_t attributes;
  void *lowest = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  return {reinterpret_cast<uintptr_t>(lowest), size};
}

std::pair<int64_t, int64_t> cachesOfOneThread() {
  std::array<int64_t, 3> byLevel{};
  for (char index = '0';; ++index) {
    std::string folder = std::string("/sys/devices/system/cpu/cpu0/cache/index") + index;
    size_t level = 0;
    std::string type;
    int64_t kibibytes = 0;
    std::string sharers;
    if (!(std::ifstream(folder + "/level") >> level && std::ifstream(folder + "/type") >> type &&
          std::ifstream(folder + "/size") >> kibibytes &&
          std::ifstream(folder + "/shared_cpu_map") >> sharers))
      return {byLevel[1], byLevel[2]};
    int threads = 0;
    for (char digit : sharers)
      threads += digit == ',' ? 0 : std::popcount(std::stoul(std::string(1, digit), nullptr, 16));
    if (level < byLevel.size() && type != "Instruction")
      byLevel[level] = (kibibytes << 10) / std::max(threads, 1);
  }
}

} // namespace aclang::oclrt
