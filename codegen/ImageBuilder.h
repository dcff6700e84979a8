#pragma once

#include "codegen/opencl/ProgramWriter.h"
#include "ir/analysis/Extent.h"

namespace aclang::codegen {

/// Gathers a file's plans and kernels into an image whose programs are OpenCL C.
///
/// A driver builds one program at a time, so kernels are grouped by what a device will run
/// together: by class, by variant, and by the optional features that their region needs. Those that
/// only stand in for tuned ones are kept apart, and no program grows large.
class ImageBuilder {
public:
  struct Options {
    bool allowsContraction = true;
    /// For output that people or other tools read.
    bool singleProgram = false;
    /// Each plan gets a program of C++: CUDA for a grid, and otherwise for the host's cores.
    bool isNative = false;
    opencl::DebugPath debugPath;
  };

  ImageBuilder(const ir::Functions &functions, Options options)
      : functions(functions), options(std::move(options)) {}

  /// Starts a region, given as splitRegion left it.
  void addRegion(const ir::Region &region, const std::vector<ir::Extent> &extents,
                 std::string file);
  /// Adds the latest region's plan for one class of device.
  void addPlan(const ir::Region &lowered, std::string_view deviceClass);
  image::Region &latestRegion() { return image.regions.back(); }
  const image::Region &latestRegion() const { return image.regions.back(); }
  image::Image finish();

private:
  uint64_t programFor(const std::string &key, opencl::Dialect dialect = opencl::Dialect::OpenCL);

  const ir::Functions &functions;
  Options options;
  image::Image image;
  /// What the latest region needs.
  image::Program features;
  /// The program that the next kernel with each key may join.
  std::map<std::string, uint64_t> programNumbers;
  std::vector<std::unique_ptr<opencl::ProgramWriter>> writers;
};

} // namespace aclang::codegen
