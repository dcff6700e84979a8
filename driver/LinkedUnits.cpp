#include "driver/LinkedUnits.h"

#include "ir/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace aclang::driver {
namespace {

bool defines(const Binary &binary, const std::string &symbol) {
  auto found = binary.symbols.find(symbol);
  return found != binary.symbols.end() && found->second;
}

} // namespace

LinkedUnits::LinkedUnits(std::vector<Binary> all) : binaries(std::move(all)) {
  for (const Binary &binary : binaries) {
    std::set<std::string> ids;
    for (const image::Unit &unit : binary.units)
      if (ids.insert(unit.id).second || unit.id.empty()) {
        for (const image::Export &function : unit.exports)
          exporters[function.symbol].push_back({entries.size(), function.isWeak});
        entries.push_back({&binary, &unit});
      }
  }
}

bool LinkedUnits::isDefinedOnHost(const std::string &symbol) const {
  return llvm::any_of(binaries, [&](const Binary &binary) {
    return binary.droppedArgument.empty() && defines(binary, symbol);
  });
}

bool LinkedUnits::awaitsLink(size_t number, uint64_t regionNumber) const {
  auto hasFinishedIt = [&](const Entry &entry) {
    return entry.binary->droppedArgument.empty() && entry.unit->finished.unit == unit(number).id &&
           llvm::is_contained(entry.unit->finished.regionNumbers, regionNumber);
  };
  return &binary(number) == &binaries.front() ||
         (binary(number).droppedArgument.empty() && llvm::none_of(entries, hasFinishedIt));
}

const ir::Module &LinkedUnits::module(size_t number) {
  Entry &entry = entries[number];
  if (!entry.module)
    entry.module = ir::parse(entry.unit->code, concat("device code for ", entry.binary->path));
  return *entry.module;
}

std::optional<size_t> LinkedUnits::findExport(size_t caller, const std::string &symbol) {
  const std::vector<Exporter> &candidates = exporters[symbol];
  if (candidates.empty())
    return std::nullopt;
  auto rank = [&](const Exporter &candidate) {
    const Binary &owner = binary(candidate.number);
    return std::tuple(&owner != &binary(caller), !defines(owner, symbol), &owner, candidate.isWeak);
  };
  auto [best, isWeak] = std::ranges::min(candidates, {}, rank);
  if (&binary(best) == &binary(caller))
    return best;
  // The host would run its own definition or an earlier library's, and the device this one.
  auto definesIt = [&](const Binary &other) { return defines(other, symbol); };
  if (definesIt(binary(caller)) ||
      (!isWeak && definesIt(binary(best)) && &*llvm::find_if(binaries, definesIt) != &binary(best)))
    return std::nullopt;
  return best;
}

std::string LinkedUnits::identityOf(size_t user, const std::string &symbol) {
  if (llvm::is_contained(unit(user).localSymbols, symbol))
    return concat(symbol, " in unit ", user);
  return binary(user).symbols.contains(symbol) ? symbol : concat(symbol, " in ", binary(user).path);
}

std::string LinkedUnits::spell(const std::string &symbol) { return llvm::demangle(symbol); }

} // namespace aclang::driver
