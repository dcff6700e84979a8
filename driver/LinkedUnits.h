#pragma once

#include "driver/Binaries.h"
#include "ir/Link.h"

namespace aclang::driver {

/// The units of a link, numbered, with their symbols resolved as the host's are.
class LinkedUnits : public ir::LinkInputs {
public:
  /// The output comes first.
  explicit LinkedUnits(std::vector<Binary> binaries);

  size_t size() const { return entries.size(); }
  const image::Unit &unit(size_t number) const { return *entries[number].unit; }
  const Binary &binary(size_t number) const { return *entries[number].binary; }
  /// Whether the host code of the output, or of a library that it loads, exports the symbol.
  bool isDefinedOnHost(const std::string &symbol) const;
  /// Whether it falls to this link to compile that region of the unit.
  bool awaitsLink(size_t number, uint64_t regionNumber) const;

  const ir::Module &module(size_t number) override;
  std::optional<size_t> findExport(size_t caller, const std::string &symbol) override;
  std::string identityOf(size_t user, const std::string &symbol) override;
  std::string spell(const std::string &symbol) override;

private:
  struct Entry {
    const Binary *binary;
    const image::Unit *unit;
    /// Parsed on first use.
    std::optional<ir::Module> module;
  };
  struct Exporter {
    size_t number;
    bool isWeak;
  };

  std::vector<Binary> binaries;
  std::vector<Entry> entries;
  std::map<std::string, std::vector<Exporter>> exporters;
};

} // namespace aclang::driver
