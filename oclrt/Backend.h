#pragma once

#include "image/Image.h"
#include "targets/Target.h"

#include <memory>
#include <optional>
#include <span>

namespace aclang::oclrt {

/// The same number in arguments and in device memory. It is a real pointer where the device shares
/// virtual memory with the host, and otherwise a buffer's number and an offset.
using DeviceAddress = uint64_t;

struct DeviceInfo {
  std::string platform;
  std::string name;
  std::string vendor;
  std::string driverVersion;
  const targets::Target *target = nullptr;
  /// Best first.
  std::vector<image::Format> formats;
  bool isCpu = false;
  bool hasDouble = false;
  bool hasWideAtomics = false;
  /// Whether a kernel can follow a DeviceAddress that it loads from memory.
  bool followsPointers = false;
  /// Whether a kernel can follow any pointer of the host's.
  bool reachesHostMemory = false;
  /// Whether the host can follow a DeviceAddress.
  bool isReadableByHost = false;
  int64_t computeUnits = 1;
  int64_t largestGroup = 1;
  int64_t vectorBytes = 16;
  int64_t localBytes = 0;
  /// Of a core of the host, if the device runs there. Otherwise zero.
  int64_t l1Bytes = 0;
  int64_t l2Bytes = 0;
  /// Zero stands for no limit.
  uint64_t memoryBytes = 0;
  uint64_t argumentBytes = 0;
  /// Its kernels are part of the program, and no driver builds them.
  bool isNative = false;

  std::string fullName() const { return platform + ": " + name; }
};

struct Buffer {
  void *handle = nullptr;
  DeviceAddress address = 0;
  uint64_t size = 0;
  /// The device had no room, so this is plain memory of the host's.
  bool isOnHost = false;
};

struct KernelArgument {
  image::Scalar type;
  /// The value, or for a pointer its DeviceAddress.
  uint64_t bits = 0;
  /// The buffer that a pointer belongs to, though it may point outside it. May be empty.
  Buffer buffer;
};

/// Stretches of memory of one length, a fixed distance apart.
struct Rows {
  uint64_t bytes = 0;
  uint64_t stride = 0;
  uint64_t count = 1;

  uint64_t span() const { return (count - 1) * stride + bytes; }
};

/// A launched kernel.
struct Event {
  void *handle = nullptr;
};

/// The driver's own objects, for programs that call it too.
struct NativeHandles {
  void *platform = nullptr;
  void *device = nullptr;
  void *context = nullptr;
  void *queue = nullptr;
};

/// Built kernels. Keeps its back end's objects alive.
class LoadedProgram {
public:
  virtual ~LoadedProgram() = default;
};

struct KernelLimits {
  int64_t largestGroup = 1;
  /// Smaller groups leave part of a compute unit idle.
  int64_t smallestGroup = 1;
  int64_t localBytes = 0;
};

struct LaunchRequest {
  const image::Kernel &kernel;
  uint64_t groups;
  uint64_t groupSize;
  std::span<const KernelArgument> arguments;
  /// The handles of the buffers that the kernel may reach through pointers that it loads. The
  /// same list stays the same object.
  std::shared_ptr<const std::vector<void *>> reachable;
};

/// One device behind its driver, with one in-order queue. Any thread may call any method.
/// Failures throw Error, or CannotRun where the host could still stand in.
class Backend {
public:
  virtual ~Backend() = default;

  virtual const DeviceInfo &info() const = 0;
  /// Must be called once, before anything below.
  virtual void open() = 0;
  /// The same device, memory and programs, open, with another queue and control block.
  virtual std::unique_ptr<Backend> withOwnQueue() = 0;

  /// Returns an empty buffer if the device has no room.
  virtual Buffer allocate(uint64_t size) = 0;
  virtual void release(const Buffer &buffer) = 0;
  /// These return when the copy is complete. Only detached kernels may be using the range.
  virtual void write(const Buffer &buffer, DeviceAddress to, const void *from, uint64_t size) = 0;
  virtual void read(const Buffer &buffer, DeviceAddress from, void *to, uint64_t size) = 0;
  /// Whether `writeRows` is faster than writing all that the rows span.
  virtual bool writesRows() const { return false; }
  /// It may write what lies between them too.
  virtual void writeRows(const Buffer &buffer, DeviceAddress to, const void *from, Rows rows) {
    write(buffer, to, from, rows.span());
  }
  /// Like `write`, for a range that no kernel is using.
  virtual void initialize(const Buffer &buffer, DeviceAddress to, const void *from,
                          uint64_t size) = 0;

  virtual std::unique_ptr<LoadedProgram> load(std::string_view code, image::Format format) = 0;
  /// Leaves the program in the kernel cache, with every kernel compiled.
  virtual void prebuild(std::string_view code, image::Format format) = 0;
  /// The driver's binary for this source.
  virtual std::string buildBinary(std::string_view source) = 0;
  /// The kernels of a whole program's binary whose names end in the suffix. Throws Error if the
  /// driver refuses the file, or it has none.
  virtual std::unique_ptr<LoadedProgram> loadBinary(const std::string &path,
                                                    const std::string &suffix) = 0;
  virtual KernelLimits limitsOf(LoadedProgram &program, const image::Kernel &kernel) = 0;
  /// The result must be retired.
  virtual Event launch(LoadedProgram &program, const LaunchRequest &request) = 0;
  /// Waits for the kernel, and so for all before it.
  virtual void wait(Event event) = 0;
  virtual bool hasEnded(Event event) = 0;
  /// How long a kernel that has ended stood in the queue, if the driver says.
  virtual std::optional<double> secondsQueued(Event) { return std::nullopt; }
  /// Forgets a kernel that has ended, and returns the seconds that it ran.
  virtual double retire(Event event) = 0;
  /// Says that the host goes on without waiting for what is queued.
  virtual void detach() = 0;
  /// Waits for the detached kernels.
  virtual void settle() = 0;
  /// Waits for everything in the queue.
  virtual void finish() = 0;
  virtual NativeHandles nativeHandles() const = 0;
  /// Says that the program may put commands of its own into the queue from now on.
  virtual void shareQueue() {}
  /// The driver's object for a buffer, which the caller must release. Null if there is none.
  virtual void *retainNative(const Buffer &) { return nullptr; }
  /// The code that a finished kernel has left in the control block, or zero.
  virtual uint32_t failureCode() = 0;
};

} // namespace aclang::oclrt
