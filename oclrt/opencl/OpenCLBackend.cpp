#include "oclrt/opencl/OpenCLBackend.h"

#include "oclrt/HostMemory.h"
#include "oclrt/opencl/ProgramBuilder.h"

#include <bit>

namespace aclang::oclrt::opencl {
namespace {

using KernelHandle = std::unique_ptr<_cl_kernel, decltype(&clReleaseKernel)>;

struct OpenCLProgram : LoadedProgram {
  explicit OpenCLProgram(ProgramHandle handle) : handle(std::move(handle)) {}

  cl_kernel kernel(const std::string &name) {
    if (auto found = kernels.find(name); found != kernels.end())
      return found->second.get();
    cl_int status = CL_SUCCESS;
    KernelHandle created(clCreateKernel(handle.get(), name.c_str(), &status), clReleaseKernel);
    check(status, "clCreateKernel");
    return kernels.emplace(name, std::move(created)).first->second.get();
  }

  ProgramHandle handle;
  std::map<std::string, KernelHandle> kernels;
};

class OpenCLBackend final : public Backend {
public:
  OpenCLBackend(Description device, KernelCache cache, const Profile &profile)
      : device(std::move(device)), cache(std::move(cache)), profile(profile) {}

  const DeviceInfo &info() const override { return device.info; }

  void open() override {
    cl_int status = CL_SUCCESS;
    context = clCreateContext(nullptr, 1, &device.device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(context, device.device, 0, &status);
    check(status, "clCreateCommandQueue");
    std::array<uint32_t, 32> zeros{};
    control = allocate(sizeof zeros);
    if (control.handle == nullptr)
      throw Error(concat("'", device.info.name, "' has no free memory"));
    write(control, control.address, zeros.data(), sizeof zeros);
  }

  Buffer allocate(uint64_t size) override {
    if (!device.hasSvm) {
      constexpr unsigned offsetBits = 40;
      return {clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, nullptr),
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
    if (device.hasSvm)
      return copyShared(std::bit_cast<void *>(to), from, size);
    check(clEnqueueWriteBuffer(queue, static_cast<cl_mem>(buffer.handle), CL_TRUE,
                               to - buffer.address, size, from, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  void read(const Buffer &buffer, DeviceAddress from, void *to, uint64_t size) override {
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
    if (!built.isCached && !warnedAboutCache.exchange(true))
      say(concat("aclang: warning: cannot keep built kernels in '", cache.path().string(),
                 "'; set ACLANG_CACHE_DIR to a writable folder for faster starts"));
    return std::make_unique<OpenCLProgram>(std::move(built.handle));
  }

  void launch(LoadedProgram &program, const LaunchRequest &request) override {
    // A kernel object holds one set of arguments.
    std::scoped_lock lock(launchMutex);
    cl_kernel kernel = static_cast<OpenCLProgram &>(program).kernel(request.kernel.name);
    cl_uint position = 0;
    for (const KernelArgument &argument : request.arguments) {
      uint64_t bits = argument.bits;
      if (argument.type.isPointer) {
        setBuffer(kernel, position++, argument.buffer);
        bits -= argument.buffer.address;
      }
      check(clSetKernelArg(kernel, position++, argument.type.bytes, &bits), "clSetKernelArg");
    }
    if (request.kernel.takesControl)
      setBuffer(kernel, position, control);
    if (!device.isHostMemory && !request.reachable.empty())
      declareReachable(kernel, request.reachable);

    size_t groupSize = request.groupSize;
    size_t workItems = request.groups * groupSize;
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &workItems, &groupSize, 0,
                                           nullptr, nullptr);
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE)
      throw CannotRun(
          concat("'", device.info.name, "' cannot run it with ", groupSize, " threads in a team"));
    check(status, "clEnqueueNDRangeKernel");
  }

  void finish() override { check(clFinish(queue), "clFinish"); }

  uint32_t failureCode() override {
    uint32_t code = 0;
    read(control, control.address + image::failureWord * sizeof code, &code, sizeof code);
    return code;
  }

private:
  /// The top bits are set, so that no such address is also a host pointer.
  uint64_t takeBufferNumber() { return (uint64_t{1} << 22) + buffersMade++; }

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

  static void declareReachable(cl_kernel kernel, std::span<const Buffer> buffers) {
    std::vector<void *> pointers;
    for (const Buffer &buffer : buffers)
      pointers.push_back(buffer.handle);
    check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                              pointers.size() * sizeof(void *),
                              static_cast<const void *>(pointers.data())),
          "clSetKernelExecInfo");
  }

  Description device;
  KernelCache cache;
  const Profile &profile;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  Buffer control;
  std::mutex launchMutex;
  std::atomic<uint64_t> buffersMade = 0;
  std::atomic<bool> warnedAboutCache = false;
};

} // namespace

std::unique_ptr<Backend> makeBackend(Description device, KernelCache cache,
                                     const Profile &profile) {
  return std::make_unique<OpenCLBackend>(std::move(device), std::move(cache), profile);
}

} // namespace aclang::oclrt::opencl
