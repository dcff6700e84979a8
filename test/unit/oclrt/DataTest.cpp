#include "oclrt/data/DataEnvironment.h"
#include "oclrt/queues/Backlog.h"

#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <cstring>

using namespace aclang;
using namespace aclang::oclrt;

namespace {

/// A device whose memory is on the heap, up to a limit.
class HeapBackend : public Backend {
public:
  const DeviceInfo &info() const override { return description; }
  void open() override {}
  std::unique_ptr<Backend> withOwnQueue() override { return std::make_unique<HeapBackend>(); }
  Buffer allocate(uint64_t size) override {
    if (held + size > limit)
      return {};
    held += size;
    ++allocations;
    auto &storage = buffers.emplace_back(size);
    return {storage.data(), reinterpret_cast<uintptr_t>(storage.data()), size};
  }
  void release(const Buffer &buffer) override { held -= buffer.size; }
  void write(const Buffer &, DeviceAddress to, const void *from, uint64_t size) override {
    std::memcpy(std::bit_cast<void *>(to), from, size);
  }
  void read(const Buffer &, DeviceAddress from, void *to, uint64_t size) override {
    std::memcpy(to, std::bit_cast<void *>(from), size);
  }
  std::unique_ptr<LoadedProgram> load(std::string_view, image::Format) override { return nullptr; }
  void prebuild(std::string_view, image::Format) override {}
  std::string buildBinary(std::string_view) override { return ""; }
  std::unique_ptr<LoadedProgram> loadBinary(const std::string &, const std::string &) override {
    return nullptr;
  }
  KernelLimits limitsOf(LoadedProgram &, const image::Kernel &) override { return {}; }
  void initialize(const Buffer &buffer, DeviceAddress to, const void *from,
                  uint64_t size) override {
    write(buffer, to, from, size);
  }
  Event launch(LoadedProgram &, const LaunchRequest &) override { return {}; }
  void wait(Event) override { ++waits; }
  bool hasEnded(Event) override { return false; }
  double retire(Event) override { return kernelSeconds; }
  void detach() override {}
  void settle() override {}
  NativeHandles nativeHandles() const override { return {}; }
  void finish() override {}
  uint32_t failureCode() override { return 0; }

  uint64_t limit = 8 << 20;
  uint64_t held = 0;
  int allocations = 0;
  int waits = 0;
  double kernelSeconds = 0;

private:
  DeviceInfo description;
  std::vector<std::vector<char>> buffers;
};

class Data : public testing::Test {
protected:
  /// `map(tofrom: values[first:count])`
  DataItem section(size_t first, size_t count) {
    return {{addressOf(&values[first]), count * sizeof(int)},
            addressOf(values.data()),
            "values",
            true,
            true};
  }
  int *enter(const DataItem &item) {
    return std::bit_cast<int *>(
        data.enter({&item, 1}, {}, {{"a.c", 1}}).front().value_or(DevicePointer{}).address);
  }
  void leave(const DataItem &item) { data.exit({&item, 1}, {}, {}); }

  HeapBackend backend;
  DeviceMemory memory{backend};
  Profile profile;
  Lanes lanes{backend, memory, profile};
  DataEnvironment data{lanes, memory, profile};
  std::array<int, 16> values{};
};

} // namespace

TEST_F(Data, CopiesOnlyWhenTheCountLeavesOrReachesZero) {
  values[5] = 1;
  int *device = enter(section(4, 8));
  values[5] = 2;
  EXPECT_EQ(enter(section(5, 1)), device);
  EXPECT_EQ(device[5], 1);
  device[5] = 3;
  leave(section(5, 1));
  EXPECT_EQ(values[5], 2);
  leave(section(4, 8));
  EXPECT_EQ(values[5], 3);
  EXPECT_FALSE(data.find(addressOf(&values[5])));
}

TEST_F(Data, AConstructCountsEachMappingOnce) {
  std::array items = {section(2, 2), section(0, 8)};
  data.enter(items, {}, {});
  leave(section(0, 8));
  EXPECT_FALSE(data.find(addressOf(values.data())));
}

TEST_F(Data, DeleteCannotOverrideAStructuredCount) {
  DataItem held = section(0, 4);
  held.structured = true;
  enter(held);
  DataItem deleted = section(0, 4);
  deleted.finalize = true;
  leave(deleted);
  EXPECT_TRUE(data.find(addressOf(values.data())));
}

TEST_F(Data, APartlyPresentSectionIsAnError) {
  enter(section(0, 8));
  EXPECT_THROW(enter(section(4, 8)), Error);
}

TEST_F(Data, ABarePointerFindsASectionThatStartsPastIt) {
  EXPECT_EQ(enter(section(0, 0)), nullptr);
  int *device = enter(section(4, 8));
  EXPECT_EQ(enter(section(0, 0)), device);
}

TEST_F(Data, AnAttachedPointerKeepsItsValueOnEachSide) {
  int *pointer = values.data();
  DataItem holder{{addressOf(static_cast<void *>(&pointer)), 8},
                  addressOf(static_cast<void *>(&pointer)),
                  "pointer",
                  true,
                  true};
  std::array items = {holder, section(0, 16)};
  std::array attachments = {Attachment{holder.base, addressOf(pointer)}};
  auto bases = data.enter(items, attachments, {});
  data.update({&holder, 1}, {});
  EXPECT_EQ(*std::bit_cast<DeviceAddress *>(bases[0]->address), bases[1]->address);
  data.exit(items, {}, {});
  EXPECT_EQ(pointer, values.data());
}

TEST_F(Data, BuffersAreReused) {
  for (int round = 0; round < 10; ++round) {
    DeviceAddress large = memory.allocate(1 << 20).address;
    DeviceAddress small = memory.allocate(40).address;
    EXPECT_TRUE(memory.free(large) && memory.free(small));
  }
  EXPECT_EQ(backend.allocations, 2);
}

TEST_F(Data, KeptBuffersGiveWayWhenMemoryRunsOut) {
  memory.free(memory.allocate(3 << 20).address);
  EXPECT_EQ(memory.allocate(7 << 20).size, 7U << 20);
  EXPECT_THROW(memory.allocate(2 << 20), Error);
}

TEST_F(Data, OnlyAWorkloadThatWasBriefIsLeftRunning) {
  auto object = std::make_shared<Object>();
  object->image.regions.emplace_back();
  // It stays registered for the exit of the process, so it must outlive the fixture.
  static HeapBackend device;
  static DeviceMemory deviceMemory(device);
  static Profile totals;
  static Backlog backlog(device, deviceMemory, totals);
  auto waitsFor = [&](std::optional<uint64_t> workload) {
    int before = device.waits;
    backlog.end({.region = {object}, .workload = workload, .queued = {Event{}}});
    return device.waits > before;
  };
  device.kernelSeconds = 1e-3;
  EXPECT_TRUE(waitsFor(1) && waitsFor(1));
  device.kernelSeconds = 1e-6;
  EXPECT_TRUE(waitsFor(1));
  EXPECT_FALSE(waitsFor(1));
  EXPECT_TRUE(waitsFor(2));
  EXPECT_TRUE(waitsFor(std::nullopt) && waitsFor(std::nullopt));

  int left = 0;
  while (left < 1000 && !waitsFor(1))
    ++left;
  EXPECT_LT(left, 100);
}
