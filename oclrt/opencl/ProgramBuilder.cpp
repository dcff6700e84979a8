#include "oclrt/opencl/ProgramBuilder.h"

#include "image/PrebuiltFile.h"

#include <fstream>

// These are there if the program has LeakSanitizer.
extern "C" __attribute__((weak)) void __lsan_disable();
extern "C" __attribute__((weak)) void __lsan_enable();

namespace aclang::oclrt::opencl {
namespace {

ProgramHandle own(cl_program program) { return {program, clReleaseProgram}; }

ProgramHandle fromBinary(cl_context context, const Description &device, std::string_view binary) {
  const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  size_t size = binary.size();
  return own(
      clCreateProgramWithBinary(context, 1, &device.device, &size, &bytes, nullptr, nullptr));
}

ProgramHandle create(cl_context context, const Description &device, std::string_view code,
                     image::Format format) {
  const char *text = code.data();
  size_t size = code.size();
  if (format == image::Format::Source)
    return own(clCreateProgramWithSource(context, 1, &text, &size, nullptr));
  if (format == image::Format::Spir)
    return fromBinary(context, device, code);
  auto withIL =
      device.hasCoreIL
          ? &clCreateProgramWithIL
          : reinterpret_cast<clCreateProgramWithILKHR_fn>(clGetExtensionFunctionAddressForPlatform(
                device.platform, "clCreateProgramWithILKHR"));
  return own(withIL != nullptr ? withIL(context, text, size, nullptr) : nullptr);
}

std::string optionsFor(const Description &device, image::Format format) {
  if (format == image::Format::Spir)
    return "-x spir -spir-std=1.2";
  std::string options = format == image::Format::Source ? "-cl-std=CL1.2 -w" : "";
  // C promises this rounding, but asking for it fails the build where the device lacks it.
  if (device.roundsDivisionCorrectly)
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  return options;
}

bool build(const ProgramHandle &program, const Description &device, const std::string &options) {
  return program && clBuildProgram(program.get(), 1, &device.device, options.c_str(), nullptr,
                                   nullptr) == CL_SUCCESS;
}

} // namespace

std::string binaryOf(const ProgramHandle &program) {
  size_t size = 0;
  // PoCL compiles the kernels here, and leaks a little, which is not the program's fault.
  if (__lsan_disable != nullptr)
    __lsan_disable();
  cl_int status =
      clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  if (__lsan_enable != nullptr)
    __lsan_enable();
  if (status != CL_SUCCESS)
    return {};
  std::string binary(size, '\0');
  char *bytes = binary.data();
  if (clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes,
                       static_cast<void *>(&bytes), nullptr) != CL_SUCCESS)
    return {};
  return binary;
}

ProgramHandle loadProgram(cl_context context, const Description &device, const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  if (!(bytes << file.rdbuf()))
    throw Error(concat("cannot read '", path, "', which ACLANG_BINARY names"));
  std::string_view binary;
  try {
    binary = image::unwrapBinary(bytes.view());
  } catch (const std::runtime_error &error) {
    throw Error(concat("cannot load '", path, "': ", error.what()));
  }
  ProgramHandle program = fromBinary(context, device, binary);
  if (!build(program, device, ""))
    throw Error(concat("'", path, "' is not a binary for '", device.info.fullName(),
                       "' and this version of its driver; build it again"));
  return program;
}

BuiltProgram buildProgram(cl_context context, const Description &device, const KernelCache &cache,
                          std::string_view code, image::Format format) {
  std::string options = optionsFor(device, format);
  std::string key = KernelCache::keyFor({device.info.fullName(), device.driver, options, code});
  if (std::optional<std::string> binary = cache.find(key))
    if (ProgramHandle program = fromBinary(context, device, *binary); build(program, device, ""))
      return {std::move(program), key, true};

  ProgramHandle program = create(context, device, code, format);
  if (!build(program, device, options))
    throw CannotRun(concat("'", device.info.name, "' could not build its ",
                           image::formatNames[static_cast<size_t>(format)], " kernels\n",
                           program ? queryText(clGetProgramBuildInfo, program.get(), device.device,
                                               CL_PROGRAM_BUILD_LOG)
                                   : "the driver refused the module"));
  return {std::move(program), key, false};
}

bool keepBinary(const BuiltProgram &program, const KernelCache &cache) {
  std::string binary = binaryOf(program.handle);
  return !binary.empty() && cache.store(program.cacheKey, binary);
}

} // namespace aclang::oclrt::opencl
