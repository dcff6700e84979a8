#include "ir/Names.h"

#include <cctype>

namespace aclang::ir {

std::string Names::fresh(std::string_view wanted) {
  std::string stem;
  for (char c : wanted) {
    bool keep = static_cast<unsigned char>(c) < 128 && std::isalnum(c) != 0;
    if (keep || (!stem.empty() && stem.back() != '_'))
      stem += keep ? c : '_';
  }
  if (stem.empty() || std::isdigit(stem.front()) != 0)
    stem.insert(0, "v");
  std::string name = stem;
  unsigned &suffix = lastSuffix.try_emplace(stem, 1).first->second;
  while (!taken.insert(name).second)
    name = stem + (stem.back() == '_' ? "" : "_") + std::to_string(++suffix);
  return name;
}

const std::string &Names::of(const void *owner, std::string_view wanted) {
  auto [entry, isNew] = owned.try_emplace(owner);
  if (isNew)
    entry->second = fresh(wanted);
  return entry->second;
}

} // namespace aclang::ir
