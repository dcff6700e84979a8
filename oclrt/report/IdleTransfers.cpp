#include "oclrt/report/IdleTransfers.h"

#include "image/Digest.h"

#include <iomanip>

namespace aclang::oclrt {

void IdleTransfers::note(const std::string &site, const std::string &name,
                         std::string_view contents, bool toDevice) {
  // A launch costs more than these do.
  constexpr size_t fewestBytes = 256;
  constexpr size_t mostRanges = 1 << 20;
  if (contents.size() < fewestBytes)
    return;
  uint64_t checksum = image::checksum(contents);
  std::scoped_lock lock(mutex);
  if (latest.size() == mostRanges)
    latest.clear();
  auto [entry, isFirst] = latest.try_emplace({contents.data(), contents.size()}, checksum);
  if (!isFirst && entry->second == checksum) {
    Total &total = totals[{site, name, toDevice}];
    ++total.transfers;
    total.bytes += contents.size();
  }
  entry->second = checksum;
}

std::string IdleTransfers::table() const {
  constexpr size_t mostLines = 20;
  std::scoped_lock lock(mutex);
  if (totals.empty())
    return "";
  std::multimap<uint64_t, const decltype(totals)::value_type *, std::greater<>> byBytes;
  for (const auto &entry : totals)
    byBytes.emplace(entry.second.bytes, &entry);
  std::ostringstream out;
  out << "\n  data that moved unchanged since it last did:\n     times       bytes";
  size_t lines = 0;
  for (auto each = byBytes.begin(); each != byBytes.end() && lines++ < mostLines; ++each) {
    const auto &[site, name, toDevice] = each->second->first;
    out << "\n"
        << std::setw(10) << each->second->second.transfers << std::setw(12) << each->first << "  "
        << site << ": '" << name << "' "
        << (toDevice ? "is sent again; keep it on the device"
                     : "comes back unchanged; it need only be sent");
  }
  if (byBytes.size() > mostLines)
    out << "\n  and " << byBytes.size() - mostLines << " more";
  return out.str();
}

} // namespace aclang::oclrt
