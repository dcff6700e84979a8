#include "oclrt/opencl/OpenCLBackend.h"

#include "oclrt/HostMemory.h"
#include "oclrt/opencl/ProgramBuilder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <unistd.h>

namespace aclang::oclrt::opencl {
namespace {

/// Unlike the wall clock, it stops while a kernel has taken the thread's core.
double secondsOfThisThread() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

using KernelHandle = std::unique_ptr<_cl_kernel, decltype(&clReleaseKernel)>;

struct OpenCLKernel {
  KernelHandle handle{nullptr, clReleaseKernel};
  /// What the driver has been told.
  std::shared_ptr<const std::vector<void *>> reachable;
};

struct OpenCLProgram : LoadedProgram {
  explicit OpenCLProgram(BuiltProgram built, std::string suffix = "")
      : built(std::move(built)), suffix(std::move(suffix)) {
    check(clGetProgramInfo(this->built.handle.get(), CL_PROGRAM_NUM_KERNELS, sizeof kernelCount,
                           &kernelCount, nullptr),
          "clGetProgramInfo");
  }

  /// Loading a binary is ten times as fast as building again, which is worth a few idle kernels.
  bool isMostlyUsed() const { return kernelCount - kernels.size() <= 2 + kernelCount / 8; }

  OpenCLKernel &kernel(const image::Kernel &described) {
    OpenCLKernel &kernel = kernels[&described];
    if (!kernel.handle)
      kernel.handle = create(described);
    return kernel;
  }

  KernelHandle create(const image::Kernel &described) const {
    cl_int status = CL_SUCCESS;
    KernelHandle handle(
        clCreateKernel(built.handle.get(), (described.name + suffix).c_str(), &status),
        clReleaseKernel);
    check(status, "clCreateKernel");
    return handle;
  }

  BuiltProgram built;
  /// Ends the names of its kernels.
  std::string suffix;
  std::map<const image::Kernel *, KernelLimits> limits;
  size_t kernelCount = 0;
  /// Whether the driver may yet have to compile a kernel.
  bool isIncomplete = !built.wasCached;
  std::map<const image::Kernel *, OpenCLKernel> kernels;
};

cl_event eventOf(Event event) { return static_cast<cl_event>(event.handle); }

double secondsBetween(Event event, cl_profiling_info from, cl_profiling_info to) {
  auto nanoseconds = [&](cl_profiling_info key) {
    cl_ulong time = 0;
    check(clGetEventProfilingInfo(eventOf(event), key, sizeof time, &time, nullptr),
          "clGetEventProfilingInfo");
    return time;
  };
  cl_ulong start = nanoseconds(from);
  return static_cast<double>(std::max(start, nanoseconds(to)) - start) * 1e-9;
}

double secondsOf(Event event) {
  return secondsBetween(event, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END);
}

class OpenCLBackend final : public Backend {
public:
  OpenCLBackend(Description device, KernelCache cache, Profile &profile)
      : device(std::move(device)), cache(std::move(cache)), profile(profile) {}

  const DeviceInfo &info() const override { return device.info; }

