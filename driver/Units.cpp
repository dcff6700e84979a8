#include "driver/Units.h"

#include "ir/Link.h"
#include "ir/Text.h"
#include "ir/Verify.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

namespace aclang::driver {
namespace {

void useEmbeddedPaths(ir::Module &module, const frontend::DeviceSource &source) {
  std::map<std::string, std::shared_ptr<const std::string>> paths;
  auto remap = [&](ir::Location &location) {
    if (!location)
      return;
    std::shared_ptr<const std::string> &path = paths[*location.file];
    if (!path)
      path = std::make_shared<const std::string>(source.embeddedPath(*location.file));
    location.file = path;
  };
  auto remapAll = [&](auto &code) {
    remap(code.location);
    ir::walk(code.body, [&](ir::Stmt &stmt) { remap(stmt.location); });
  };
  for (auto &[name, function] : module.functions)
    remapAll(function);
  for (ir::Region &region : module.regions)
    remapAll(region);
}

} // namespace

std::optional<image::Unit> packUnit(const frontend::DeviceSource &source,
                                    const std::vector<uint64_t> &regionNumbers,
                                    const std::vector<std::string> &flags) {
  image::Unit unit{.localSymbols = {source.localSymbols.begin(), source.localSymbols.end()},
                   .regionNumbers = regionNumbers,
                   .flags = flags,
                   .optimizationLevel = source.optimizationLevel,
                   .allowsContraction = source.allowsContraction,
                   .allowsReassociation = source.allowsReassociation,
                   .hostArchitecture = source.hostArchitecture,
                   .needsSharedMemory = source.needsSharedMemory,
                   .needsUnifiedAddress = source.needsUnifiedAddress,
                   .hasDebugInfo = source.hasDebugInfo};
  ir::Module carried;
  std::vector<std::string> roots;
  for (const auto &[name, function] : source.module.functions)
    if (!function.symbol.empty() && !function.isImported) {
      unit.exports.push_back({function.symbol, source.weakSymbols.contains(function.symbol)});
      roots.push_back(name);
    }
  for (uint64_t number : regionNumbers)
    llvm::append_range(
        roots, ir::calleesOf(carried.regions.emplace_back(source.module.regions[number]).body));
  if (roots.empty())
    return std::nullopt;
  carried.functions = ir::reachableFrom(roots, source.module.functions);
  ir::verify(carried);
  useEmbeddedPaths(carried, source);
  unit.code = ir::print(carried);
  unit.id = llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(image::encode(unit))));
  return unit;
}

frontend::DeviceSource settingsOf(const image::Unit &unit) {
  return {.optimizationLevel = static_cast<unsigned>(unit.optimizationLevel),
          .allowsContraction = unit.allowsContraction,
          .allowsReassociation = unit.allowsReassociation,
          .hostArchitecture = unit.hostArchitecture,
          .needsSharedMemory = unit.needsSharedMemory,
          .needsUnifiedAddress = unit.needsUnifiedAddress,
          .hasDebugInfo = unit.hasDebugInfo};
}

} // namespace aclang::driver
