#pragma once

#include "oclrt/Messages.h"

#include <map>
#include <mutex>

namespace aclang::oclrt {

/// Finds the transfers that move the same bytes as the last one of that data did. Thread-safe.
class IdleTransfers {
public:
  void note(const std::string &site, const std::string &name, std::string_view contents,
            bool toDevice);
  /// The worst of them, a line for each. Empty if there are none.
  std::string table() const;

private:
  struct Total {
    uint64_t transfers = 0;
    uint64_t bytes = 0;
  };

  mutable std::mutex mutex;
  /// The checksum of each range of the host's.
  std::map<std::pair<const void *, uint64_t>, uint64_t> latest;
  std::map<std::tuple<std::string, std::string, bool>, Total> totals;
};

} // namespace aclang::oclrt
