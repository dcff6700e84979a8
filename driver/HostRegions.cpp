#include "driver/HostRegions.h"

#include "driver/Compilation.h"
#include "driver/Pipeline.h"
#include "ir/Build.h"
#include "ir/Verify.h"
#include "ir/Walk.h"
#include "ir/analysis/SharedMemory.h"
#include "ir/passes/FlattenForks.h"
#include "ir/passes/InlineCalls.h"
#include "polyhedral/regions/Extents.h"
#include "polyhedral/regions/Sections.h"

#include <llvm/ADT/STLExtras.h>

namespace aclang::driver {
namespace {

/// In statements, with every call inlined.
constexpr size_t largestRegion = 20000;

[[noreturn]] void refuse(const std::string &cause, const ir::Location &location = {}) {
  throw ir::UserError(location, cause);
}

size_t inlinedSize(const ir::Block &code, const ir::Functions &functions,
                   std::map<std::string, size_t> &sizes) {
  size_t size = 0;
  ir::walk(code, [&](const ir::Stmt &stmt) {
    const auto *call = stmt.as<ir::Call>();
    if (call != nullptr && !sizes.contains(call->callee))
      sizes[call->callee] = inlinedSize(functions.at(call->callee).body, functions, sizes);
    size = std::min(size + (call != nullptr ? sizes[call->callee] : 1), largestRegion);
  });
  return size;
}

/// Only then can analysis see every access.
void inlineEverything(ir::Module &module) {
  if (std::string import = firstImport(module); !import.empty())
    refuse(concat("it calls '", import, "', which is not defined in this file"));
  std::map<std::string, size_t> sizes;
  if (inlinedSize(module.regions.front().body, module.functions, sizes) >= largestRegion)
    refuse(concat("with the functions that it calls, it has over ", largestRegion, " statements"));
  ir::verify(module);
  ir::inlineCalls(module, 16 * largestRegion);
}

void requireHostSemantics(const ir::Region &region) {
  for (const ir::Var &parameter : region.parameters)
    if (parameter->symbol.starts_with("__oclrt_heap"))
      refuse("it allocates or frees memory");
  ir::walk(region.body, [](const ir::Stmt &stmt) {
    if (const auto *failure = stmt.as<ir::Fail>(); failure != nullptr && !failure->message.empty())
      refuse("on a device it might end with this error: " + failure->message, stmt.location);
    if (const auto *loop = stmt.as<ir::Workshare>();
        loop != nullptr && ir::contains<ir::Atomic, ir::Critical>(loop->privates))
      refuse("making its private copies has side effects", stmt.location);
    for (const ir::Reduction &reduction : ir::reductionsOf(stmt))
      if (reduction.target->type.containsPointer())
        refuse("it reduces an object that holds pointers", stmt.location);
  });
  bool sharesLoop = false;
  ir::walk(region.body, [&](const ir::Stmt &stmt) {
    sharesLoop |= stmt.is<ir::Workshare>() && stmt.as<ir::Workshare>()->overThreads;
  });
  if (!sharesLoop)
    refuse("its threads share no loop");
}

/// A team whose size the program could tell gets the size that it would have on the host.
void keepObservedCounts(ir::Region &region) {
  auto threads = std::make_shared<const ir::Variable>(
      ir::Variable{.name = "threads",
                   .type = ir::Type::int64(),
                   .symbol = std::string(image::automatic::threadsSymbol)});
  std::ostringstream unheard;
  ir::Diagnostics silent(unheard, {});
  std::function<void(ir::Block &)> search = [&](ir::Block &block) {
    for (ir::Stmt &stmt : block) {
      auto *fork = stmt.as<ir::Fork>();
      if (fork == nullptr)
        ir::forEachBlock(stmt, search);
      if (fork == nullptr || fork->count)
        continue;
      fork->count = ir::use(threads);
      ir::Region trial{.body = {stmt}};
      analyzeRegion(trial, silent);
      ir::flattenForks(trial.body, silent);
      if (!ir::contains<ir::Fork>(trial.body))
        fork->count = nullptr;
      else if (!llvm::is_contained(region.parameters, threads))
        region.parameters.push_back(threads);
    }
  };
  search(region.body);
}

void requireNoGlobalsInCallees(const ir::Module &module) {
  for (const auto &entry : module.functions)
    ir::walkExprs(entry.second.body, [&](const ir::Expr &expr) {
      if (expr->variable && expr->variable->symbol.starts_with("__oclrt_heap"))
        refuse("it allocates or frees memory");
      if (expr->variable && !expr->variable->symbol.empty())
        refuse(concat("a function that it calls uses the global '", expr->variable->name,
                      "'; pass that as an argument"),
               entry.second.location);
    });
}

/// Teams share it only if it is mapped, even if nobody reads it afterwards.
bool isUpdatedAtomically(const ir::Var &variable, const ir::Region &region) {
  bool found = false;
  ir::walk(region.body, [&](const ir::Stmt &stmt) {
    const auto *atomic = stmt.as<ir::Atomic>();
    found |= atomic != nullptr && atomic->target->variable == variable;
  });
  return found;
}

void findOperands(ir::HostData &data) {
  ir::SharedMemory memory = ir::findSharedMemory(data.region);
  if (memory.leaksOwnAddress || memory.needsHostAddresses)
    refuse("it follows or stores pointers that differ between iterations");
  for (const ir::Var &parameter : memory.compared)
    if (parameter != *memory.compared.begin())
      data.compared.emplace_back(ir::use(*memory.compared.begin()), ir::use(parameter));
  for (const ir::Var &parameter : data.region.parameters) {
    ir::HostData::Operand operand{parameter};
    for (const ir::SharedMemory::Access &access : memory.accesses)
      if (llvm::is_contained(access.parameters, parameter)) {
        (access.writes ? operand.writes : operand.reads) = true;
        operand.isBesidePointers |= ir::anyOf(access.place, [](const ir::Expr &part) {
          return part->type.isRecord() && part->type.containsPointer();
        });
      }
    if (parameter->storage == ir::Storage::Mapped ? operand.writes
                                                  : isUpdatedAtomically(parameter, data.region))
      data.results.push_back(parameter);
    else if (operand.reads || operand.writes)
      data.operands.push_back(operand);
  }
}

} // namespace

void prepareHostRegion(ir::Module &module) {
  inlineEverything(module);
  requireHostSemantics(module.regions.front());
  keepObservedCounts(module.regions.front());
}

ir::HostData describeHostData(ir::HostLoop loop) {
  requireNoGlobalsInCallees(loop.module);
  prepareHostRegion(loop.module);
  ir::HostData data{std::move(loop.module.regions.front())};
  std::vector<ir::Var> &parameters = data.region.parameters;
  data.observesThreads = parameters.size() > loop.names.size();
  data.fixed = ir::hoistFixedValues(data.region);
  for (auto [parameter, name] : llvm::zip(parameters, loop.names))
    data.text.name(parameter, name);
  for (const ir::FixedValue &fixed : data.fixed) {
    data.text.name(fixed);
    if (!fixed.base && data.text.nameOf(fixed.parameter).vector.empty())
      data.compared.push_back(ir::comparedPointers(fixed.value));
  }
  findOperands(data);

  std::ostringstream unheard;
  ir::Diagnostics silent(unheard, {});
  analyzeRegion(data.region, silent);
  std::vector<ir::Extent> extents = polyhedral::findExtents(data.region);
  for (ir::HostData::Operand &operand : data.operands) {
    const ir::HostName &name = operand.name = data.text.nameOf(operand.parameter);
    operand.extent = extents[llvm::find(parameters, operand.parameter) - parameters.begin()];
    if (name.isArray || !name.isAddress)
      operand.section = polyhedral::sectionOf(operand.extent, name.elementBytes, name.hasRows);
    if (name.isReference && name.isAddress && operand.parameter->type.element().isScalar() &&
        !(operand.extent.begin && ir::constantOf(operand.extent.end)))
      refuse(concat("it uses the reference '", name.text, "' as an array"));
  }
  return data;
}

} // namespace aclang::driver
