#include "oclrt/report/Profile.h"

#include "oclrt/Ranks.h"

#include <nlohmann/json.hpp>

#include <bit>
#include <iomanip>

namespace aclang::oclrt {

void Profile::noteDevice(const std::string &name, std::string_view usedClass) {
  std::scoped_lock lock(mutex);
  if (device.empty() || kernelLaunches == 0) {
    device = name;
    deviceClass = usedClass;
  }
}

void Profile::noteFormat(std::string_view used) {
  std::scoped_lock lock(mutex);
  format = used;
}

void Profile::noteStartup(const char *what, double seconds) {
  trace.add({Trace::Kind::Startup, what, "", trace.now() - seconds, seconds});
  std::scoped_lock lock(mutex);
  startupSeconds += seconds;
}

Profile::Transfer Profile::noteTransfer(const Site &site, std::string_view name, uintptr_t host,
                                        uint64_t bytes, bool toDevice) {
  if (isVerbose)
    say(concat(site.str(), ": copy '", name, "' ", toDevice ? "to" : "from", " the device, ", bytes,
               " bytes"));
  {
    std::scoped_lock lock(mutex);
    (toDevice ? bytesToDevice : bytesFromDevice) += bytes;
  }
  if (!printsTable && !trace.isWanted)
    return nullptr;
  std::string_view contents(std::bit_cast<const char *>(host),
                            printsTable && host != 0 ? bytes : 0);
  if (toDevice)
    idle.note(site.str(), std::string(name), contents, true);
  auto finish = [=, this, where = site.str(), name = std::string(name),
                 start = trace.now()](void *) {
    trace.add({Trace::Kind::Transfer, concat(toDevice ? "send " : "fetch ", name), where, start,
               trace.now() - start, bytes});
    if (!toDevice)
      idle.note(where, name, contents, false);
  };
  return {this, finish};
}

Profile::RegionTotals &Profile::totalsAt(const Site &site) {
  auto file = regions.find(site.file);
  if (file == regions.end())
    file = regions.try_emplace(std::string(site.file)).first;
  return file->second[site.line];
}

void Profile::noteRun(const Site &site, const DeviceInfo &used, std::string_view usedClass,
                      uint64_t kernels, double seconds) {
  std::scoped_lock lock(mutex);
  if (kernelLaunches == 0) {
    device = used.fullName();
    deviceClass = usedClass;
  }
  RegionTotals &totals = totalsAt(site);
  ++totals.launches;
  totals.kernels += kernels;
  totals.seconds += seconds;
  kernelLaunches += kernels;
}

void Profile::noteFallback(const Site &site) {
  if (trace.isWanted)
    trace.add({Trace::Kind::Fallback, "runs on the host", site.str(), trace.now()});
  std::scoped_lock lock(mutex);
  ++totalsAt(site).fallbacks;
  ++hostFallbacks;
}

double Profile::secondsOfStartup() const {
  std::scoped_lock lock(mutex);
  return startupSeconds;
}

std::string Profile::json() const {
  using Json = nlohmann::ordered_json;
  std::scoped_lock lock(mutex);
  Json list = Json::array();
  for (const auto &[file, lines] : regions)
    for (const auto &[line, totals] : lines)
      list.push_back({{"file", file},
                      {"line", line},
                      {"launches", totals.launches},
                      {"kernel_launches", totals.kernels},
                      {"host_fallbacks", totals.fallbacks},
                      {"seconds", totals.seconds}});
  Json report = {{"device", device},
                 {"device_class", deviceClass},
                 {"kernel_format", format},
                 {"kernel_launches", kernelLaunches},
                 {"host_fallbacks", hostFallbacks},
                 {"bytes_to_device", bytesToDevice},
                 {"bytes_from_device", bytesFromDevice},
                 {"startup_seconds", startupSeconds},
                 {"regions", list}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string Profile::table() const {
  std::scoped_lock lock(mutex);
  std::ostringstream out;
  out << "aclang profile" << (worldRank() ? concat(" of rank ", *worldRank()) : "") << ": "
      << (device.empty() ? "no device" : concat(device, " (", deviceClass, ", ", format, ")"))
      << "\n  launches   kernels   on host     seconds  region\n"
      << std::fixed << std::setprecision(6);
  for (const auto &[file, lines] : regions)
    for (const auto &[line, totals] : lines)
      out << std::setw(10) << totals.launches << std::setw(10) << totals.kernels << std::setw(10)
          << totals.fallbacks << std::setw(12) << totals.seconds << "  " << file << ":" << line
          << "\n";
  out << "  " << bytesToDevice << " bytes to the device, " << bytesFromDevice << " from it, "
      << std::setprecision(3) << startupSeconds << " s of start-up" << idle.table();
  return out.str();
}

} // namespace aclang::oclrt
