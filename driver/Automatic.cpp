#include "driver/Automatic.h"

#include "codegen/HostArguments.h"
#include "codegen/PlanWriter.h"
#include "driver/Compilation.h"
#include "driver/HostRegions.h"
#include "driver/Pipeline.h"
#include "driver/Traits.h"
#include "driver/Workload.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "polyhedral/regions/Extents.h"

#include <llvm/ADT/STLExtras.h>

#include <iostream>

namespace aclang::driver {
namespace {

/// An exception ends the program only if it is thrown inside a team.
bool failsOutsideTeams(ir::Block code) {
  ir::expandEach(code, [](ir::Stmt stmt, ir::Block &out) {
    if (!stmt.is<ir::Fork>())
      out.push_back(std::move(stmt));
  });
  return ir::contains<ir::Fail>(code);
}

/// Whether no loop of launches is left outside the optimiser's guards.
bool isTunedAsWhole(const ir::Block &plan) {
  bool isTuned = false;
  for (const ir::Stmt &stmt : plan) {
    if (!stmt.is<ir::Guard, ir::Launch>() && ir::contains<ir::Launch>(stmt))
      return false;
    isTuned |= stmt.is<ir::Guard>();
  }
  return isTuned;
}

struct Depths {
  /// Of the deepest nest that ends in a workshare, and of the deepest access outside any.
  int parallel = 0;
  int serial = -1;
};

void measure(const ir::Block &code, int depth, bool isShared, Depths &deepest) {
  for (const ir::Stmt &stmt : code) {
    auto note = [&](const ir::Expr &place) {
      if (int &most = isShared ? deepest.parallel : deepest.serial; ir::basePointer(place))
        most = std::max(most, depth);
    };
    ir::forEachLoad(stmt, note);
    llvm::for_each(ir::targetsOf(stmt), note);
    ir::forEachBlock(stmt, [&](const ir::Block &inner) {
      measure(inner, depth + (stmt.is<ir::For, ir::While>() ? 1 : 0),
              isShared || stmt.is<ir::Workshare>(), deepest);
    });
  }
}

/// Such a part would pull the arrays to the host in each step, and costs little on a device.
bool hasLightSerialLoop(const ir::Block &code) {
  Depths deepest;
  measure(code, 0, false, deepest);
  return deepest.serial > 1 && deepest.serial < deepest.parallel;
}

image::Effort effortOf(const ir::Region &counted, const Work &work, const ir::Expr &launches,
                       bool isOneTeam) {
  using costmodel::Quantity;
  auto write = [&](const ir::Expr &value) { return codegen::writeValue(counted, value); };
  image::Effort effort{write(work.quantities[Quantity::Iterations]), write(work.forks),
                       write(launches),
                       write(isOneTeam ? ir::int64(1) : work.quantities[Quantity::SharedWidth])};
  llvm::append_range(effort.quantities, llvm::map_range(work.quantities.values, write));
  return effort;
}

class Compiler {
public:
  Compiler(const frontend::DeviceSource &source, const Options &options)
      : source(source), options(options), tuning(tuningFor(source, options)),
        builder(source.module.functions, {source.allowsContraction}) {}

