// A layer between the ICD loader and a driver, which fails the call numbered FAILING_CALL, counting
// from one over every kind. With FAILING_CALL=0 it names each call on stderr.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace {

const cl_icd_dispatch *driver;
cl_icd_dispatch layer;

bool isToFail(const char *call) {
  static const char *setting = std::getenv("FAILING_CALL");
  static const long chosen = setting != nullptr ? std::strtol(setting, nullptr, 10) : -1;
  static std::atomic<long> calls = 0;
  bool fails = ++calls == chosen;
  if (chosen == 0 || fails)
    (void)std::fprintf(stderr, "%s %s\n", fails ? "failing" : "calling", call);
  return fails;
}

/// A call that makes an object gives its status through its last argument.
template <class Result, class... Arguments> Result failure(Arguments... arguments) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_OUT_OF_RESOURCES;
  } else {
    auto last = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(last), cl_int *>)
      if (last != nullptr)
        *last = CL_OUT_OF_RESOURCES;
    return nullptr;
  }
}

} // namespace

#define EXPORT extern "C" __attribute__((visibility("default")))
#define WATCH(call)                                                                                \
  layer.call = [](auto... arguments) -> decltype(driver->call(arguments...)) {                     \
    return isToFail(#call) ? failure<decltype(driver->call(arguments...))>(arguments...)           \
                           : driver->call(arguments...);                                           \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORT cl_int clGetLayerInfo(cl_layer_info key, size_t room, void *value, size_t *size) {
  cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (key != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof version))
    return CL_INVALID_VALUE;
  if (value != nullptr)
    std::memcpy(value, &version, sizeof version);
  if (size != nullptr)
    *size = sizeof version;
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *next, cl_uint *ownEntries,
                          const cl_icd_dispatch **own) {
  driver = next;
  *ownEntries = std::min<cl_uint>(entries, sizeof layer / sizeof(void *));
  std::memcpy(&layer, next, *ownEntries * sizeof(void *));
  WATCH(clBuildProgram);
  WATCH(clCreateBuffer);
  WATCH(clCreateCommandQueue);
  WATCH(clCreateContext);
  WATCH(clCreateKernel);
  WATCH(clCreateProgramWithBinary);
  WATCH(clCreateProgramWithIL);
  WATCH(clCreateProgramWithSource);
  WATCH(clEnqueueMapBuffer);
  WATCH(clEnqueueNDRangeKernel);
  WATCH(clEnqueueReadBuffer);
  WATCH(clEnqueueSVMMap);
  WATCH(clEnqueueSVMMemcpy);
  WATCH(clEnqueueSVMUnmap);
  WATCH(clEnqueueUnmapMemObject);
  WATCH(clEnqueueWriteBuffer);
  WATCH(clFinish);
  WATCH(clFlush);
  WATCH(clGetDeviceIDs);
  WATCH(clGetDeviceInfo);
  WATCH(clGetEventInfo);
  WATCH(clGetEventProfilingInfo);
  WATCH(clGetKernelWorkGroupInfo);
  WATCH(clGetPlatformIDs);
  WATCH(clGetPlatformInfo);
  WATCH(clGetProgramBuildInfo);
  WATCH(clGetProgramInfo);
  WATCH(clReleaseEvent);
  WATCH(clReleaseKernel);
  WATCH(clReleaseMemObject);
  WATCH(clReleaseProgram);
  WATCH(clRetainMemObject);
  WATCH(clRetainProgram);
  WATCH(clSVMAlloc);
  WATCH(clSetKernelArg);
  WATCH(clSetKernelArgSVMPointer);
  WATCH(clSetKernelExecInfo);
  WATCH(clWaitForEvents);
  *own = &layer;
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
