#include "driver/Compilation.h"

#include "Config.h"
#include "codegen/ImageBuilder.h"
#include "codegen/Spir.h"
#include "driver/Pipeline.h"
#include "ir/Text.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace aclang::driver {
namespace {

class Compilation {
public:
  Compilation(frontend::DeviceSource source, const Options &options, ir::Diagnostics &diagnostics)
      : source(std::move(source)), options(options), diagnostics(diagnostics),
        builder(module.functions, {this->source.allowsContraction, options.emit.has_value()}) {
    bool optimizes = this->source.optimizationLevel >= 2;
    tuning = {
        options.polyLevel.value_or(optimizes ? polyhedral::Level::All : polyhedral::Level::None),
        options.tileSizes};
  }

  frontend::DeviceCode run() {
    guarded({}, [&] {
      for (const auto &[name, function] : module.functions)
        if (function.isImported)
          throw ir::UserError(function.location,
                              concat("the definition of '", name, "' is not in this file"));
      prepareModule(module);
    });
    for (ir::Region &region : module.regions)
      guarded(region.location, [&] { compileRegion(region); });
    if (!diagnostics.hasErrors())
      guarded({}, [&] { finish(); });
    return std::move(result);
  }

private:
  void compileRegion(ir::Region &region) {
    result.racesOnHost.push_back(prepareRegion(region, diagnostics));
    builder.addRegion(region, source.embeddedPaths.at(&region - module.regions.data()));
    for (const targets::Target *target : options.classes) {
      ir::Region lowered = region;
      lowerRegion(lowered, module.functions, targets::forHost(*target, source.hostArchitecture),
                  tuning, diagnostics);
      builder.addPlan(lowered, target->name);
      if (options.emit) {
        region = std::move(lowered);
        break;
      }
    }
  }

  void finish() {
    if (options.emit == Emit::IR)
      return writeOutput(ir::print(module));
    image::Image image = builder.finish();
    image.defaultLog = options.defaultLog;
    image.needsSharedMemory = source.needsSharedMemory;
    image.needsUnifiedAddress = source.needsUnifiedAddress;
    codegen::SpirTools tools{config::spirClang, config::spirvTranslator};
    if (options.emit) {
      constexpr std::array formats = {image::Format::Source, image::Format::SpirV,
                                      image::Format::Spir};
      image::Format format = formats.at(static_cast<size_t>(*options.emit));
      codegen::deriveFormats(image.programs, {format}, tools);
      return writeOutput(image.programs.front().code[static_cast<size_t>(format)]);
    }
    codegen::deriveFormats(image.programs, options.formats, tools);
    result.image = image::encode(std::move(image));
  }

  /// The file appears whole or not at all.
  void writeOutput(const std::string &bytes) const {
    if (llvm::Error error = llvm::writeToOutput(options.output, [&](llvm::raw_ostream &out) {
          out << bytes;
          return llvm::Error::success();
        }))
      throw ir::UserError({}, "cannot write " + llvm::toString(std::move(error)));
  }

  template <class Step> void guarded(const ir::Location &location, Step step) {
    try {
      step();
    } catch (ir::UserError &error) {
      error.location = error.location ? error.location : location;
      diagnostics.error(error);
    } catch (const std::exception &error) {
      diagnostics.error({location, concat("internal error: ", error.what())});
    }
  }

  frontend::DeviceSource source;
  ir::Module &module = source.module;
  const Options &options;
  ir::Diagnostics &diagnostics;
  codegen::ImageBuilder builder;
  polyhedral::Options tuning;
  frontend::DeviceCode result;
};

} // namespace

frontend::DeviceCode compileDeviceCode(frontend::DeviceSource source, const Options &options,
                                       ir::Diagnostics &diagnostics) {
  return Compilation(std::move(source), options, diagnostics).run();
}

} // namespace aclang::driver
