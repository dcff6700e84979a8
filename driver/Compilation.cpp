#include "driver/Compilation.h"

#include "Config.h"
#include "codegen/ImageBuilder.h"
#include "codegen/Spir.h"
#include "codegen/checks/InsertChecks.h"
#include "codegen/checks/Layouts.h"
#include "driver/Hints.h"
#include "driver/Output.h"
#include "driver/Pipeline.h"
#include "driver/Units.h"
#include "ir/Guarded.h"
#include "ir/Link.h"
#include "ir/Text.h"
#include "ir/Verify.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace aclang::driver {
namespace {

using ir::guarded;

class Compilation {
public:
  Compilation(frontend::DeviceSource source, const Options &options, ir::Diagnostics &diagnostics)
      : source(std::move(source)), options(options), diagnostics(diagnostics),
        builder(module.functions,
                {this->source.allowsContraction, options.emit && !isNative(), isNative(),
                 this->source.hasDebugInfo && !isNative() ? this->source.embeddedPath : nullptr}),
        tuning(tuningFor(this->source, options)) {}

  image::Image run() {
    guarded({}, diagnostics, [&] { prepareModule(module, isChecked()); });
    if (diagnostics.hasErrors())
      return {};
    for (ir::Region &region : module.regions)
      guarded(region.location, diagnostics, [&] { compileRegion(region); });
    if (!diagnostics.hasErrors())
      guarded({}, diagnostics, [&] { finish(); });
    return std::move(image);
  }

  std::vector<bool> racesOnHost;

private:
  bool isNative() const { return options.emit == Emit::Cuda; }
  bool isChecked() const { return options.checks != image::checks::Mode::Off; }

  void addPlan(ir::Region &lowered, const targets::Target &target) {
    if (!isChecked())
      return builder.addPlan(lowered, target.name);
    codegen::checks::InsertedChecks checks =
        codegen::checks::insertChecks(lowered, module.functions);
    ir::verify(lowered, module.functions);
    builder.addPlan(lowered, target.name);
    image::Plan &plan = builder.latestRegion().plans.back();
    plan.isChecked = checks.isComplete;
    plan.accesses = std::move(checks.accesses);
    for (image::checks::Access &access : plan.accesses)
      access.file = source.embeddedPath(access.file);
    if (!checks.isComplete)
      diagnostics.warning(lowered.location,
                          "-foffload-check does not see into a declared reduction or a very large "
                          "function that this region calls");
  }

  void checkSizes(const ir::Region &region) const {
    for (auto [entry, end] = source.unsized.equal_range(region.name); entry != end; ++entry)
      if (const image::Parameter &parameter = builder.latestRegion().parameters.at(entry->second);
          (parameter.reads || parameter.writes) && parameter.extent.empty())
        throw ir::UserError(region.location,
                            concat("the size of '", parameter.name, "' cannot be found; add args[",
                                   parameter.name, "].size={...}"));
  }

  void compileRegion(ir::Region &region) {
    std::vector<ir::LoopHint> hints = hintsFor(region, source.hints);
    Findings findings = prepareRegion(region, module.functions, diagnostics, tuning.level,
                                      source.allowsReassociation);
    racesOnHost.push_back(findings.mendedRace);
    builder.addRegion(region, findings.extents, source.embeddedPath(*region.location.file));
    checkSizes(region);
    if (isChecked())
      codegen::checks::describeLayouts(region, module.functions, builder.latestRegion());
    for (const targets::Target *target : options.classes) {
      ir::Region lowered = region;
      polyhedral::Options own = tuning;
      // C++ has no vector types, and the host's compiler vectorizes for itself.
      if (isNative() && target->mapping == targets::Mapping::Tasks)
        own.level = std::min(own.level, polyhedral::Level::Tile);
      lowerRegion(lowered, module.functions, targets::forHost(*target, source.hostArchitecture),
                  own, hints, diagnostics);
      addPlan(lowered, *target);
      if (options.emit && !isNative()) {
        region = std::move(lowered);
        break;
      }
    }
  }

  void finish() {
    if (options.emit == Emit::IR)
      return writeOutput(options.output, ir::print(module));
    image = finishImage(builder, source, options);
    image.checks = options.checks;
    image.needsSharedMemory = source.needsSharedMemory;
    image.needsUnifiedAddress = source.needsUnifiedAddress;
    if (isNative() || !options.emit)
      return;
    constexpr std::array formats = {image::Format::Source, image::Format::SpirV,
                                    image::Format::Spir};
    image::Format format = formats.at(static_cast<size_t>(*options.emit));
    codegen::deriveFormats(image.programs, {format}, {config::spirClang, config::spirvTranslator});
    writeOutput(options.output, image.programs.front().code[static_cast<size_t>(format)]);
  }

