#include "driver/ExportKernels.h"

#include "driver/Compilation.h"
#include "driver/Output.h"
#include "image/WholeProgram.h"

#include <algorithm>

namespace aclang::driver {

void exportKernels(const CommandLine &line) {
  std::string_view name = line.options.classes.front()->name;
  std::string source = image::wholeSource(
      image::imagesIn(line.clang), [&](const image::Image &, const image::Region &region) {
        auto plan = std::ranges::find(region.plans, name, &image::Plan::deviceClass);
        if (plan == region.plans.end())
          throw ir::UserError({}, concat("'", region.file, "' has no kernels of class ", name,
                                         "; compile it with --offload-arch=", name));
        return &*plan;
      });
  writeOutput(line.options.exportedKernels, source);
}

} // namespace aclang::driver