  void open() override {
    cl_int status = CL_SUCCESS;
    context = clCreateContext(nullptr, 1, &device.device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    openQueue();
  }

  std::unique_ptr<Backend> withOwnQueue() override {
    auto other = std::make_unique<OpenCLBackend>(device, cache, profile);
    other->context = context;
    other->shared = shared;
    other->openQueue();
    return other;
  }

  Buffer allocate(uint64_t size) override {
    if (size > device.largestBuffer)
      return {};
    if (!device.hasSvm) {
      constexpr unsigned offsetBits = 40;
      cl_mem_flags flags = CL_MEM_READ_WRITE | (mapsBuffers() ? CL_MEM_ALLOC_HOST_PTR : 0);
      return {clCreateBuffer(context, flags, size, nullptr, nullptr),
              takeBufferNumber() << offsetBits, size};
    }
    cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
    if (device.isHostMemory)
      flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER;
    void *memory = clSVMAlloc(context, flags, size, 0);
    if (memory != nullptr && device.isHostMemory)
      preferHugePages(memory, size);
    return {memory, reinterpret_cast<uintptr_t>(memory), size};
  }

  void release(const Buffer &buffer) override {
    if (device.hasSvm)
      clSVMFree(context, buffer.handle);
    else
      check(clReleaseMemObject(static_cast<cl_mem>(buffer.handle)), "clReleaseMemObject");
  }

  void write(const Buffer &buffer, DeviceAddress to, const void *from, uint64_t size) override {
    if (device.isHostMemory)
      settle();
    initialize(buffer, to, from, size);
  }

  /// OpenCL has no strided copy of shared virtual memory.
  bool writesRows() const override { return device.isHostMemory || !device.hasSvm; }

  void writeRows(const Buffer &buffer, DeviceAddress to, const void *from, Rows rows) override {
    if (device.hasSvm && device.isHostMemory) {
      settle();
      for (uint64_t offset = 0; offset < rows.span(); offset += rows.stride)
        initialize(buffer, to + offset, static_cast<const char *>(from) + offset, rows.bytes);
      return;
    }
    uint64_t offset = to - buffer.address;
    std::array<size_t, 3> first = {offset % rows.stride, offset / rows.stride, 0};
    std::array<size_t, 3> firstOnHost = {};
    std::array<size_t, 3> sizes = {rows.bytes, rows.count, 1};
    // A driver may refuse rows that cross its pitch, or that end with the buffer.
    if (device.hasSvm || buffer.isOnHost ||
        clEnqueueWriteBufferRect(queue, static_cast<cl_mem>(buffer.handle), CL_TRUE, first.data(),
                                 firstOnHost.data(), sizes.data(), rows.stride, 0, rows.stride, 0,
                                 from, 0, nullptr, nullptr) != CL_SUCCESS)
      write(buffer, to, from, rows.span());
  }

  void initialize(const Buffer &buffer, DeviceAddress to, const void *from,
                  uint64_t size) override {
    if (mapsBuffers() || buffer.isOnHost)
      return withMapped(buffer, to, size, CL_MAP_WRITE_INVALIDATE_REGION,
                        [&](void *mapped) { std::memcpy(mapped, from, size); });
    if (device.hasSvm)
      return copyShared(std::bit_cast<void *>(to), from, size);
    check(clEnqueueWriteBuffer(queue, static_cast<cl_mem>(buffer.handle), CL_TRUE,
                               to - buffer.address, size, from, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  void read(const Buffer &buffer, DeviceAddress from, void *to, uint64_t size) override {
    if (device.isHostMemory)
      settle();
    if (mapsBuffers() || buffer.isOnHost)
      return withMapped(buffer, from, size, CL_MAP_READ,
                        [&](void *mapped) { std::memcpy(to, mapped, size); });
    if (device.hasSvm)
      return copyShared(to, std::bit_cast<const void *>(from), size);
    check(clEnqueueReadBuffer(queue, static_cast<cl_mem>(buffer.handle), CL_TRUE,
                              from - buffer.address, size, to, 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }

  std::unique_ptr<LoadedProgram> load(std::string_view code, image::Format format) override {
    BuiltProgram built = buildProgram(context, device, cache, code, format);
    if (profile.isVerbose)
      say(concat("aclang: ", built.wasCached ? "loaded cached " : "built ",
                 image::formatNames[static_cast<size_t>(format)], " kernels"));
    auto program = std::make_unique<OpenCLProgram>(std::move(built));
    if (program->isIncomplete && !device.compilesLazily)
      complete(*program);
    return program;
  }

  void prebuild(std::string_view code, image::Format format) override {
    if (BuiltProgram built = buildProgram(context, device, cache, code, format); !built.wasCached)
      keepBinary(built, cache);
  }

  std::string buildBinary(std::string_view source) override {
    std::string binary = binaryOf(
        buildProgram(context, device, KernelCache(""), source, image::Format::Source).handle);
    if (binary.empty())
      throw Error(concat("the driver of '", device.info.name, "' gives out no binaries"));
    return binary;
  }

  std::unique_ptr<LoadedProgram> loadBinary(const std::string &path,
                                            const std::string &suffix) override {
    std::scoped_lock lock(shared->launchMutex);
    if (shared->binary == nullptr)
      shared->binary = loadProgram(context, device, path).release();
    if (queryText(clGetProgramInfo, shared->binary, CL_PROGRAM_KERNEL_NAMES).find(suffix) ==
        std::string::npos)
      throw Error(concat("'", path, "' does not have this region's kernels: it is from another ",
                         "program, an earlier build, or another class than '",
                         device.info.target->name, "'; build it again"));
    check(clRetainProgram(shared->binary), "clRetainProgram");
    return std::make_unique<OpenCLProgram>(
        BuiltProgram{{shared->binary, clReleaseProgram}, "", true}, suffix);
  }

  KernelLimits limitsOf(LoadedProgram &loaded, const image::Kernel &kernel) override {
    std::scoped_lock lock(shared->launchMutex);
    auto &program = static_cast<OpenCLProgram &>(loaded);
    if (auto known = program.limits.find(&kernel); known != program.limits.end())
      return known->second;
    KernelHandle handle = program.create(kernel);
    auto ask = [&](cl_kernel_work_group_info key) {
      int64_t value = 0;
      check(
          clGetKernelWorkGroupInfo(handle.get(), device.device, key, sizeof value, &value, nullptr),
          "clGetKernelWorkGroupInfo");
      return value;
    };
    return program.limits[&kernel] = {
               std::min(ask(CL_KERNEL_WORK_GROUP_SIZE), device.info.largestGroup),
               ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), ask(CL_KERNEL_LOCAL_MEM_SIZE)};
  }

  Event launch(LoadedProgram &loaded, const LaunchRequest &request) override {
    // A kernel object holds one set of arguments.
    std::scoped_lock lock(shared->launchMutex);
    auto &program = static_cast<OpenCLProgram &>(loaded);
    if (program.kernels.contains(&request.kernel))
      return enqueue(program.kernel(request.kernel), request);
    // A driver loads a kernel's code at its first launch.
    if (!program.isIncomplete) {
      double before = secondsOfThisThread();
      Event event = enqueue(program.kernel(request.kernel), request);
      profile.noteStartup("first launch", secondsOfThisThread() - before);
      return event;
    }

    finish();
    Stopwatch stopwatch;
    OpenCLKernel &kernel = program.kernel(request.kernel);
    if (program.isMostlyUsed())
      complete(program);
    Event event = enqueue(kernel, request);
    wait(event);
    profile.noteStartup("first launch", stopwatch.seconds() - secondsOf(event));
    return event;
  }

  void wait(Event event) override {
    cl_event handle = eventOf(event);
    check(clWaitForEvents(1, &handle), "clWaitForEvents");
  }

  bool hasEnded(Event event) override {
    cl_int state = CL_COMPLETE;
    check(clGetEventInfo(eventOf(event), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                         nullptr),
          "clGetEventInfo");
    return state <= CL_COMPLETE;
  }

  std::optional<double> secondsQueued(Event event) override {
    return secondsBetween(event, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START);
  }

  double retire(Event event) override {
    double seconds = secondsOf(event);
    clReleaseEvent(eventOf(event));
    return seconds;
  }

  void detach() override {
    ++detachments;
    check(clFlush(queue), "clFlush");
  }

  void settle() override {
    // If threads store out of order, the cost is one more wait. A forked child, which frees its
    // globals at exit, has no driver to wait for.
    if (uint64_t seen = detachments; (seen != settled || isQueueShared) && getpid() == process) {
      finish();
      settled = seen;
    }
  }

  NativeHandles nativeHandles() const override {
    return {device.platform, device.device, context, queue};
  }

  void shareQueue() override { isQueueShared = true; }

  /// A buffer that is made over shared virtual memory has that memory as its storage.
  void *retainNative(const Buffer &buffer) override {
    cl_int status = CL_SUCCESS;
    auto *memory = static_cast<cl_mem>(buffer.handle);
    if (device.hasSvm || buffer.isOnHost)
      memory = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, buffer.size,
                              buffer.handle, &status);
    else
      status = clRetainMemObject(memory);
    check(status, "making a buffer for the program");
    return memory;
  }

  void finish() override { check(clFinish(queue), "clFinish"); }

  uint32_t failureCode() override {
    uint32_t code = 0;
    read(control, control.address + image::failureWord * sizeof code, &code, sizeof code);
    return code;
  }

private:
  /// What the queues of one device have in common.
  struct Shared {
    std::mutex launchMutex;
    /// Loading one can reprogram an FPGA, so it is done once.
    cl_program binary = nullptr;
    std::atomic<uint64_t> buffersMade = 0;
    std::atomic<bool> warnedAboutCache = false;
  };

  void openQueue() {
    cl_int status = CL_SUCCESS;
    queue = clCreateCommandQueue(context, device.device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "clCreateCommandQueue");
    static constexpr std::array<uint32_t, image::controlWords> zeros{};
    control = allocate(sizeof zeros);
    if (control.handle == nullptr)
      throw Error(concat("'", device.info.name, "' has no free memory"));
    write(control, control.address, zeros.data(), sizeof zeros);
  }

  bool mapsBuffers() const { return device.info.target->mapsBuffers && !device.isHostMemory; }

  template <class Use>
  void withMapped(const Buffer &buffer, DeviceAddress first, uint64_t size, cl_map_flags flags,
                  Use use) {
    void *mapped = std::bit_cast<void *>(first);
    if (buffer.isOnHost)
      return use(mapped);
    auto *memory = static_cast<cl_mem>(buffer.handle);
    cl_int status = CL_SUCCESS;
    if (device.hasSvm)
      status = clEnqueueSVMMap(queue, CL_TRUE, flags, mapped, size, 0, nullptr, nullptr);
    else
      mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, first - buffer.address, size, 0,
                                  nullptr, nullptr, &status);
    check(status, "mapping a buffer");
    use(mapped);
    check(device.hasSvm ? clEnqueueSVMUnmap(queue, mapped, 0, nullptr, nullptr)
                        : clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr),
          "unmapping a buffer");
    finish();
  }

  void complete(OpenCLProgram &program) {
    program.isIncomplete = false;
    if (!keepBinary(program.built, cache) && !shared->warnedAboutCache.exchange(true))
      say(concat("aclang: warning: cannot keep built kernels in '", cache.path().string(),
                 "'; set ACLANG_CACHE_DIR to a writable folder for faster starts"));
  }

  void setArguments(cl_kernel kernel, const LaunchRequest &request) const {
    cl_uint position = 0;
    auto set = [&](size_t size, const void *value) {
      check(clSetKernelArg(kernel, position++, size, value), "clSetKernelArg");
    };
    auto wordOf = [](const KernelArgument &argument) {
      return argument.bits - (argument.type.isPointer ? argument.buffer.address : 0);
    };
    bool packs = request.kernel.packsNumbers;
    for (const KernelArgument &argument : request.arguments) {
      if (argument.type.isPointer)
        setBuffer(kernel, position++, argument.buffer);
      if (uint64_t word = wordOf(argument); !packs)
        set(argument.type.bytes, &word);
    }
    for (size_t first = 0; packs && first < request.arguments.size();
         first += image::wordsPerPack) {
      std::array<uint64_t, image::wordsPerPack> pack{};
      std::ranges::transform(request.arguments.subspan(first) | std::views::take(pack.size()),
                             pack.begin(), wordOf);
      set(sizeof pack, pack.data());
    }
    if (request.kernel.takesControl)
      setBuffer(kernel, position, control);
  }

  Event enqueue(OpenCLKernel &state, const LaunchRequest &request) const {
    cl_kernel kernel = state.handle.get();
    setArguments(kernel, request);
    if (!device.isHostMemory && request.reachable && request.reachable != state.reachable) {
      declareReachable(kernel, *request.reachable);
      state.reachable = request.reachable;
    }

    size_t groupSize = request.groupSize;
    size_t workItems = request.groups * groupSize;
    cl_event event = nullptr;
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &workItems, &groupSize, 0,
                                           nullptr, &event);
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE)
      throw CannotRun(
          concat("'", device.info.name, "' cannot run it with ", groupSize, " threads in a team"));
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES)
      throw CannotRun(concat("'", device.info.name, "' lacks the resources to launch it"));
    check(status, "clEnqueueNDRangeKernel");
    return {event};
  }

