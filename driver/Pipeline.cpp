#include "driver/Pipeline.h"

#include "Config.h"
#include "codegen/ImageBuilder.h"
#include "codegen/Spir.h"
#include "codegen/mapping/Mapping.h"
#include "ir/Text.h"
#include "ir/Verify.h"
#include "ir/Walk.h"
#include "ir/passes/CountLoops.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/InlineCalls.h"
#include "ir/passes/PrivatizeScalars.h"
#include "ir/passes/Simplify.h"
#include "ir/passes/SplitSerialCode.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace aclang::driver {
namespace {

/// In statements. The polyhedral stage cannot see into a call.
constexpr size_t smallFunction = 40;

/// The steps that are the same for every device. Returns whether a race was mended.
bool prepareRegion(ir::Region &region, ir::Diagnostics &diagnostics) {
  ir::simplify(region.body);
  bool mendedRace = ir::privatizeScalars(region.body, diagnostics);
  ir::countLoops(region.body);
  ir::simplify(region.body);
  ir::flattenForks(region.body, diagnostics);
  ir::simplify(region.body);
  ir::splitRegion(region);
  return mendedRace;
}

/// Replaces each parallel construct of a plan by launches for one class of device.
void mapToTarget(ir::Block &plan, const targets::Target &target, const polyhedral::Options &tuning,
                 ir::Diagnostics &diagnostics) {
  ir::Block mapped;
  for (ir::Stmt &stmt : plan) {
    std::optional<ir::Guard> tuned;
    if (stmt.is<ir::Workshare, ir::For>() && ir::contains<ir::Workshare>(stmt))
      tuned = polyhedral::optimize(stmt, target, tuning, diagnostics);
    ir::Block code;
    if (const auto *fork = stmt.as<ir::Fork>()) {
      code = codegen::mapFork(*fork, stmt.location, target);
    } else if (const auto *workshare = stmt.as<ir::Workshare>()) {
      code = codegen::mapLoop(*workshare, target);
    } else {
      ir::forEachBlock(stmt,
                       [&](ir::Block &inner) { mapToTarget(inner, target, tuning, diagnostics); });
      code = {stmt};
    }
    if (tuned) {
      tuned->general = std::move(code);
      code = {std::move(*tuned)};
    }
    ir::walk(code, [&](ir::Stmt &inner) {
      if (inner.is<ir::Launch>() && !inner.location)
        inner.location = stmt.location;
    });
    ir::append(mapped, std::move(code));
  }
  plan = std::move(mapped);
}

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
      ir::verify(module);
      ir::inlineCalls(module, smallFunction);
      for (auto &[name, function] : module.functions)
        ir::simplify(function.body);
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
      mapToTarget(lowered.body, targets::forHost(*target, source.hostArchitecture), tuning,
                  diagnostics);
      codegen::placeKernelArrays(lowered.body, module.functions);
      ir::simplify(lowered.body);
      ir::verify(lowered, module.functions);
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