  /// Adds nothing if it throws.
  void add(size_t number, bool isSerialLoop, ir::Diagnostics &diagnostics) {
    ir::Module module = extract(source.module, {number});
    ir::Region &region = module.regions.front();
    prepareHostRegion(module);
    if (isSerialLoop && failsOutsideTeams(region.body))
      throw ir::UserError({}, "its serial part may throw");
    codegen::HostArguments arguments(region);
    ir::Region counted = region;
    analyzeRegion(counted, diagnostics);
    Work work = countWork(counted);
    bool hasSerialLoop = !ir::constantOf(work.forks);
    prepareRegion(region, module.functions, diagnostics, tuning.level, source.allowsReassociation);

    std::vector<ir::Region> plans(options.classes.size(), region);
    for (auto [plan, target] : llvm::zip(plans, options.classes)) {
      lowerRegion(plan, module.functions, targets::forHost(*target, source.hostArchitecture),
                  tuning, {}, diagnostics);
      if (isSerialLoop && !isTunedAsWhole(plans.front().body) && !hasLightSerialLoop(counted.body))
        throw ir::UserError({}, "it is not optimised as a whole");
    }
    // Tiles in time, and blocks of steps, need far fewer launches than the source has loops.
    constexpr int64_t stepsInLaunch = 16;
    bool isTiledInTime = (hasSerialLoop || isSerialLoop) && isTunedAsWhole(plans.front().body);
    // A team that is left is one work-group, or one core.
    image::Effort effort = effortOf(
        counted, work, ir::ceilDiv(work.forks, ir::int64(isTiledInTime ? stepsInLaunch : 1)),
        ir::contains<ir::Fork>(region.body));
    std::vector<ir::Extent> extents = polyhedral::findExtents(counted, polyhedral::Gaps::Found);
    auto write = [&](codegen::ImageBuilder &into) {
      into.addRegion(region, {}, source.embeddedPath(*region.location.file));
      arguments.describe(into.latestRegion(), counted, extents);
      into.latestRegion().effort = effort;
      for (auto [plan, target] : llvm::zip(plans, options.classes)) {
        into.addPlan(plan, target->name);
        into.latestRegion().plans.back().traits =
            costmodel::packTraits(traitsOf(plan.body, tuning.level));
      }
    };
    codegen::ImageBuilder rehearsal(source.module.functions, {source.allowsContraction});
    write(rehearsal);
    write(builder);
  }

  image::Image finish() { return finishImage(builder, source, options); }

private:
  const frontend::DeviceSource &source;
  const Options &options;
  polyhedral::Options tuning;
  codegen::ImageBuilder builder;
};

} // namespace

frontend::AutomaticCode compileAutomatic(frontend::AutomaticSource automatic,
                                         const Options &options, ir::Diagnostics &diagnostics) {
  const std::vector<ir::Region> &regions = automatic.source.module.regions;
  Compiler compiler(automatic.source, options);
  frontend::AutomaticCode code;
  // By region: the one that runs it on a device.
  std::vector<std::optional<size_t>> runners;
  for (auto [number, candidate] : llvm::enumerate(automatic.candidates)) {
    const ir::Location &location = regions[number].location;
    if (std::optional<size_t> runner =
            runners.emplace_back(candidate.outer ? runners[*candidate.outer] : std::nullopt)) {
      if (!candidate.isSerialLoop)
        diagnostics.done(location, concat("the loop is offloaded as part of the loop at line ",
                                          regions[*runner].location.line));
      continue;
    }
    std::ostringstream remarks;
    ir::Diagnostics held(remarks, options.remarks);
    std::string cause;
    try {
      compiler.add(number, candidate.isSerialLoop, held);
      runners.back() = number;
      code.kept.push_back(number);
      diagnostics.done(location, options.autoOffload == frontend::AutoOffload::Always
                                     ? "the loop is offloaded"
                                     : "the loop is offloaded at the sizes where that pays");
      std::cerr << remarks.str();
    } catch (const ir::UserError &error) {
      cause = error.message + (error.location ? concat(" (", error.location.str(), ")") : "");
    } catch (const std::exception &error) {
      cause = concat("internal error: ", error.what());
    }
    if (!cause.empty() && !candidate.isSerialLoop)
      diagnostics.missed(location, "the loop stays on the host: " + cause);
  }
  image::Image image = compiler.finish();
  image.isAutomatic = true;
  image.endings = std::move(automatic.endings);
  for (const image::Region &region : image.regions)
    for (const image::Parameter &parameter : region.parameters)
      if (!parameter.symbol.empty() && !parameter.symbol.starts_with("__oclrt_"))
        code.symbols.insert(parameter.symbol);
  code.image = image::encode(std::move(image));
  return code;
}

} // namespace aclang::driver
