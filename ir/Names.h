#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace aclang::ir {

/// Hands out distinct C identifiers that stay close to the names asked for.
class Names {
public:
  std::string fresh(std::string_view wanted);
  /// The same name each time for one owner.
  const std::string &of(const void *owner, std::string_view wanted);
  bool knows(const void *owner) const { return owned.contains(owner); }

private:
  std::set<std::string> taken;
  std::map<std::string, unsigned> lastSuffix;
  std::map<const void *, std::string> owned;
};

} // namespace aclang::ir