  /// The top bits are set, so that no such address is also a host pointer.
  uint64_t takeBufferNumber() { return (uint64_t{1} << 22) + shared->buffersMade++; }

  void copyShared(void *to, const void *from, uint64_t size) {
    if (device.isHostMemory)
      copyInParallel(to, from, size, device.info.computeUnits);
    else
      check(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, nullptr, nullptr),
            "clEnqueueSVMMemcpy");
  }

  void setBuffer(cl_kernel kernel, cl_uint position, const Buffer &buffer) const {
    if (device.hasSvm && buffer.handle != nullptr)
      check(clSetKernelArgSVMPointer(kernel, position, buffer.handle), "clSetKernelArgSVMPointer");
    else
      check(clSetKernelArg(kernel, position, sizeof(void *),
                           static_cast<const void *>(&buffer.handle)),
            "clSetKernelArg");
  }

  static void declareReachable(cl_kernel kernel, const std::vector<void *> &pointers) {
    check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                              pointers.size() * sizeof(void *),
                              static_cast<const void *>(pointers.data())),
          "clSetKernelExecInfo");
  }

  Description device;
  KernelCache cache;
  Profile &profile;
  pid_t process = getpid();
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  Buffer control;
  std::shared_ptr<Shared> shared = std::make_shared<Shared>();
  std::atomic<uint64_t> detachments = 0;
  std::atomic<uint64_t> settled = 0;
  std::atomic<bool> isQueueShared = false;
};

} // namespace

std::unique_ptr<Backend> makeBackend(Description device, KernelCache cache, Profile &profile) {
  return std::make_unique<OpenCLBackend>(std::move(device), std::move(cache), profile);
}

} // namespace aclang::oclrt::opencl
