#include "driver/Translators.h"

#include "Config.h"
#include "codegen/Parameters.h"
#include "driver/Compilation.h"
#include "driver/HostRegions.h"
#include "driver/Output.h"
#include "driver/Pipeline.h"
#include "ir/passes/SplitSerialCode.h"
#include "polyhedral/parallel/DescribeLoops.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>

namespace aclang::driver {
namespace {

frontend::CudaCode compileForCuda(frontend::DeviceSource source, Options options,
                                  ir::Diagnostics &diagnostics) {
  for (const auto &[name, function] : source.module.functions)
    if (function.isImported)
      throw ir::UserError(function.location, concat("--emit=cuda needs the definition of '",
                                                    llvm::demangle(function.symbol),
                                                    "' in this file, because a region calls it"));
  options.classes = {targets::findTarget("gpu"), targets::findTarget("cpu")};
  image::Image image = compileImage(std::move(source), options, diagnostics);
  frontend::CudaCode code{.gpuKernels = std::vector<std::string>(image.regions.size()),
                          .kernels = std::vector<std::string>(image.kernels.size())};
  for (auto [number, region] : llvm::enumerate(image.regions)) {
    for (const image::Plan &plan : region.plans)
      for (const image::Step &step : plan.steps) {
        if (step.action != image::Action::Launch)
          continue;
        const image::Kernel &kernel = image.kernels[step.target];
        bool isForGpu = plan.deviceClass == "gpu";
        std::string scope = concat("aclang::", plan.deviceClass, number);
        code.kernels[step.target] = concat(isForGpu ? "ACLANG_GPU_KERNEL(" : "ACLANG_HOST_KERNEL(",
                                           scope, "::", kernel.name, ")");
        if (std::string text = std::exchange(image.programs[kernel.program].code.front(), "");
            !text.empty())
          (isForGpu ? code.gpuKernels[number] : code.hostKernels) +=
              concat("namespace ", scope, " {\n\n", text, "} // namespace ", scope, "\n");
      }
    for (const image::Parameter &parameter : region.parameters)
      if (!parameter.symbol.empty() && parameter.symbol != "__oclrt_heap")
        code.symbols.insert(parameter.symbol);
  }
  code.image = image::encode(std::move(image));
  return code;
}

std::vector<ir::RegionFacts> analyzeForMic(ir::Module module, ir::Diagnostics &diagnostics) {
  prepareModule(module);
  std::vector<ir::RegionFacts> all;
  for (ir::Region &region : module.regions) {
    std::vector<ir::Extent> extents = analyzeRegion(region, diagnostics).extents;
    ir::RegionFacts &facts = all.emplace_back();
    facts.loops = polyhedral::describeLoops(region, module.functions, !region.isScop);
    ir::passMappedByAddress(region);
    extents.resize(region.parameters.size());
    for (auto [parameter, extent] :
         llvm::zip(codegen::describeParameters(region, module.functions, {}, true), extents))
      facts.parameters.push_back({parameter.reads, parameter.writes, extent});
  }
  return all;
}

} // namespace

std::optional<frontend::Translator> translatorFor(const CommandLine &line,
                                                  ir::Diagnostics &diagnostics) {
  const Options &options = line.options;
  frontend::Translator translator{
      .write = [&](const std::string &text) { writeOutput(options.output, text); }};
  if (options.emit == Emit::Cuda)
    translator.compileForCuda = [&](frontend::DeviceSource source) {
      return compileForCuda(std::move(source), options, diagnostics);
    };
  else if (options.emit == Emit::Mic)
    translator.analyzeForMic = [&](frontend::DeviceSource source) {
      return analyzeForMic(std::move(source.module), diagnostics);
    };
  else if (options.emit == Emit::OpenMP)
    translator.describeHostData = describeHostData;
  else
    return std::nullopt;
  return translator;
}

std::string cudaFlags(const CommandLine &line, const std::string &libraries) {
  if (!llvm::sys::fs::exists(libraries + "/liboclrt-cuda.a"))
    throw ir::UserError(
        {},
        "this aclang was built without the CUDA toolkit; put nvcc on the PATH, and build it again");
  bool contracts = !llvm::is_contained(line.clang, "-ffp-contract=off");
  // C lets a jump pass a declaration, and braces narrow a value.
  return concat("-std=c++20 -O3 -Xcompiler -fopenmp,-fpermissive,-Wno-narrowing -diag-suppress "
                "177,546,550,2361,2464",
                contracts ? "" : " -fmad=false -Xcompiler -ffp-contract=off", " -I", libraries,
                "/include -L", libraries, " -loclrt-cuda -loclrt -Xlinker ", config::libomp,
                " -Xlinker -rpath=", libraries);
}

} // namespace aclang::driver