  frontend::DeviceSource source;
  ir::Module &module = source.module;
  const Options &options;
  ir::Diagnostics &diagnostics;
  codegen::ImageBuilder builder;
  polyhedral::Options tuning;
  image::Image image;
};

/// The host's code is generated now, so this is judged as if the imports did nothing.
bool racesWithoutImports(ir::Module module) {
  std::ostringstream unheard;
  ir::Diagnostics leftToTheLink(unheard, {});
  bool races = false;
  guarded({}, leftToTheLink, [&] {
    prepareModule(module);
    races = prepareRegion(module.regions.front(), module.functions, leftToTheLink).mendedRace;
  });
  return races;
}

} // namespace

ir::Module extract(const ir::Module &module, const std::vector<uint64_t> &numbers) {
  ir::Module part;
  std::vector<std::string> roots;
  for (uint64_t number : numbers)
    llvm::append_range(roots,
                       ir::calleesOf(part.regions.emplace_back(module.regions[number]).body));
  part.functions = ir::reachableFrom(roots, module.functions);
  return part;
}

std::string firstImport(const ir::Module &module) {
  for (const auto &[name, function] : module.functions)
    if (function.isImported)
      return llvm::demangle(function.symbol);
  return "";
}

polyhedral::Options tuningFor(const frontend::DeviceSource &source, const Options &options) {
  // The optimiser's kernels reach memory in ways that the source does not show.
  if (options.checks != image::checks::Mode::Off)
    return {polyhedral::Level::None};
  // A translation has no -O of its own.
  bool optimizes = source.optimizationLevel >= 2 || options.emit == Emit::Cuda;
  return {options.polyLevel.value_or(optimizes ? polyhedral::Level::All : polyhedral::Level::None),
          options.tileSizes};
}

image::Image finishImage(codegen::ImageBuilder &builder, const frontend::DeviceSource &source,
                         const Options &options) {
  image::Image image = builder.finish();
  for (image::Kernel &kernel : image.kernels)
    for (image::Failure &failure : kernel.failures)
      failure.file = source.embeddedPath(failure.file);
  image.defaultLog = options.defaultLog;
  if (!options.emit)
    codegen::deriveFormats(image.programs, options.formats,
                           {config::spirClang, config::spirvTranslator});
  return image;
}

frontend::DeviceCode compileDeviceCode(frontend::DeviceSource source, const CommandLine &line,
                                       ir::Diagnostics &diagnostics) {
  std::vector<uint64_t> complete;
  std::vector<uint64_t> awaiting;
  std::vector<std::pair<image::Region, bool>> standIns;
  for (uint64_t number = 0; number < source.module.regions.size(); ++number) {
    ir::Module part = extract(source.module, {number});
    std::string import = firstImport(part);
    (import.empty() ? complete : awaiting).push_back(number);
    if (import.empty())
      continue;
    ir::Location location = part.regions.front().location;
    if (line.options.emit)
      diagnostics.error(
          {location, concat("--emit cannot write this region's kernels, because it calls '", import,
                            "', which is not defined in this file; include the definition")});
    standIns.emplace_back(image::Region{.file = source.embeddedPath(*location.file),
                                        .line = location.line,
                                        .awaits = import},
                          racesWithoutImports(std::move(part)));
  }
  std::optional<image::Unit> unit = packUnit(source, awaiting, line.own);
  source.module = extract(source.module, complete);

  Compilation compilation(std::move(source), line.options, diagnostics);
  image::Image image = compilation.run();
  if (diagnostics.hasErrors() || line.options.emit)
    return {};
  frontend::DeviceCode code{.racesOnHost = compilation.racesOnHost,
                            .emptyImage = image::encode(image::Image())};
  for (auto [number, standIn] : llvm::zip(awaiting, standIns)) {
    image.regions.insert(image.regions.begin() + number, standIn.first);
    code.racesOnHost.insert(code.racesOnHost.begin() + number, standIn.second);
  }
  if (unit) {
    image.unit = unit->id;
    for (const image::Export &function : unit->exports)
      code.exports.push_back(function.symbol);
    code.unit = image::encode(std::move(*unit));
  }
  code.image = image::encode(std::move(image));
  return code;
}

image::Image compileImage(frontend::DeviceSource source, const Options &options,
                          ir::Diagnostics &diagnostics) {
  return Compilation(std::move(source), options, diagnostics).run();
}

} // namespace aclang::driver
