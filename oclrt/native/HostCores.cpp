#include "oclrt/native/NativeBackend.h"

#include "oclrt/HostMemory.h"
#include "oclrt/report/Profile.h"

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace aclang::oclrt::native {
namespace {

using aclang::native::HostKernel;

constexpr int64_t mostThreads = 256;

void barrier() {
#pragma omp barrier
}

/// Runs the `cpu` class's kernels on OpenMP's threads, each before its launch returns.
class HostCores final : public NativeBackend {
public:
  using NativeBackend::NativeBackend;

  std::unique_ptr<Backend> withOwnQueue() override {
    auto other = std::make_unique<HostCores>(info());
    other->open();
    return other;
  }

  Buffer allocate(uint64_t size) override {
    constexpr size_t alignment = 128;
    void *memory = nullptr;
    if (posix_memalign(&memory, alignment, size) != 0)
      return {};
    preferHugePages(memory, size);
    return {memory, reinterpret_cast<uintptr_t>(memory), size};
  }
  void release(const Buffer &buffer) override { std::free(buffer.handle); }
  void initialize(const Buffer &, DeviceAddress to, const void *from, uint64_t size) override {
    copyInParallel(std::bit_cast<void *>(to), from, size, info().computeUnits);
  }
  void read(const Buffer &, DeviceAddress from, void *to, uint64_t size) override {
    copyInParallel(to, std::bit_cast<const void *>(from), size, info().computeUnits);
  }

  KernelLimits limitsOf(LoadedProgram &, const image::Kernel &) override { return {mostThreads}; }

  Event launch(LoadedProgram &program, const LaunchRequest &request) override {
    auto kernel = reinterpret_cast<HostKernel>(
        const_cast<void *>(static_cast<NativeProgram &>(program).functionOf(request.kernel)));
    std::vector<void *> arguments = addressesOf(request);
    auto groups = static_cast<long>(request.groups);
    auto size = static_cast<int>(request.groupSize);
    long nextTask = 0;
    Stopwatch stopwatch;
    if (size == 1) {
#pragma omp parallel for schedule(static, 1) num_threads(std::min(groups, info().computeUnits))
      for (long group = 0; group < groups; ++group)
        kernel({group, 0, 1, &nextTask, [] {}}, arguments.data());
    }
    for (long group = 0; size > 1 && group < groups; ++group) {
      bool isWhole = true;
#pragma omp parallel num_threads(size) reduction(&& : isWhole)
      {
        isWhole = omp_get_num_threads() == size;
        if (isWhole)
          kernel({group, omp_get_thread_num(), size, &nextTask, barrier}, arguments.data());
      }
      if (!isWhole)
        throw CannotRun(concat("the host does not grant a team of ", size, " threads"));
    }
    return {std::bit_cast<void *>(stopwatch.seconds())};
  }
  void wait(Event) override {}
  bool hasEnded(Event) override { return true; }
  double retire(Event event) override { return std::bit_cast<double>(event.handle); }
  void detach() override {}
  void settle() override {}
  void finish() override {}
};

} // namespace

std::unique_ptr<Backend> makeHostCores(int64_t threadLimit) {
  int64_t cores = omp_get_num_procs();
  auto [l1Bytes, l2Bytes] = cachesOfOneThread();
  return std::make_unique<HostCores>(
      DeviceInfo{.platform = "OpenMP",
                 .name = "the host's cores",
                 .target = targets::findTarget("cpu"),
                 .isCpu = true,
                 .hasDouble = true,
                 .hasWideAtomics = true,
                 .followsPointers = true,
                 .reachesHostMemory = true,
                 .computeUnits = threadLimit > 0 ? std::min(cores, threadLimit) : cores,
                 .largestGroup = mostThreads,
                 .l1Bytes = l1Bytes,
                 .l2Bytes = l2Bytes,
                 .isNative = true});
}

} // namespace aclang::oclrt::native
