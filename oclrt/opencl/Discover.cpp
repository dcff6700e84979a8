#include "oclrt/opencl/Discover.h"

#include "oclrt/HostMemory.h"
#include "oclrt/opencl/DriverThreads.h"
#include "oclrt/opencl/OpenCLBackend.h"

#include <algorithm>
#include <cstdlib>

namespace aclang::oclrt::opencl {
namespace {

template <class Id, class Query> std::vector<Id> queryList(Query query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<Id> ids(count);
  return count > 0 && query(count, ids.data(), nullptr) == CL_SUCCESS ? ids : std::vector<Id>();
}

bool isPoclOnCpu(const Description &description) {
  return description.info.isCpu && description.info.platform == "Portable Computing Language";
}

Description describe(cl_platform_id platform, cl_device_id device, const Settings &settings) {
  auto text = [&](cl_device_info key) { return queryText(clGetDeviceInfo, device, key); };
  std::string extensions = " " + text(CL_DEVICE_EXTENSIONS) + " ";
  auto has = [&](const std::string &extension) {
    return extensions.find(" " + extension + " ") != std::string::npos;
  };
  std::string platformVersion = queryText(clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
  auto type = queryDevice<cl_device_type>(device, CL_DEVICE_TYPE);
  auto svm = text(CL_DEVICE_VERSION) >= "OpenCL 2"
                 ? queryDevice<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES)
                 : 0;

  Description result{.platform = platform, .device = device};
  result.driver =
      concat(platformVersion, "/", text(CL_DEVICE_VERSION), "/", text(CL_DRIVER_VERSION));
  result.info.isCpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  result.hasSvm = (svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
  result.isHostMemory = result.info.isCpu && (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
  result.roundsDivisionCorrectly =
      (queryDevice<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  result.hasCoreIL = platformVersion >= "OpenCL 2.1";

  DeviceInfo &info = result.info;
  info.platform = queryText(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  info.name = text(CL_DEVICE_NAME);
  info.vendor = text(CL_DEVICE_VENDOR);
  info.driverVersion = text(CL_DRIVER_VERSION);
  info.memoryBytes = queryDevice<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  targets::DeviceKind kind = targets::DeviceKind::Accelerator;
  if (result.info.isCpu || (type & CL_DEVICE_TYPE_GPU) != 0)
    kind = result.info.isCpu ? targets::DeviceKind::Cpu : targets::DeviceKind::Gpu;
  const targets::Target &own = targets::classify(kind, info.fullName());
  info.target = settings.deviceClass != nullptr ? settings.deviceClass : &own;
  if (info.isCpu && info.target == &targets::classify(kind, ""))
    std::tie(info.l1Bytes, info.l2Bytes) = cachesOfOneThread();
  info.localBytes = queryDevice<cl_long>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  // CPU drivers report the least that the standard allows, and take any number.
  info.argumentBytes = info.isCpu ? 0 : queryDevice<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  result.largestBuffer = queryDevice<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  if (queryDevice<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0)
    info.formats.push_back(image::Format::Source);
  if (text(CL_DEVICE_IL_VERSION).find("SPIR-V") != std::string::npos)
    info.formats.push_back(image::Format::SpirV);
  if (has("cl_khr_spir"))
    info.formats.push_back(image::Format::Spir);
  info.hasDouble = has("cl_khr_fp64");
  info.hasWideAtomics = has("cl_khr_int64_base_atomics");
  info.followsPointers = result.hasSvm;
  info.isReadableByHost = (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
  // PoCL runs kernels on threads of this process, though its older versions do not say so.
  info.reachesHostMemory =
      (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0 || (result.isHostMemory && isPoclOnCpu(result));
  const char *poclCache = std::getenv("POCL_KERNEL_CACHE");
  result.compilesLazily = isPoclOnCpu(result) && (poclCache == nullptr || *poclCache != '0');
  info.computeUnits = std::max(queryDevice<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  info.largestGroup =
      std::max<int64_t>(queryDevice<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1);
  info.vectorBytes = int64_t{4} * queryDevice<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  return result;
}

/// Kernels share struct layouts and pointer values with the host.
bool isUsable(cl_device_id device) {
  return queryDevice<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
         queryDevice<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0;
}

} // namespace

void configureDrivers() {
  // PoCL would compile each kernel a second time at its first launch, though its binary is cached.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}

void configureDriversForGrids() {
  // PoCL 3.1 gets some kernels with barriers wrong when it vectorizes across work-items.
  setenv("POCL_WORK_GROUP_METHOD", "loops", 0);
}

std::vector<std::unique_ptr<Backend>> discover(const Settings &settings, Profile &profile) {
  DriverThreads threads(settings.threadLimit);
  std::vector<Description> found;
  for (cl_platform_id platform : queryList<cl_platform_id>(clGetPlatformIDs))
    for (cl_device_id device :
         queryList<cl_device_id>([&](cl_uint size, cl_device_id *ids, cl_uint *count) {
           return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, size, ids, count);
         }))
      if (isUsable(device))
        found.push_back(describe(platform, device, settings));
  for (Description &description : found)
    if (description.info.isCpu)
      description.info.computeUnits = std::min(description.info.computeUnits, threads.cores());
  if (std::ranges::any_of(found, isPoclOnCpu))
    threads.pin();

  std::vector<std::unique_ptr<Backend>> backends;
  backends.reserve(found.size());
  for (bool isCpu : {false, true})
    for (const Description &description : found)
      if (description.info.isCpu == isCpu)
        backends.push_back(makeBackend(description, KernelCache(settings.cacheDirectory), profile));
  return backends;
}

} // namespace aclang::oclrt::opencl
